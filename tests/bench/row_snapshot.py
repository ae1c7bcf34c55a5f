"""Snapshots of a large tree, beside git's own way to take one: a temporary index."""

from __future__ import annotations

import json
import os
import random
import shlex
import subprocess
from pathlib import Path

from timing import check_ratio, medians_ms

FILES = 48_000
MEAN_FILE_BYTES = 11_700


def make_large_tree() -> None:
    """Fills the current folder with 535 MiB of text that compresses about as well as source."""
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghijklmnop_", k=rng.randint(2, 12))) for _ in range(300)]
    lines = [f"\t{' '.join(rng.choices(words, k=5))};\n" for _ in range(20_000)]
    text = "".join(rng.choices(lines, k=100_000))
    for index in range(FILES):
        path = Path(f"part{index // 1000}/folder{index // 15}/file{index}.c")
        path.parent.mkdir(parents=True, exist_ok=True)
        start = rng.randrange(len(text) // 2)
        path.write_text(f"/* {index} */\n{text[start:start + int(rng.expovariate(1 / MEAN_FILE_BYTES))]}")
    os.sync()


def compare(title: str, ours: str, git: str, rounds: int, at_most: float) -> bool:
    commands = {"sandbox": ["sh", "-c", ours], "git": ["sh", "-c", git]}
    return check_ratio(medians_ms(title, commands, rounds), "git", at_most)


def run() -> bool:
    make_large_tree()
    store = Path.home() / "store"
    request = json.dumps({"project": os.getcwd(), "store": str(store), "holder": "bench", "masks": [".env"]})
    take = f"echo {shlex.quote(request)} | sandbox helper snapshot take"
    afresh = f"mv {store} $(mktemp -d ~/old.XXXXXX); {take}"
    add = "git add -A && git write-tree"
    without_git = f"export GIT_DIR=$(mktemp -d ~/old.XXXXXX) GIT_WORK_TREE=. && git init -q && {add}"
    met = compare("first snapshot, without git", afresh, without_git, 2, 0.3)
    subprocess.run("rm -rf ~/old.*; git init -q && git add -A && git -c gc.auto=0 commit -qm first", shell=True, check=True)
    in_git = f"export GIT_INDEX_FILE=~/index && {add}"
    met &= compare("first snapshot, in git", afresh, f"rm -f ~/index; {in_git}", 3, 0.5)
    return met & compare("snapshot, unchanged", take, in_git, 20, 0.6)
