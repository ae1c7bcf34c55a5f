"""Ordinary work, and a great deal of it. A first part warms up; nothing may grow during the rest."""

import json
import math
import time

from usage import KINDS, MIB, excess, expect_flat, measure, show
from workshop import PROBE, Workshop, client
from world import Command, World, expect, is_deserted

REQUESTS = {"keyed": 400_000, "plain": 400_000, "tunnels": 100_000, "refused": 100_000}
# An allocator keeps some of what is freed, and a few threads wait for the next connection.
AT_REST = {"memory_kib": 2 * MIB, "threads": 12}
TRIM_SECONDS = 3
LEAKY = """
import ctypes, time
ctypes.CDLL(None).prctl(15, b"sbx-leak")
ctypes.CDLL(None).prctl(4, 0)
kept = b"x" * (8 << 20)
print("leaking", flush=True)
time.sleep(600)
"""


def scaled(count, scale):
    """The ends of the warm-up and of the whole."""
    return max(1, int(count * scale / 5)), max(2, int(count * scale))


def control(_):
    """A process that is named like ours, and hides as they do, takes some of everything."""
    with World() as world:
        before = measure(world)
        world.write({"left": "behind\n"})
        Command(world, ("unshare", "-rm", "python3", "-c", LEAKY)).await_saying("leaking")
        grown = excess(before, measure(world), {"memory_kib": 8 * MIB})
        print(f"  noticed: {grown}")
        expect(set(grown) == set(KINDS), f"blind to {set(KINDS) - set(grown)}")


def gather(world, names):
    world.all_at_once([world.creation(name) for name in names])
    world.all_at_once([client(name, *PROBE, "calls", 100, 101) for name in names])
    listed = json.loads(world.must("sandbox", "list", "-o", "json"))["sandboxes"]
    expect(sorted(box["name"] for box in listed if box["state"] == "running") == sorted(names), f"listed: {listed}")
    usage = show(f"{len(names)} at once", measure(world))
    expect(usage["memory_kib"] <= 12 * MIB * len(names), "each takes over 12 MiB")
    world.all_at_once([("sandbox", "stop", name) for name in names])
    world.all_at_once([("sandbox", "undo", name, "--yes") for name in names])
    expect({(world.home / name / "README").read_text() for name in names} == {"not committed\n"}, "undo failed")
    world.must("sandbox", "delete", "--yes", *names)


def crowd(scale):
    names = [f"box{n}" for n in range(scaled(100, scale)[1])]
    with Workshop() as world:
        before = measure(world)
        gather(world, names)
        before = expect_flat(world, "deleted", before, disk_kib=math.inf, files=math.inf)
        gather(world, names)
        expect_flat(world, "deleted again", before, disk_kib=2 * MIB)


def repeat(world, title, count, scale, act, **room):
    warm, end = scaled(count, scale)
    for n in range(end):
        if n == warm:
            before = show(f"{n} {title}", measure(world))
        act(n)
        is_deserted(0)
    expect_flat(world, f"{end} {title}", before, **room)


def starts(scale):
    def start(n):
        if n % 20 == 0:
            world.write({"README": f"edit {n}\n"})
        world.must("sandbox", "run", "--", "true")

    with World() as world:
        # The activity feed keeps up to 2 MiB, and the store is collected once it has 32 packs more.
        repeat(world, "starts", 10_000, scale, start, disk_kib=3 * MIB, files=70)
        world.settle()


def sessions(scale):
    with Workshop() as world:
        world.create("box")
        repeat(world, "execs", 10_000, scale,
               lambda n: world.must("sandbox", "exec", "box", "--tty" if n % 2 else "--no-tty", "--", "true"),
               disk_kib=64, **AT_REST)
        world.must("sandbox", "stop", "box")
        repeat(world, "restarts", 500, scale, lambda _: world.must("sh", "-c", "sandbox start box && sandbox stop box"),
               disk_kib=MIB)


def through_one(world, counts, scale, **room):
    spans = {load: scaled(count, scale) for load, count in counts.items()}
    world.create("box")
    world.all_at_once([client("box", load, 0, warm) for load, (warm, _) in spans.items()])
    time.sleep(TRIM_SECONDS)
    before = show("a fifth", measure(world))
    world.all_at_once([client("box", load, *span) for load, span in spans.items()])
    print("  " + ", ".join(f"{end} {load}" for load, (_, end) in spans.items()))
    expect_flat(world, "all", before, **AT_REST, **room)


def requests(scale):
    with Workshop() as world:
        through_one(world, REQUESTS, scale, disk_kib=4 * MIB, files=4)


def names(scale):
    """On their own, since so many take the made-up addresses of names that are in use."""
    with Workshop() as world:
        through_one(world, {"lookups": 200_000}, scale)


def hooks(scale):
    with Workshop() as world:
        # The timeline takes calls up to 64 MiB, and small packs are joined as they add up.
        through_one(world, {"calls": 100_000}, scale, disk_kib=68 * MIB * min(1, 2 * scale), files=70)
        world.must("sandbox", "stop", "box")
        world.must("sandbox", "undo", "box", "--yes")
        expect((world.home / "box/README").read_text() == "not committed\n", "undo failed")


TRIALS = {trial.__name__: trial for trial in (control, crowd, starts, sessions, requests, names, hooks)}
