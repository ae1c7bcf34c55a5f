"""`sandbox exec` on another machine, beside `ssh true` over the same multiplexed connection."""

from __future__ import annotations

import shutil

from peers import output_of, target
from timing import check_ratio, make_small_repository, medians_ms


def run() -> bool:
    if not shutil.which("sshd"):
        print("\nremote exec: not measured, as sshd is not installed")
        return True
    make_small_repository()
    with target() as ssh:
        output_of(["sandbox", "create", "--name", "bench", "--runtime", "ssh", "--target", "far"])
        try:
            medians = medians_ms("exec on another machine", {
                "sandbox": ["sandbox", "exec", "bench", "--", "true"],
                "ssh true": [*ssh, "far", "true"],
            })
        finally:
            output_of(["sandbox", "delete", "--yes", "bench"])
    return check_ratio(medians, "ssh true", 2)
