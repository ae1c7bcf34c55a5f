"""`sandbox list` with 500 stopped sandboxes, each on a project of its own."""

from __future__ import annotations

import subprocess
from pathlib import Path

from timing import medians_ms

SANDBOXES = 500
TARGET_MS = 50


def run() -> bool:
    for index in range(SANDBOXES):
        project = Path(f"project{index}")
        project.mkdir()
        command = ["sandbox", "run", "--keep", "--label", f"index={index}", "--", "true"]
        subprocess.run(command, cwd=project, stdin=subprocess.DEVNULL, check=True)
    listing = subprocess.run(["sandbox", "list"], capture_output=True, text=True, check=True)
    assert listing.stdout.count(" stopped ") == SANDBOXES
    medians = medians_ms(f"list, {SANDBOXES} sandboxes", {
        "text": ["sandbox", "list"],
        "JSON": ["sandbox", "list", "-o", "json"],
    }, rounds=40)
    met = max(medians.values()) < TARGET_MS
    print(f"  target under {TARGET_MS} ms: {'met' if met else 'MISSED'}")
    return met
