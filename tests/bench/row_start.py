"""`sandbox run -- true` in a small repository, with every default on."""

from __future__ import annotations

import os
from pathlib import Path

from timing import BUBBLEWRAP, check_ratio, make_small_repository, medians_ms


def run() -> bool:
    make_small_repository()
    agents = Path(os.environ["BUILD"], "agents")
    codex = next(agents.glob("node_modules/@openai/codex-linux-*/vendor/*/bin/codex"), "codex")
    medians = medians_ms("run -- true", {
        "sandbox": ["sandbox", "run", "--", "true"],
        "bubblewrap": BUBBLEWRAP,
        "Codex": [str(codex), "sandbox", "-P", ":workspace", "--", "true"],
    })
    return check_ratio(medians, "bubblewrap", 3) & check_ratio(medians, "Codex", 0.5)
