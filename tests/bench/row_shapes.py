"""A day's commands on projects that are unusual in one way each. A tiny one shows the fixed costs."""

from __future__ import annotations

import os
import random
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from everyday import cost_of, install_agent, shell

MIB = 2**20
STEPS = 20
# It prints how long the hook after each call has taken.
AGENT = """
import subprocess, sys, time
for step in range(int(sys.argv[1])):
    time.sleep(0.02)
    subprocess.run(["/run/sandbox/hook", "call"], input=b'{"tool": "Edit"}', check=True)
    with open("src/index.js", "a") as file:
        file.write("edit();\\n")
    began = time.perf_counter()
    subprocess.run(["/run/sandbox/hook", "result"], input=b'{"tool": "Edit"}', check=True)
    print((time.perf_counter() - began) * 1000)
"""
AFTER_THE_RUN = {"review": "review box --diff", "undo": "undo box --yes", "redo": "redo box --yes"}


def write(path: str, content: bytes = b"export {};\n") -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def monorepo() -> None:
    for index in range(3000):
        write(f"packages/app{index % 30}/src/part{index % 7}/file{index}.ts", b"export const n = %d;\n" % index)
    for index in range(60_000):
        write(f"node_modules/package{index // 40}/lib{index % 4}/file{index}.js")


def one_folder() -> None:
    for index in range(100_000):
        write(f"src/file{index}.js", b"%d\n" % index)


def huge_files() -> None:
    for index in range(4):
        write(f"data/part{index}.bin", random.Random(index).randbytes(90 * MIB))


SHAPES: dict[str, Callable[[], None]] = {
    "one file": lambda: None,
    "3,000 files and 60,000 in node_modules": monorepo,
    "100,000 files in one folder": one_folder,
    "4 files of 90 MiB": huge_files,
}


def enter_project(fill: Callable[[], None]) -> None:
    os.chdir(tempfile.mkdtemp(dir=Path.home()))
    write("src/index.js")
    write("agent.py", AGENT.encode())
    fill()
    os.sync()


def step_ms(command: str) -> float:
    """`command` starts Python in a sandbox that has hooks."""
    return statistics.median(map(float, shell(f"{command} agent.py {STEPS}").split()))


def measure(fill: Callable[[], None]) -> dict[str, float]:
    enter_project(fill)
    times = {"first run": cost_of("run -- true").wall_ms,
             "run": statistics.median(cost_of("run -- true").wall_ms for _ in range(3))}
    times["step"] = step_ms("sandbox run agent --name box --")
    times |= {name: cost_of(words).wall_ms for name, words in AFTER_THE_RUN.items()}
    shell("sandbox delete box --yes")
    return times


def run() -> bool:
    install_agent()
    print(f"\n{'ms':<42}" + "".join(f"{name:>10}" for name in ("first run", "run", "step", *AFTER_THE_RUN)))
    for title, fill in SHAPES.items():
        print(f"  {title:<40}" + "".join(f"{ms:10.1f}" for ms in measure(fill).values()))
    return True
