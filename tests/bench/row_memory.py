"""What each further idle sandbox costs, with 100 running at once."""

from __future__ import annotations

import os
import re
import subprocess
import time
from pathlib import Path

from timing import medians_ms

SANDBOXES = 100
TARGET_MIB = 12
IDLE_SECONDS = 3
# The name is refused without a lookup, and asking for it starts the network daemon.
USE_THE_NETWORK = ["curl", "-s", "https://refused.invalid/"]


def field(pid: int, file: str, name: str) -> int:
    match = re.search(rf"^{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)
    assert match
    return int(match[1])


def family(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(each for path in lists for child in path.read_text().split() for each in family(int(child)))]


def processes() -> list[int]:
    """Every supervisor, known by the lock on its sandbox's folder, and all that it started."""
    folders = {str(path.stat().st_ino) for path in Path.home().glob(".local/state/sandbox/sandboxes/*")}
    locks = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
    return [pid for lock in locks if lock[5].split(":")[-1] in folders for pid in family(int(lock[4]))]


def memory_mib() -> float:
    """A process that holds secrets hides its maps; for those, its private memory counts."""
    kib = 0
    for pid in processes():
        try:
            kib += field(pid, "smaps_rollup", "Pss")
        except PermissionError:
            kib += field(pid, "status", "RssAnon") + field(pid, "status", "RssShmem")
    return kib / 1024


def wakeups() -> int:
    tasks = [int(task) for pid in processes() for task in os.listdir(f"/proc/{pid}/task")]
    return sum(field(task, "status", "voluntary_ctxt_switches") + field(task, "status", "nonvoluntary_ctxt_switches")
               for task in tasks)


def sandbox(*arguments: str, check: bool = True) -> None:
    subprocess.run(["sandbox", *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=check)


def report(title: str, first_mib: float) -> bool:
    time.sleep(IDLE_SECONDS)
    each_mib = (memory_mib() - first_mib) / (SANDBOXES - 1)
    before = wakeups()
    time.sleep(IDLE_SECONDS)
    woken = wakeups() - before
    met = each_mib <= TARGET_MIB and woken == 0
    print(f"  {title}: {each_mib:.2f} MiB each, {woken} wake-ups in {IDLE_SECONDS} s;"
          f" target at most {TARGET_MIB} MiB and none: {'met' if met else 'MISSED'}")
    return met


def run() -> bool:
    print(f"\nmemory (PSS) of each further idle sandbox, {SANDBOXES} running")
    names = [f"idle{index}" for index in range(SANDBOXES)]
    first_mib = 0.0
    try:
        for name in names:
            os.mkdir(name)
            sandbox("create", "--name", name, "--repo", name)
            first_mib = first_mib or memory_mib()
        met = report("as started", first_mib)
        for name in names:
            sandbox("exec", name, "--", *USE_THE_NETWORK, check=False)
        met &= report("after using the network", first_mib)
        medians_ms(f"list, {SANDBOXES} running", {"text": ["sandbox", "list"]}, rounds=10)
    finally:
        sandbox("delete", "--yes", *names, check=False)
    return met
