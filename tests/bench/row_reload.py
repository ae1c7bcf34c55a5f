"""How long an edit of the policy takes to reach a running sandbox."""

from __future__ import annotations

import statistics
import subprocess
import time
from pathlib import Path

ROUNDS = 10
AT_MOST_MS = 1000
# Both answers are refusals, so this needs no network. It prints each new one.
PROBE = """
import http.client, json, time
last = None
while True:
    proxy = http.client.HTTPConnection("127.0.0.1", 61080)
    proxy.request("GET", "http://a.example.com/")
    code = json.load(proxy.getresponse())["error"]["code"]
    if code != last:
        print(last := code, flush=True)
    time.sleep(0.002)
"""


def run() -> bool:
    config = Path.home() / ".config/sandbox/config.yaml"
    config.parent.mkdir(parents=True)
    times_ms = []
    with subprocess.Popen(["sandbox", "run", "--", "python3", "-c", PROBE],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as probe:
        assert probe.stdout and probe.stdout.readline()
        for turn in range(ROUNDS):
            began = time.perf_counter()
            config.write_text("version: 1\n" if turn % 2 else "egress: {block: [a.example.com]}\n")
            assert probe.stdout.readline()
            times_ms.append((time.perf_counter() - began) * 1000)
        probe.terminate()
    met = max(times_ms) <= AT_MOST_MS
    print(f"\nan edit of the policy reaches a running sandbox: {ROUNDS} edits")
    print(f"  median {statistics.median(times_ms):.0f} ms, longest {max(times_ms):.0f} ms; "
          f"target at most {AT_MOST_MS} ms: {'met' if met else 'MISSED'}")
    return met
