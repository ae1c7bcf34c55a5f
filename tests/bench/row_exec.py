"""`sandbox exec NAME -- true` in a sandbox that is running."""

from __future__ import annotations

import subprocess

from timing import BUBBLEWRAP, check_ratio, make_small_repository, medians_ms


def run() -> bool:
    make_small_repository()
    subprocess.run(["sandbox", "create", "--name", "bench"], capture_output=True, check=True)
    try:
        medians = medians_ms("exec NAME -- true", {
            "sandbox": ["sandbox", "exec", "bench", "--", "true"],
            "bubblewrap": BUBBLEWRAP,
        })
    finally:
        subprocess.run(["sandbox", "delete", "--yes", "bench"], capture_output=True, check=True)
    return check_ratio(medians, "bubblewrap", 1)
