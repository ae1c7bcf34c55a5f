"""Bulk through one tunnel, and new tunnels a second from one client, beside tinyproxy and squid."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from rates import await_listener, check_at_least, median_rates, run_in_network

SERVER = "load.example.com:443"
ADDRESS = "203.0.113.30"
ROUNDS = 9
TUNNELS = 1000
BULK_MIB = 512
PORTS = {"sandbox": 61080, "tinyproxy": 8888, "squid": 3128}

# The name is in the hosts file, which spares the peers a lookup.
SERVERS = f"""
echo {ADDRESS} {SERVER.partition(":")[0]} >>"$NETWORK/hosts"
network_serve {ADDRESS}:443 ./tunnel-load serve {ADDRESS} 443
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
    await_listener(peer, PORTS[name])
    return peer


def seconds(name: str, tunnels: int, size: int) -> float:
    inside = ["sandbox", "exec", "bench", "--"] if name == "sandbox" else []
    return float(subprocess.check_output([*inside, "./tunnel-load", str(PORTS[name]), SERVER, str(tunnels), str(size)]))


def medians(title: str, names: list[str], work: float, tunnels: int, size: int) -> dict[str, float]:
    return median_rates(title, names, ROUNDS, lambda name: work / seconds(name, tunnels, size))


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
    return run_in_network(SERVERS, __file__)


if __name__ == "__main__":
    sys.exit(0 if measure() else 1)
