"""Every command, and each stage that those call, on an ordinary project after an ordinary run."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from everyday import Cost, agent_run, cost_of, dashboard_cost, make_project, shell

LIMIT_MS = 100
ROUNDS = 3
STEPS = 50
LIBEXEC = Path(os.environ["BUILD"]) / "libexec/sandbox"

# A round leaves all as it found it. A line that starts with $ only prepares the next.
ROUND = """
help
help undo
complete -- ''
complete -- undo ''
complete -- undo --
complete -- run ''
complete -- run --pack ''
complete -- approve ''
helper runtime-native describe
review live
review live --diff
review live --step 25
timeline live
report live
undo live --preview
undo live --yes
redo live --yes
undo live --to 25 --yes
$ sandbox redo live --yes
undo live --yes -- src/part1
$ sandbox redo live --yes -- src/part1
review copy --diff
compare copy rival
pull copy --patch-out ../patch --force
pull copy --branch --force
$ sandbox undo live --yes
pull copy --apply
undo copy --yes
$ sandbox redo live --yes
activity
logs live
list
status
status live
explain live
brought agent
config save live
config list live
config restore live --yes
prune --dry-run
prune --yes
policy show
policy explain
policy check src/part1/file1.js
policy suggest
policy allow api.example.com
policy block files.example.net
policy export
policy schema
policy import ../settings.json
$ echo 'egress: {allow: [api.example.org]}' >.sandbox.yaml
policy trust --yes
$ sandbox policy trust --remove && rm .sandbox.yaml
pack list
pack show balanced
pack validate balanced
rules list
rules test 'git status'
scan src/part1/file1.js
harness list
image list
image prune --dry-run
enable agent --shell bash
disable agent --shell bash
logout claude
doctor
setup --non-interactive
teardown --dry-run
run --new -- true
run --new --copy -- true
wrap agent -- -c pass
create agent --name box
exec box -- true
connect box --prompt pass
approvals
unblock docs.example.net --sandbox box
publish box 3000
ask yes.example.net
approve box yes.example.net:80
ask no.example.net
reject box no.example.net:80
unmask box .env
restart box --yes
stop box --yes
start box --yes
$ sandbox stop box --yes
recreate box --yes
delete box --yes
""".strip().splitlines()

NOT_TIMED = {
    "harness check": "it waits for a real agent",
    "image build": "the row runtimes has it",
    "image rm": "the row runtimes has it",
    "login": "it waits for a person in a browser",
    "notify": "it runs until it is stopped",
}

# The daemons and the runtimes have rows of their own.
STAGES = "bring ca diff gitdir image policy-resolve pull review snapshot".split()
# Stands in for a stage, and times ours from the moment that its request is whole.
STOPWATCH = """#!{python} -I
import json, os, resource, subprocess, sys, time
command = ["{program}", *sys.argv[1:]]
if sys.argv[1:] == ["follow"]:
    os.execv(command[0], command)
request = sys.stdin.buffer.read()
began = time.perf_counter()
done = subprocess.run(command, input=request, stdout=subprocess.PIPE, close_fds=False)
wall = time.perf_counter() - began
with open("{log}", "a") as log:
    print(json.dumps([" ".join(["{name}", *sys.argv[1:]]), wall * 1000,
                      sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) * 1000]), file=log)
sys.stdout.buffer.write(done.stdout)
sys.exit(done.returncode)
"""


def check_complete() -> None:
    programs = [path for path in LIBEXEC.glob("sandbox-*") if not path.is_symlink()]
    names = [line.split("\t")[0] for path in programs for line in shell(f"{path} --describe").splitlines()]
    lines = [*ROUND, *NOT_TIMED, "tui"]
    missing = [name for name in names if not any(f"{line} ".startswith(f"{name} ") for line in lines)]
    assert not missing, f"add to the round: {', '.join(missing)}"


def open_ask(host: str) -> None:
    with subprocess.Popen("sandbox approvals --watch -o json".split(), stdout=subprocess.PIPE) as watcher:
        watcher.stdout.readline()
        shell(f"sandbox exec box -- sh -c 'curl -s http://{host} >/dev/null 2>&1 &'")
        while host.encode() not in watcher.stdout.readline():
            pass
        watcher.terminate()


def play(lines: list[str], costs: dict[str, list[Cost]]) -> None:
    for line in lines:
        if line.startswith("$ "):
            shell(line.removeprefix("$ "))
        elif line.startswith("ask "):
            open_ask(line.removeprefix("ask "))
        else:
            costs[line].append(cost_of(line))


def play_round(costs: dict[str, list[Cost]]) -> None:
    play(ROUND, costs)
    costs["tui"].append(dashboard_cost(b"", b"rival"))


def time_stages() -> dict[str, list[Cost]]:
    folder, log = Path.home() / "stages", Path.home() / "stages.jsonl"
    folder.mkdir()
    for stage in STAGES:
        name = f"sbx-{stage}"
        (folder / name).write_text(STOPWATCH.format(python=sys.executable, program=LIBEXEC / name, log=log, name=name))
        (folder / name).chmod(0o755)
    os.environ["SANDBOX_HELPER_PATH"] = str(folder)
    try:
        play_round(defaultdict(list))
        shell("KEY=made-up-0123456789 sandbox run --new --credential KEY=api.example.com -- true")
    finally:
        del os.environ["SANDBOX_HELPER_PATH"]
    costs = defaultdict(list)
    for name, *cost in map(json.loads, log.read_text().splitlines()):
        costs[name].append(Cost(*cost))
    return costs


def print_slowest_first(title: str, costs: dict[str, list[Cost]]) -> bool:
    medians = sorted(((Cost.median(samples), name) for name, samples in costs.items()),
                     key=lambda row: -row[0].wall_ms)
    print(f"\n{title}: medians, with the CPU time of what was waited for; target under {LIMIT_MS} ms")
    for cost, name in medians:
        print(f"  {name:<46}{cost.wall_ms:7.1f} ms {cost.cpu_ms:7.1f} CPU{'  MISSED' * (cost.wall_ms > LIMIT_MS)}")
    return medians[0][0].wall_ms <= LIMIT_MS


def run() -> bool:
    check_complete()
    make_project()
    Path("../settings.json").write_text('{"sandbox": {"network": {"allowedDomains": ["api.example.com"]}}}')
    for command in (agent_run("copy", STEPS, "--copy"), agent_run("rival", STEPS, "--copy"), agent_run("live", STEPS)):
        shell(command)
    costs = defaultdict(list)
    for _ in range(ROUNDS):
        play_round(costs)
    met = [print_slowest_first("commands", costs), print_slowest_first("stages", time_stages())]
    for name, reason in NOT_TIMED.items():
        print(f"  {name} is not timed: {reason}")
    return all(met)
