#!/usr/bin/env python3
"""Injects faults into the product, and checks that it stays safe and loses nothing.

    tests/run build -- tests/faults/faults.py [calls] [kills] [gits] [disk] [truncate] [OPTION...]
"""

import argparse
import collections
import multiprocessing
import os
import random
import re
import sys
import time

import calls
import disk
import gits
import kills
import truncate
from world import Fault, work_in_memory

KINDS = {kind.__name__: kind for kind in (calls, kills, gits, disk, truncate)}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", default=list(KINDS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--sample", type=int, help="only so many cases of each kind")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="begin no case of a kind after that long")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the cases whose names match")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if not set(options.kinds) <= set(KINDS):
        parser.error(f"the kinds are {', '.join(KINDS)}")
    return options


def title(case):
    return " ".join(map(str, case))


def try_case(job):
    kind, case, seed, deadline = job
    if time.monotonic() > deadline:
        return None
    try:
        return KINDS[kind].check(case, random.Random(f"{seed} {case}"))
    except Fault as fault:
        print(f"FAILED {kind} {title(case)}: {fault}".replace("\n", "\n    "), flush=True)
        return "FAILED"


def try_kind(kind, options):
    """Returns whether some case ran, and none failed."""
    cases = list(KINDS[kind].cases(options))
    chosen = [case for case in cases if re.search(options.only, title(case))]
    random.Random(options.seed).shuffle(chosen)
    deadline = time.monotonic() + options.seconds
    jobs = [(kind, case, options.seed, deadline) for case in chosen[:options.sample]]
    with multiprocessing.Pool(options.jobs, work_in_memory) as pool:
        outcomes = collections.Counter(filter(None, pool.imap_unordered(try_case, jobs)))
    print(f"{kind}: ran {outcomes.total()} of {len(cases)}, {outcomes['FAILED']} failed, seed {options.seed}")
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:7} {outcome}", flush=True)
    return outcomes and not outcomes["FAILED"]


if __name__ == "__main__":
    parsed = parse_options()
    sys.exit(not all([try_kind(kind, parsed) for kind in parsed.kinds]))
