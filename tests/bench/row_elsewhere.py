"""The life of one sandbox in a container and over SSH, on the projects of `shapes` and on a long history."""

from __future__ import annotations

import contextlib
import shutil

from everyday import cost_of, install_agent, shell
from peers import ENGINE, output_of, podman, target
from row_git import add_history
from row_shapes import SHAPES, enter_project, step_ms

IMAGE = "localhost/tools"
COLUMNS = "create", "stop", "start", "step", "review", "undo, pull", "delete"


def long_history() -> None:
    shell("git init -qb main && git add . && git commit -qm first")
    add_history()


def time_life(flags: str, settling: list[str]) -> list[float]:
    def time_each(*lines: str) -> list[float]:
        return [cost_of(line).wall_ms for line in lines]

    return [*time_each(f"create agent --name box {flags}", "stop box --yes", "start box --yes"),
            step_ms("sandbox exec box -- python3"), *time_each("review box --diff"),
            sum(time_each(*settling)), *time_each("delete box --yes")]


def run() -> bool:
    install_agent()
    lives = {}
    with contextlib.ExitStack() as stack:
        if shutil.which("podman"):
            stack.enter_context(podman())
            output_of(["podman", "import", "-", IMAGE], output_of([ENGINE, "tools"]))
            lives["container"] = f"--runtime container --image {IMAGE}", ["stop box --yes", "undo box --yes"]
        if shutil.which("sshd"):
            stack.enter_context(target())
            lives["SSH"] = "--runtime ssh --target far", ["stop box --yes", "pull box --apply"]
        print(f"\n{'ms, once each':<52}" + "".join(f"{name:>11}" for name in COLUMNS))
        for title, fill in (SHAPES | {"100,000 commits": long_history}).items():
            enter_project(fill)
            for runtime, life in lives.items():
                print(f"  {title:<40}{runtime:<10}" + "".join(f"{ms:11.0f}" for ms in time_life(*life)))
    for runtime in {"container", "SSH"}.difference(lives):
        print(f"  {runtime}: not measured, as it is not installed")
    return True
