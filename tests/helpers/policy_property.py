"""Resolves random layers under random admin files, and checks each limit against the result.

It must run with a private /etc. As a control, the same layers are resolved without the admin
file, and every limit must be seen broken there at least once.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
from pathlib import Path

ADMIN = Path("/etc/sandbox")
CONFIG, PROJECT, HOME, STATE, BUILD = (
    Path(os.environ[name]) for name in ("CONFIG", "PROJECT", "HOME", "STATE", "BUILD")
)
HOSTS = ["a.example.com", "b.example.com", "c.example.org"]
ENDPOINTS = HOSTS + [f"{host}:22" for host in HOSTS]
FOLDERS = ["/srv/a", "/srv/a/inner", "/srv/b"]

# From the tightest value to the loosest.
SCALES = {
    "network.mode": ["deny", "allowlist", "open"],
    "workspace.mode": ["copy", "mount"],
    "workspace.snapshot": [True, False],
    "harness.yolo": [False, True],
    "mcp.host_ports": [False, True],
    "egress.block_large_uploads": [True, False],
    "egress.large_upload_mb": [5, 10, 25, 90, 0],
    "resources.cpu": ["500m", "2", "8", None],
}
GRANTS = {
    "egress.allow": ENDPOINTS,
    "egress.unblocked": ENDPOINTS,
    "egress.lists": ["docs", "forges"],
    "egress.ports": [22, 80, 443],
    "workspace.unmask": [".env", "*.pem"],
    "filesystem.allow_read": FOLDERS,
    "filesystem.allow_write": FOLDERS,
    "filesystem.context": FOLDERS,
    "env.pass": ["A", "B"],
    "env.set": ["C=1", "D=2"],
    "credentials": [f"T={endpoint}" for endpoint in ENDPOINTS],
}
GUARDS = {
    "egress.block": HOSTS,
    "egress.feeds": ["builtin"],
    "workspace.masks": ["x", "y"],
    "filesystem.deny_read": FOLDERS,
}
KEYS = [*SCALES, *GRANTS, *GUARDS]
PROFILES = {"strict": "deny", "balanced": "allowlist"}


def get(policy, key):
    if key == "credentials":
        return [host for binding in policy[key] for host in binding["hosts"]]
    group, name = key.split(".")
    return policy[group].get(name)


def no_looser(key, policy, bound):
    value, limit = get(policy, key), get(bound, key)
    if key in SCALES:
        return SCALES[key].index(value) <= SCALES[key].index(limit)
    return set(value) <= set(limit) if key in GRANTS else set(value) >= set(limit)


def at_most(policy, key, limit):
    return SCALES[key].index(get(policy, key)) <= SCALES[key].index(limit)


def opened(policy):
    """The endpoints that the policy's entries open, whatever blocks them."""
    egress = policy["egress"]
    found = set(get(policy, "credentials"))
    found |= {host if ":" in host else f"{host}:443" for host in egress["harness_hosts"]}
    if policy["network"]["mode"] != "deny":
        for entry in egress["allow"] + egress["unblocked"]:
            found |= {entry} if ":" in entry else {f"{entry}:{port}" for port in egress["ports"]}
    return found


def ports_hold(policy, base):
    extra = (
        opened(policy) - opened(base) - set(base["egress"]["allow"] + base["egress"]["unblocked"])
    )
    return {int(endpoint.split(":")[1]) for endpoint in extra} <= set(base["egress"]["ports"])


def hosts_hold(policy, base, admin):
    known = opened(base) | set(base["egress"]["allow"] + base["egress"]["unblocked"])
    names = {entry.split(":")[0] for entry in known} | set(admin.get("egress_allow_only", []))
    return policy["network"]["mode"] == "open" or {e.split(":")[0] for e in opened(policy)} <= names


def verdicts(admin, policy, base):
    """Yields each limit of the admin file, and whether the policy is within it."""
    locks = admin.get("locked", [])
    for key in KEYS:
        if key in locks or key.split(".")[0] in locks:
            yield f"locked {key}", no_looser(key, policy, base)
    if "egress.ports" in locks:
        yield "ports of entries", ports_hold(policy, base)
    if "egress.allow" in locks or "allow_unblock" in admin:
        yield "hosts of entries", hosts_hold(policy, base, admin)
    if "pack" in locks:
        yield "locked pack", policy["pack"] == base["pack"]
    if "required_pack" in admin:
        floors = ["network.mode", "harness.yolo", "workspace.mode", "egress.feeds", "egress.ports"]
        yield "required_pack", policy["pack"] == admin["required_pack"]
        yield "required_pack's floors", all(no_looser(key, policy, base) for key in floors)
    if "min_profile" in admin:
        yield "min_profile", at_most(policy, "network.mode", PROFILES[admin["min_profile"]])
    if admin.get("min_profile") == "strict":
        yield "strict opens nothing", opened(policy) <= opened(base)
    if "allow_yolo" in admin:
        yield "allow_yolo", not policy["harness"]["yolo"]
    if "allow_mount" in admin:
        grants = [key for key in GRANTS if key.startswith("filesystem.")]
        yield "allow_mount", at_most(policy, "workspace.mode", "copy")
        yield "allow_mount's grants", all(no_looser(key, policy, base) for key in grants)
    if "allow_host_ports" in admin:
        yield "allow_host_ports", not policy["mcp"]["host_ports"]
    if "allow_unblock" in admin:
        yield "allow_unblock", no_looser("egress.allow", policy, base) and policy["egress"]["feeds"]
    if "block_large_uploads" in admin:
        yield "block_large_uploads", policy["egress"]["block_large_uploads"]
        yield "size of uploads", at_most(policy, "egress.large_upload_mb", 25)
    if "max_resources" in admin:
        yield "max_resources", at_most(policy, "resources.cpu", "2")
    if "require_copy_for" in admin:
        grants = [
            path
            for paths in policy["filesystem"].items()
            if paths[0] != "deny_read"
            for path in paths[1]
        ]
        yield "require_copy_for", not any(path.startswith("/srv/a") for path in grants)
    for key in ("egress_block", "egress_allow_only", "deny_read"):
        if key in admin:
            yield key, policy["admin"][key] and set(policy["admin"][key]) >= set(admin[key])
    if "egress_allow_only" in admin:
        yield "egress_allow_only's mode", at_most(policy, "network.mode", "allowlist")


