#!/usr/bin/env python3
"""Random trees and random edits, undone and redone: snapshot_property.py PROGRAM FOLDER SEED..."""
import json
import os
import random
import stat
import subprocess
import sys

NAMES = [b"a", b"a.b", b"a-", b"b", b"caf\xe9", b"new\nline", b" ", b"-rf", b"%41", b"build",
         b"vendor", b".gitignore", b".env", b"HEAD", b"x" * 255]
FILE_MODES = [0o644, 0o644, 0o755, 0o600, 0o444, 0o000, 0o200]
FOLDER_MODES = [0o755, 0o755, 0o700, 0o555, 0o000, 0o111, 0o444, 0o1777]


def unlock(path, modes):
    """Opens up every mode below path, and notes in modes what each inode had."""
    status = os.lstat(path)
    if not stat.S_ISLNK(status.st_mode):
        modes.setdefault(status.st_ino, stat.S_IMODE(status.st_mode))
        os.chmod(path, 0o700)
    if stat.S_ISDIR(status.st_mode):
        for name in os.listdir(path):
            unlock(os.path.join(path, name), modes)
    return modes


def paths(top):
    """Children before their folder."""
    if stat.S_ISDIR(os.lstat(top).st_mode):
        for name in sorted(os.listdir(top)):
            yield from paths(os.path.join(top, name))
    yield top


def lock(top, modes):
    for path in list(paths(top)):
        if not os.path.islink(path):
            os.chmod(path, modes[os.lstat(path).st_ino])


def state(top):
    modes, found = unlock(top, {}), {}
    for path in paths(top):
        status, content = os.lstat(path), None
        if stat.S_ISLNK(status.st_mode):
            content = os.readlink(path)
        elif stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                content = file.read()
        found[path] = (stat.S_IFMT(status.st_mode), modes.get(status.st_ino), content)
    lock(top, modes)
    return found


def remove(path):
    for each in list(paths(path)):
        (os.rmdir if stat.S_ISDIR(os.lstat(each).st_mode) else os.unlink)(each)


def edit_once(top, rng, modes):
    everything = list(paths(top))
    folders = [p for p in everything if stat.S_ISDIR(os.lstat(p).st_mode)]
    files = [p for p in everything if stat.S_ISREG(os.lstat(p).st_mode)]
    path = os.path.join(rng.choice(folders), rng.choice(NAMES))
    other = rng.choice(everything)
    action = rng.choice("file file file folder folder link fifo remove move mode write hard".split())
    if action == "mode" and not os.path.islink(other):
        modes[os.lstat(other).st_ino] = rng.choice(FOLDER_MODES if other in folders else FILE_MODES)
    elif action == "write" and files:
        with open(rng.choice(files), "r+b") as file:
            file.write(rng.randbytes(3))
    elif action == "remove" and other != top:
        remove(other)
    elif action in ("file", "folder", "link", "fifo", "move", "hard"):
        if os.path.lexists(path):
            remove(path)
        if action == "move":
            if os.path.lexists(other) and not path.startswith(other + b"/"):
                os.rename(other, path)
        elif action == "hard":
            if other in files and os.path.lexists(other):
                os.link(other, path)
        elif action == "link":
            os.symlink(rng.choice([b"a", b"..", b"../outside", b"nowhere"]), path)
        else:
            if action == "folder":
                os.mkdir(path)
            elif action == "fifo":
                os.mkfifo(path)
            else:
                with open(path, "wb") as file:
                    file.write(rng.randbytes(rng.choice([0, 5, 5, 70000])))
            modes[os.lstat(path).st_ino] = rng.choice(FOLDER_MODES if action == "folder" else FILE_MODES)


def edit(top, rng, count):
    modes = unlock(top, {})
    for _ in range(count):
        edit_once(top, rng, modes)
    lock(top, modes)


def check(program, folder, seed):
    rng, top = random.Random(seed), os.path.join(folder, str(seed), "project")
    outside = os.path.join(folder, str(seed), "outside")

    def call(verb, **request):
        request.update(project=top, store=top + ".store")
        done = subprocess.run([program, verb], input=json.dumps(request).encode(), stdout=subprocess.PIPE)
        assert done.returncode == 0, (seed, verb, done)
        return json.loads(done.stdout)

    def restore(source, target, expected):
        reply = call("restore", holder="one", **{"from": source, "to": target})
        assert not reply["conflicts"] and not reply["uncovered"], (seed, reply)
        found = state(top.encode())
        assert found == expected, (seed, {p for p in {*found, *expected} if found.get(p) != expected.get(p)})
        return reply

    os.makedirs(top)
    os.mkdir(outside)
    edit(top.encode(), rng, 60)
    first, start = state(top.encode()), call("take", holder="one")["snapshot"]
    edit(top.encode(), rng, rng.choice([1, 5, 40]))
    second, end = state(top.encode()), call("take", holder="one", since=start)["snapshot"]
    assert state(top.encode()) == second, (seed, "a snapshot changed the tree")
    assert (start == end) == (first == second), seed
    undone = restore(end, start, first)
    assert call("take", holder="one")["snapshot"] == start, seed
    restore(undone["after"], undone["before"], second)
    assert not os.listdir(outside), seed
    unlock(top, {})


for each_seed in sys.argv[3:]:
    check(sys.argv[1], sys.argv[2], int(each_seed))
