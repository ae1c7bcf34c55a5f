"""After random changes, a checkpoint of `sbx-snapshot follow` equals a snapshot by a whole walk."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

NAMES = ["a", "b", "c", "d", "node_modules", "build", "CMakeCache.txt", ".env", ".git", "caf\udce9"]
project, home = Path.cwd(), Path.home()
rng = random.Random(int(sys.argv[1]))


def some_path():
    folders = [Path(top) for top, _, _ in os.walk(project)]
    folder = rng.choice(sorted(folders))
    return folder / rng.choice([name for name in NAMES if name != ".git" or folder != project])


def remove(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def write_in_place(path):
    """Keeps the size and the time of modification."""
    before = path.stat()
    with open(path, "r+b") as file:
        file.write(rng.randbytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def make_anew(path):
    remove(path)
    (path / "a").mkdir(parents=True)
    (path / "a/b").write_text(str(rng.random()))


CHANGES = [
    *[lambda path: path.write_text(str(rng.random()))] * 4,
    *[lambda path: (path / rng.choice(NAMES)).mkdir(parents=True)] * 2,
    lambda path: path.rename(some_path()),
    lambda path: path.symlink_to("nowhere/at/all"),
    lambda path: path.symlink_to(some_path()),
    lambda path: (path / ".env").symlink_to(some_path().parent),
    lambda path: path.write_text(f"ghp_{rng.randbytes(18).hex()}"),
    lambda path: os.link(path, some_path(), follow_symlinks=False),
    lambda path: path.chmod(rng.choice([0o700, 0o755])),
    write_in_place,
    make_anew,
    remove,
]


def take(request):
    done = subprocess.run(["sandbox", "helper", "snapshot", "take"], input=json.dumps(request),
                          stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)["snapshot"]


def differences(first, second):
    request = {"project": str(project), "store": str(home / "store"), "from": first, "to": second}
    done = subprocess.run(["sandbox", "helper", "snapshot", "diff"], input=json.dumps(request),
                          stdout=subprocess.PIPE, text=True, check=True)
    return [change["path"] for change in json.loads(done.stdout)["changes"]]


def change_something():
    for _ in range(rng.randint(2, 8)):
        try:
            rng.choice(CHANGES)(some_path())
        except OSError:
            pass


def main():
    log = home / "log"
    request = {"project": str(project), "store": str(home / "store"), "holder": "test", "masks": [".env"]}
    for _ in range(10):
        change_something()
    request["since"] = tree = take(request)
    follower = subprocess.Popen(["sandbox", "helper", "snapshot", "follow"], stdin=subprocess.PIPE,
                                stdout=subprocess.PIPE, text=True, bufsize=1)
    print(json.dumps({"log": str(log), "take": request, "tree": tree, "begins_run": True}), file=follower.stdin)
    trees = set()
    for turn in range(int(sys.argv[2])):
        change_something()
        # A folder is passed over later only if its changes are older than the clock's last tick.
        time.sleep(0.01 * (turn % 4 > 0))
        print(json.dumps({"mark": {"kind": "idle"}}), file=follower.stdin)
        reply = follower.stdout.readline()
        assert "error" not in json.loads(reply), reply
        tree = json.loads(log.read_text().splitlines()[-1])["work"]["tree"]["after"]
        walked = take(request)
        assert tree == walked, (turn, differences(tree, walked))
        trees.add(tree)
    follower.stdin.close()
    assert follower.wait() == 0
    print(len(trees))


main()