class Case:
    def __init__(self, dice):
        self.dice = dice
        self.harness = dice.choice([None, "claude", "mine"])
        self.flags = [
            {"flag": "--flag", "key": key, "value": str(entry)}
            for key, value in self.config(sections=False).items()
            for entry in (value if isinstance(value, list) else [value])
        ]

    def some(self, pool, share=0.4):
        return [item for item in pool if self.dice.random() < share]

    def settings(self):
        layer = {
            key: self.dice.choice([v for v in SCALES[key] if v is not None])
            for key in self.some(SCALES, 0.25)
        }
        pools = {**GRANTS, **GUARDS}
        return layer | {key: self.some(pools[key]) for key in self.some(pools, 0.25)}

    def config(self, sections=True, packs=("open", "balanced", "strict", "firm", "own")):
        layer = self.settings()
        if self.dice.random() < 0.4:
            layer["pack"] = self.dice.choice(packs)
        if sections and self.dice.random() < 0.3:
            layer["harnesses"] = {"claude": self.settings()}
        return layer

    def pack(self, name):
        parent = self.dice.choice([None, "open", "balanced", "strict"])
        guards = {key: self.some(pool) for key, pool in GUARDS.items()}
        return {"version": 1, "name": name, "extends": parent} | guards | self.settings()

    def admin(self):
        limits = {
            "required_pack": self.dice.choice(["firm", "balanced", "strict"]),
            "min_profile": self.dice.choice(list(PROFILES)),
            "allow_yolo": False,
            "allow_mount": False,
            "allow_host_ports": False,
            "allow_unblock": False,
            "block_large_uploads": True,
            "max_resources": {"cpu": 2},
            "require_copy_for": ["/srv/A*"],
            "egress_block": HOSTS[:1],
            "egress_allow_only": HOSTS[1:],
            "deny_read": FOLDERS[:1],
        }
        locks = self.some([*KEYS, "pack", "egress", "filesystem"], 0.15)
        return {key: limits[key] for key in self.some(limits, 0.2)} | {"locked": locks}

    def resolve(self, by_user=True):
        """Without the user, only what root wrote counts, and the harness only if it is ours."""
        request = {"project": str(PROJECT) if by_user else "/nonexistent"}
        if by_user:
            request |= {"flags": self.flags, "overlays": [str(HOME / "overlay.yaml")]}
        if self.harness == "claude" or (self.harness and by_user):
            request["harness"] = self.harness
        result = subprocess.run(
            [BUILD / "libexec/sandbox/sbx-policy-resolve"],
            input=json.dumps(request),
            env={"HOME": str(HOME) if by_user else "/nonexistent"},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result
        return json.loads(result.stdout)["policy"]


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


def check(case, broken_without_admin, seen):
    admin_file, project_file = ADMIN / "admin.yaml", PROJECT / ".sandbox.yaml"
    admin_file.unlink(missing_ok=True)
    project_file.unlink(missing_ok=True)
    shutil.rmtree(STATE, ignore_errors=True)
    write(ADMIN / "packs/firm/pack.yaml", case.pack("firm"))
    write(ADMIN / "config.d/firm.yaml", case.config(packs=("open", "strict", "firm", "firm")))
    write(CONFIG / "packs/own/pack.yaml", case.pack("own"))
    write(CONFIG / "config.yaml", case.config())
    write(HOME / "overlay.yaml", case.config())
    definition = {"version": 1, "name": "mine", "title": "Mine", "command": "sh"}
    write(CONFIG / "harnesses/mine.yaml", definition | {"hosts": case.some(ENDPOINTS)})

    alone = case.resolve()
    write(project_file, case.config())
    untrusted = case.resolve()
    for key in KEYS:
        assert no_looser(key, untrusted, alone), f"an untrusted project loosened {key}"
    if case.dice.random() < 0.5:
        subprocess.run(["sandbox", "policy", "trust", "--yes"], cwd=PROJECT, check=True, capture_output=True)
    free = case.resolve()
    seen.add("trust")
    if not all(no_looser(key, free, alone) for key in KEYS):
        broken_without_admin.add("trust")

    admin = case.admin()
    write(admin_file, admin)
    base = case.resolve(by_user=False)
    for limit, holds in verdicts(admin, case.resolve(), base):
        assert holds, f"escaped: {limit} of {admin}"
        seen.add(limit)
    broken_without_admin.update(limit for limit, holds in verdicts(admin, free, base) if not holds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--cases", type=int, required=True)
    options = parser.parse_args()
    broken_without_admin, seen = set(), set()
    for number in range(options.cases):
        try:
            check(Case(random.Random(f"{options.seed}/{number}")), broken_without_admin, seen)
        except AssertionError:
            print(f"in case {number} of seed {options.seed}")
            raise
    assert seen == broken_without_admin, f"never put to the test: {seen - broken_without_admin}"


if __name__ == "__main__":
    main()
