"""Random policies, under which `sandbox policy check` must agree with a real sandbox.

check_property.py paths|hosts SEED ROUNDS, in a project. Every outcome must come up.
"""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

HOME = Path.home()
FOLDERS = [f"{top}{below}" for top in ("myapp/a", "x") for below in ("", "/a", "/b", "/a/b")]
FILES = [f"{folder}/{name}" for folder in FOLDERS for name in ("f", "g.txt")] + ["myapp/a/.env", "x/.env"]
NAMES = ["a.example.com", "b.example.com", "c.a.example.com", "example.com", "github.com", "paste.rs"]

OPEN = """for file; do
    if ! grep -qs content "$file"; then echo none
    elif (: >>"$file") 2>/dev/null; then echo write
    else echo read; fi
done"""
CONNECT = """for to; do
    curl -sp -x "$https_proxy" -o /dev/null -w '%{http_connect}\\n' -m 5 "http://$to/"
done; true"""


def sandbox(*arguments):
    return subprocess.run(["sandbox", *arguments], stdout=subprocess.PIPE, text=True, check=False)


def inside(script, words):
    result = sandbox("run", "--", "sh", "-c", script, "sh", *words)
    assert result.returncode == 0
    return result.stdout.split()


def check(word):
    result = sandbox("policy", "check", "-o", "json", word)
    finding = json.loads(result.stdout)
    assert result.returncode == (not finding["allowed"])
    return finding


def configure(config):
    path = HOME / ".config/sandbox/config.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config))
    print(config)


def paths(chance):
    for file in FILES:
        (HOME / file).parent.mkdir(parents=True, exist_ok=True)
        (HOME / file).write_text("content")
    if not (HOME / "link").is_symlink():
        (HOME / "link").symlink_to("x/a")
        (HOME / "myapp/link").symlink_to("../x/b")
    rules = FOLDERS * 2 + FILES + ["link", "myapp/link", "*/a", "**/b", "x/**/*.txt", "x/*", "x/a/**"]
    grants = {key: ["~/" + rule for rule in chance.sample(rules, chance.randint(1, 4))]
              for key in ("allow_read", "allow_write", "deny_read")}
    configure({"filesystem": {**grants, "context": chance.choice([[], [], ["~/x"], ["~/link"]])}})
    asked = [str(HOME / file) for file in FILES + ["link/f", "myapp/link/f"]]
    return asked, [check(path)["access"] for path in asked], inside(OPEN, asked)


def hosts(chance):
    entries = [name + port for name in NAMES + ["*.example.com", "*.a.example.com"] for port in ("", "", ":80", ":7")]
    configure({"network": {"mode": chance.choice(["deny", "allowlist", "allowlist", "open"])},
               "egress": {"allow": chance.sample(entries, 5), "block": chance.sample(entries, 2),
                          "ports": chance.choice([[80, 443], [443], [7, 80]])}})
    asked = [f"{name}:{port}" for name in NAMES + ["203.0.113.10"] for port in (80, 443, 7)]
    return asked, ["200" if check(to)["allowed"] else "403" for to in asked], inside(CONNECT, asked)


def main(kind, seed, rounds):
    chance, outcomes = random.Random(seed), Counter()
    for _ in range(int(rounds)):
        asked, said, happened = {"paths": paths, "hosts": hosts}[kind](chance)
        differences = [row for row in zip(asked, said, happened, strict=True) if row[1] != row[2]]
        assert not differences, f"asked, said, happened: {differences}"
        outcomes.update(happened)
    assert len(outcomes) == (3 if kind == "paths" else 2), outcomes


main(*sys.argv[1:])
