"""An ordinary project, an agent that works on it, and what a command costs there."""

from __future__ import annotations

import contextlib
import os
import pty
import resource
import select
import shlex
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FILES = 1000
HARNESS = """
version: 1
name: agent
title: Agent
command: python3
args: {prompt: [-c]}
hooks: {tier: managed, timeout_seconds: 120, event: .payload, reply: '{out: .context}',
        failure: {out: "{{reason}}", status: 3}}
"""
# Each step edits a file, and every tenth is refused a host.
AGENT = """
import json, socket, subprocess, sys

for step in range(int(sys.argv[1])):
    name = f"src/part{step % 40}/file{step % 1000}.js"
    payload = json.dumps({"tool": "Edit", "paths": [name]}).encode()
    subprocess.run(["/run/sandbox/hook", "call"], input=payload, check=True)
    with open(name, "a") as file:
        file.write(f"edit({step});\\n")
    if step % 10 == 0:
        with socket.socket() as connection:
            try:
                connection.connect((f"host{step}.example.net", 443))
                connection.send(b"hello")
                connection.recv(1)
            except OSError:
                pass
    subprocess.run(["/run/sandbox/hook", "result"], input=payload, check=True)
"""


@dataclass
class Cost:
    wall_ms: float
    cpu_ms: float

    @staticmethod
    def median(costs: list[Cost]) -> Cost:
        return Cost(statistics.median(cost.wall_ms for cost in costs),
                    statistics.median(cost.cpu_ms for cost in costs))


def shell(script: str) -> str:
    done = subprocess.run(script, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{script} failed: {done.stderr}")
    return done.stdout


def install_agent() -> None:
    harness = Path.home() / ".config/sandbox/harnesses/agent.yaml"
    harness.parent.mkdir(parents=True, exist_ok=True)
    harness.write_text(HARNESS)


def make_project() -> None:
    """Fills the current folder with a repository that has an ignored secret, and installs the agent."""
    for index in range(FILES):
        path = Path(f"src/part{index % 40}/file{index}.js")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"export const value{line} = compute({index});\n" for line in range(150)))
    Path(".gitignore").write_text(".env\n")
    Path(".env").write_text("TOKEN=made-up\n")
    shell("git init -qb main && git add . && git commit -qm first")
    install_agent()


def agent_run(name: str, steps: int, flags: str = "") -> str:
    """The command that leaves a stopped sandbox with so many steps."""
    return f"sandbox run agent --new --keep --name {name} {flags} -- -c {shlex.quote(AGENT)} {steps}"


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


@contextlib.contextmanager
def measuring() -> Iterator[Cost]:
    cost = Cost(time.perf_counter(), children_cpu_ms())
    yield cost
    cost.wall_ms = (time.perf_counter() - cost.wall_ms) * 1000
    cost.cpu_ms = children_cpu_ms() - cost.cpu_ms


def cost_of(words: str, under: tuple[str, ...] = ()) -> Cost:
    """Of `sandbox WORDS`, which must succeed."""
    errors = Path.home() / "errors"
    with errors.open("w") as file, measuring() as cost:
        status = subprocess.call([*under, "sandbox", *shlex.split(words)], stdin=subprocess.DEVNULL,
                                 stdout=subprocess.DEVNULL, stderr=file)
    if status:
        raise SystemExit(f"sandbox {words} failed: {errors.read_text()}")
    return cost


def dashboard_cost(keys: bytes, awaited: bytes, under: tuple[str, ...] = ()) -> Cost:
    """Of `sandbox tui`, until it shows `awaited`."""
    ours, its = pty.openpty()
    shown = b""
    with measuring() as cost:
        dashboard = subprocess.Popen([*under, "sandbox", "tui"], stdin=its, stdout=its, stderr=its)
        while awaited not in shown:
            if not select.select([ours], [], [], 60)[0]:
                raise SystemExit(f"the dashboard never showed {awaited!r}: {shown!r}")
            if not shown:
                os.write(ours, keys)
            shown += os.read(ours, 65536)
        os.write(ours, b"qq")
        dashboard.wait()
    os.close(ours)
    os.close(its)
    return cost
