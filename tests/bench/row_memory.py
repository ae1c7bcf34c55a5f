"""What each further idle sandbox costs, with 100 running at once."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import peers
from timing import medians_ms

SANDBOXES = 100
PEER_SANDBOXES = 4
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


def memory_mib(pids: list[int]) -> float:
    """A process that holds secrets hides its maps; for those, its private memory counts."""
    kib = 0
    for pid in pids:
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
    each_mib = (memory_mib(processes()) - first_mib) / (SANDBOXES - 1)
    before = wakeups()
    time.sleep(IDLE_SECONDS)
    woken = wakeups() - before
    met = each_mib <= TARGET_MIB and woken == 0
    print(f"  {title}: {each_mib:.2f} MiB each, {woken} wake-ups in {IDLE_SECONDS} s;"
          f" target at most {TARGET_MIB} MiB and none: {'met' if met else 'MISSED'}")
    return met


def peer_processes(started: list[subprocess.Popen[bytes]]) -> list[int]:
    """Podman's monitors leave their parent, and are known by the store that they name."""
    roots = [peer.pid for peer in started]
    if store := os.environ.get("XDG_RUNTIME_DIR"):
        found = subprocess.run(["pgrep", "-f", f"conmon .*{store}"], capture_output=True, check=False)
        roots += map(int, found.stdout.split())
    return list({pid for root in roots for pid in family(root)})


def peer_mib(command: list[str]) -> float:
    """Each runs `cat`, which shows that it has started and ends with its input."""
    started, totals = [], []
    with contextlib.ExitStack() as cleanup:
        for _ in range(PEER_SANDBOXES):
            peer = cleanup.enter_context(subprocess.Popen(
                [*command, "cat"], bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
            assert peer.stdin and peer.stdout and peer.stdin.write(b"\n") and peer.stdout.readline(), command
            started.append(peer)
            totals.append(memory_mib(peer_processes(started)))
        for peer in started:
            peer.communicate()
    return (totals[-1] - totals[0]) / (PEER_SANDBOXES - 1)


def report_peers() -> None:
    os.mkdir("peer")
    os.chdir("peer")
    with peers.podman():
        commands = {"podman": [*peers.PODMAN_RUN, "-i", peers.IMAGE], "Codex": peers.CODEX, "srt": peers.srt()}
        for name, command in commands.items():
            figure = f"{peer_mib(command):.1f} MiB each" if shutil.which(command[0]) else "not measured"
            print(f"  {name}, {PEER_SANDBOXES} running: {figure}")


def run() -> bool:
    print(f"\nmemory (PSS) of each further idle sandbox, {SANDBOXES} running")
    names = [f"idle{index}" for index in range(SANDBOXES)]
    first_mib = 0.0
    try:
        for name in names:
            os.mkdir(name)
            sandbox("create", "--name", name, "--repo", name)
            first_mib = first_mib or memory_mib(processes())
        met = report("as started", first_mib)
        for name in names:
            sandbox("exec", name, "--", *USE_THE_NETWORK, check=False)
        met &= report("after using the network", first_mib)
        report_peers()
        medians_ms(f"list, {SANDBOXES} running", {"text": ["sandbox", "list"]}, rounds=10)
    finally:
        sandbox("delete", "--yes", *names, check=False)
    return met
