"""SIGKILL to one of our processes, or to all, at a random moment of each scene."""

import contextlib
import itertools
import os
import signal
import time

from scenes import SCENES
from world import Command, Fault, World, descendants, kill, name_of

lengths = {}


def cases(options):
    return [(scene, n) for n, scene in zip(range(options.kills), itertools.cycle(SCENES))]


def length_of(name):
    """In seconds, when nothing disturbs it."""
    if name not in lengths:
        with World() as world:
            scene = SCENES[name](world)
            start = time.monotonic()
            world.must(*scene.words)
            lengths[name] = time.monotonic() - start
    return lengths[name]


@contextlib.contextmanager
def paused(command):
    """A short command would be over before we had found its processes."""
    os.killpg(command.process.pid, signal.SIGSTOP)
    yield
    os.killpg(command.process.pid, signal.SIGCONT)
    # One may have left the group between the signal and its effect.
    kill(descendants(), signal.SIGCONT)


def strike(random):
    """Returns whom it killed. The agent's own programs go only with everything else."""
    alive = {pid: name for pid in descendants() if (name := name_of(pid))}
    ours = [pid for pid, name in alive.items() if name.startswith(("sandbox", "sbx-"))]
    if not ours:
        return None
    if random.random() < 0.25:
        kill(alive)
        return "all"
    victim = random.choice(ours)
    kill([victim])
    return alive[victim]


def remove_ref_locks(world):
    """A git that is killed while it moves a ref leaves these, and sandbox-live(7) has the user remove them."""
    git = world.project / ".git"
    for lock in [*git.glob("HEAD.lock"), *git.glob("refs/**/*.lock")]:
        lock.unlink()


def check(case, random):
    """A blow that comes too late does not count, and is dealt again sooner."""
    name, _ = case
    delay = random.random() * length_of(name)
    for _ in range(20):
        with World() as world:
            scene = SCENES[name](world)
            command = Command(world, scene.words)
            time.sleep(delay)
            with paused(command):
                victim = strike(random)
            try:
                command.finish()
                world.settle()
                if victim == "all":
                    remove_ref_locks(world)
                if victim:
                    scene.recover()
                    return f"{name}: {victim}"
            except Fault as fault:
                raise Fault(f"{victim} killed at {delay:.3f} s; {command}\n{fault}") from None
        delay *= random.random()
    return f"{name}: MISSED, as it always ended first"
