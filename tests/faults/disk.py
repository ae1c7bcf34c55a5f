"""Each scene on a small tmpfs, in a private mount namespace, with ever more pages free."""

import contextlib
import os
import tempfile
from pathlib import Path

from scenes import SCENES
from world import Fault, World, call_libc, expect

MNT_DETACH = 2
# Each scene goes through with this many.
ENOUGH_PAGES = {"run": 90, "undo": 30, "pull": 50, "checkpoint": 70, "config": 3}


def cases(_):
    return [(scene, pages) for scene, most in ENOUGH_PAGES.items() for pages in range(most + 1)]


@contextlib.contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        call_libc("mount", b"tmpfs", folder.encode(), b"tmpfs", 0, b"size=8m,mode=700")
        try:
            yield Path(folder)
        finally:
            call_libc("umount2", folder.encode(), MNT_DETACH)


def check(case, _):
    name, pages = case
    with small_disk() as disk, World(disk) as world:
        scene = SCENES[name](world)
        space = os.statvfs(disk)
        (disk / "filler").write_bytes(bytes((space.f_bavail - pages) * space.f_frsize))
        command = world.run(*scene.words)
        world.settle()
        (disk / "filler").unlink()
        try:
            names_the_disk = "space" in command.said or "more than is free" in command.said
            expect(command.status == 0 or names_the_disk, "it does not say that the disk is full")
            scene.recover()
        except Fault as fault:
            raise Fault(f"{command}\n{fault}") from None
        return f"{name}: {'refused' if command.status else 'went through'}"
