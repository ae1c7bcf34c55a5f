"""A start on a copy of a large tree, beside git's own way to get a second one, and a bare copy.

All begin each turn with their input in memory and nothing left to write. Without that, git
reads one pack where we read 48,000 files, and each pays for what another has written. No tree is
deleted between turns, since ext4 without a journal is slow to hand out inodes beside freed ones.
"""

from __future__ import annotations

from large import enter_repository, settle
from timing import check_ratio, medians_ms, time_once_ms


def run() -> bool:
    enter_repository()
    commands = {
        "sandbox": ["sandbox", "run", "--copy", "--keep", "--", "true"],
        "git worktree": ["sh", "-c", "git worktree add -q --detach $(mktemp -d ~/tree.XXXXXX)"],
        "bare cp": ["sh", "-c", "ls | xargs -n 4 -P $(nproc) cp -r -t $(mktemp -d ~/tree.XXXXXX)"],
    }
    first_ms = time_once_ms(commands["sandbox"])
    medians = medians_ms("start on a copy, large tree", commands, 3, before=settle)
    met = check_ratio(medians, "git worktree", 0.5)
    check_ratio(medians, "bare cp", None)
    print(f"  the very first, with the project's first snapshot: {first_ms:.1f} ms")
    check_ratio(medians | {"sandbox": first_ms}, "git worktree", None)
    return met
