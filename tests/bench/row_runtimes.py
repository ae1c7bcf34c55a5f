"""The commands that people wait for, in a container and over SSH, on the project of the row `commands`.

Each is timed beside its floor: the same on the native runtime, and the engine or ssh by itself.
"""

from __future__ import annotations

import shutil
from collections import defaultdict
from pathlib import Path

from everyday import Cost, make_project
from peers import ENGINE, HELPERS, IMAGE, PODMAN_RUN, output_of, podman, target
from row_commands import LIMIT_MS, ROUNDS, play
from timing import medians_ms

ROUND = """
run --new -- true
create --name box
exec box -- true
$ sandbox exec box -- sh -c 'for file in src/part1/* src/part2/*; do echo edit >>$file; done'
list
status box
logs box
review box
review box --diff
stop box --yes
start box --yes
""".strip().splitlines()
ON_A_COPY = ["pull box --apply", "delete box --yes", "$ git checkout -q ."]
IN_THE_PROJECT = ["$ sandbox stop box --yes", "undo box --yes", "delete box --yes"]
IMAGES = ["image build built", "image list", "image rm built --yes"]
BUILT = """
version: 1
name: built
title: Built
command: built
args: {prompt: [-c]}
hooks: {tier: managed, timeout_seconds: 120, reports_prompts: true, event: .payload,
        reply: 'if .deny then {out: .reason, status: 2} else {out: .context} end', failure: {out: "{{reason}}", status: 3}}
verified: 1.0.0
check: {env: ["MODEL={{url}}"]}
install_pinned: "cp /opt/chat_agent.py /usr/bin/built # {{version}}"
"""


def time_rounds(config: str, lines: list[str], rounds: int = ROUNDS) -> dict[str, float]:
    (Path.home() / ".config/sandbox/config.yaml").write_text(config)
    costs = defaultdict(list)
    for _ in range(rounds):
        play(lines, costs)
    return {line: Cost.median(samples).wall_ms for line, samples in costs.items()}


def compare(title: str, times: dict[str, float], native: dict[str, float], alone_ms: float) -> bool:
    """What cannot be under the limit may take twice its floor: the native time and that of the tool alone."""
    print(f"\n{title}: medians; target under {LIMIT_MS} ms, or twice the floor")
    missed = [line for line, ms in times.items() if ms > max(LIMIT_MS, 2 * (native[line] + alone_ms))]
    for line, ms in times.items():
        print(f"  {line:<24}{ms:7.1f} ms {native[line]:7.1f} native{'  MISSED' * (line in missed)}")
    return not missed


def time_ssh() -> bool:
    native = time_rounds("workspace: {mode: copy}", ROUND + ON_A_COPY)
    with target() as ssh:
        alone = medians_ms("ssh alone", {"ssh true": [*ssh, "far", "true"]}, rounds=5)
        times = time_rounds("{runtime: ssh, remote: {target: far}}", ROUND + ON_A_COPY)
    return compare("over SSH", times, native, alone["ssh true"])


def time_containers() -> bool:
    native = time_rounds("", ROUND + IN_THE_PROJECT)
    (Path.home() / ".config/sandbox/harnesses/built.yaml").write_text(BUILT)
    with podman():
        alone = medians_ms("the engine alone", {"podman run": [*PODMAN_RUN, IMAGE, "true"],
                                                "podman images": ["podman", "images", "--quiet"]}, rounds=ROUNDS)
        times = time_rounds(f"{{runtime: container, image: {{base: {IMAGE}}}}}", ROUND + IN_THE_PROJECT)
        output_of(["podman", "import", "-", "localhost/tools"],
                  output_of([ENGINE, "tools", str(HELPERS / "chat_agent.py")]))
        for line, ms in time_rounds("image: {base: localhost/tools}", IMAGES, rounds=1).items():
            print(f"  {line:<24}{ms:7.1f} ms, once")
    return compare("in a container", times, native, alone["podman run"])


def run() -> bool:
    make_project()
    met = True
    for program, measure in ("sshd", time_ssh), ("podman", time_containers):
        if shutil.which(program):
            met &= measure()
        else:
            print(f"\n{program}: not measured, as it is not installed")
    return met
