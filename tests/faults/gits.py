"""Each git that a scene runs on the host is killed in turn, before its work and after it."""

from scenes import SCENES
from world import Fault, World, expect

# Only our own calls of git have that variable.
GIT = """#!/bin/sh
[ -n "$GIT_NO_LAZY_FETCH" ] || exec /usr/bin/git "$@"
n=1; until mkdir {calls}/$n 2>/dev/null; do n=$((n + 1)); done
[ $n = {victim} ] || exec /usr/bin/git "$@"
echo "$*" >{calls}/$n/words
[ {moment} = before ] || /usr/bin/git "$@"
kill -KILL $$
"""


def play(world, scene, victim, moment):
    """Returns the command, and a folder with an entry for each call of git."""
    calls, git = world.home / "calls", world.home / "bin/git"
    calls.mkdir()
    git.parent.mkdir(exist_ok=True)
    git.write_text(GIT.format(calls=calls, victim=victim, moment=moment))
    git.chmod(0o755)
    command = world.run(*scene.words)
    world.settle()
    git.unlink()
    return command, calls


def cases(_):
    for name, make_scene in SCENES.items():
        with World() as world:
            command, calls = play(world, make_scene(world), 0, "before")
            expect(command.status == 0, f"with no fault, {command}")
            count = len(list(calls.iterdir()))
        yield from ((name, victim, moment) for victim in range(1, count + 1) for moment in ("before", "after"))


def check(case, _):
    name, victim, moment = case
    with World() as world:
        scene = SCENES[name](world)
        command, calls = play(world, scene, victim, moment)
        words = calls / f"{victim}/words"
        if not words.exists():
            return f"{name}: not reached"
        try:
            if command.status == 0 and hasattr(scene, "expect_done"):
                scene.expect_done()
            scene.recover()
        except Fault as fault:
            raise Fault(f"git {words.read_text().partition('core.fsync=')[2]}{command}\n{fault}") from None
        return f"{name}: {'refused' if command.status else 'done'}"
