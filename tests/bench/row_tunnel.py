"""Bulk through one tunnel, and new tunnels a second from one client, beside tinyproxy and squid."""

from __future__ import annotations

import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SERVER = "load.example.com:443"
ADDRESS = "203.0.113.30"
ROUNDS = 9
TUNNELS = 1000
BULK_MIB = 512
PORTS = {"sandbox": 61080, "tinyproxy": 8888, "squid": 3128}

# The test suite's small internet. The name is in the hosts file, which spares the peers a lookup.
IN_NETWORK = f"""
bats_require_minimum_version() {{ :; }}
source "$1/helpers/common.bash" && source "$1/helpers/network.bash"
trap network_stop EXIT
network_start
echo {ADDRESS} {SERVER.partition(":")[0]} >>"$NETWORK/hosts"
network_serve {ADDRESS}:443 ./tunnel-load serve {ADDRESS} 443
on_client python3 "$1/bench/row_tunnel.py"
"""

PEERS = {
    "tinyproxy": (["-d", "-c"], "Port 8888\nListen 127.0.0.1\nMaxClients 1000\nTimeout 600\nLogLevel Critical\n"),
    "squid": (["-N", "-n", f"bench{os.getpid()}", "-f"],
              "http_port 127.0.0.1:3128\nhttp_access allow all\ncache deny all\naccess_log none\n"
              "cache_log /dev/null\npid_filename none\npinger_enable off\nshutdown_lifetime 0 seconds\n"
              "visible_hostname bench\nmax_filedescriptors 1024\n"),
}


def start_peer(name: str) -> subprocess.Popen[bytes]:
    options, config = PEERS[name]
    path = Path.home() / f"{name}.conf"
    path.write_text(config)
    peer = subprocess.Popen([name, *options, str(path)], stdout=subprocess.DEVNULL)
    while peer.poll() is None:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", PORTS[name])):
            return peer
        time.sleep(0.05)
    raise SystemExit(f"{name} did not start")


def seconds(name: str, tunnels: int, size: int) -> float:
    inside = ["sandbox", "exec", "bench", "--"] if name == "sandbox" else []
    return float(subprocess.check_output([*inside, "./tunnel-load", str(PORTS[name]), SERVER, str(tunnels), str(size)]))


def medians(title: str, names: list[str], work: float, tunnels: int, size: int) -> dict[str, float]:
    """Takes the proxies by turns, so that a busy moment hits them all. The first round warms up."""
    print(f"\n{title}: median of {ROUNDS} (lowest to highest)")
    rounds = [{name: work / seconds(name, tunnels, size) for name in names} for _ in range(1 + ROUNDS)][1:]
    rates = {name: [each[name] for each in rounds] for name in names}
    for name, samples in rates.items():
        print(f"  {name:<14}{statistics.median(samples):9.0f}  ({min(samples):.0f} to {max(samples):.0f})")
    return {name: statistics.median(samples) for name, samples in rates.items()}


def check_at_least(rates: dict[str, float], peer: str, at_least: float) -> bool:
    if peer not in rates:
        print(f"  against {peer}: not measured, as it is not installed")
        return True
    ratio = rates["sandbox"] / rates[peer]
    print(f"  {ratio:.2f}x {peer}; target at least {at_least}x: {'met' if ratio >= at_least else 'MISSED'}")
    return ratio >= at_least


def measure() -> bool:
    peers = [name for name in PEERS if shutil.which(name)]
    policy = Path.home() / "policy.yaml"
    policy.write_text(f"egress: {{allow: ['{SERVER}']}}\n")
    with contextlib.ExitStack() as cleanup:
        for name in peers:
            cleanup.callback(cleanup.enter_context(start_peer(name)).terminate)
        subprocess.run(["sandbox", "create", "--name", "bench", "--policy", policy], check=True, capture_output=True)
        cleanup.callback(subprocess.run, ["sandbox", "stop", "bench"], capture_output=True)
        names = ["sandbox", *peers]
        met = check_at_least(medians("tunnel, bulk, MiB/s", names, BULK_MIB, 1, BULK_MIB << 20), "squid", 2)
        rates = medians("new tunnels a second, 1 client", names, TUNNELS, TUNNELS, 1)
        return met & check_at_least(rates, "tinyproxy", 1.3) & check_at_least(rates, "squid", 1.3)


def run() -> bool:
    shutil.copy(Path(os.environ["BUILD"], "tests/tunnel-load"), ".")
    sys.stdout.flush()
    command = ["bash", "-ec", IN_NETWORK, "bash", str(Path(__file__).resolve().parent.parent)]
    return subprocess.run(command, env={**os.environ, "BATS_FILE_TMPDIR": tempfile.mkdtemp()}).returncode == 0


if __name__ == "__main__":
    sys.exit(0 if measure() else 1)
