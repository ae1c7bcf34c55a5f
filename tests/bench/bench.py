#!/usr/bin/env python3
"""Times sandbox beside its peers. `make bench ROWS="start"` runs only the rows named.

It runs under tests/run: unprivileged, in a scratch home, with no uplink.
"""

from __future__ import annotations

import importlib
import os
import sys
import tempfile
from pathlib import Path


def main() -> int:
    here = Path(__file__).parent
    rows = sys.argv[1:] or sorted(path.stem.removeprefix("row_") for path in here.glob("row_*.py"))
    os.environ["PATH"] = f"{os.environ['BUILD']}/bin:{os.environ['PATH']}"
    print(f"Linux {os.uname().release}, {os.uname().machine}, {os.cpu_count()} cores")
    met = True
    for row in rows:
        home = Path(tempfile.mkdtemp())
        (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.org\n")
        (home / "project").mkdir()
        os.environ["HOME"] = str(home)
        os.chdir(home / "project")
        met &= importlib.import_module(f"row_{row}").run()
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
