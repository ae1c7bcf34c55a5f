"""egressd.py CONFIGS COMMAND... - runs a command beside sbx-egressd, with no sandbox.

The daemon's stdin is the FIFO at CONFIGS, whose first line comes from our own stdin, and its events
go to the file `events`. The command gets the proxy variables and EGRESSD_PID.
"""

import os
import socket
import subprocess
import sys

DAEMON = os.environ["BUILD"] + "/libexec/sandbox/sbx-egressd"

os.closerange(3, 9)
proxy = socket.create_server(("127.0.0.1", 0), backlog=4096)
others = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
descriptors = [proxy.fileno(), *(other.fileno() for other in others), os.memfd_create("names")]
crossings = socket.socketpair(type=socket.SOCK_SEQPACKET)
descriptors.append(crossings[0].fileno())
assert descriptors == [3, 4, 5, 6, 7]

os.mkfifo(sys.argv[1])
with open(sys.argv[1], "r+b", buffering=0) as configs, open("events", "w") as events:
    daemon = subprocess.Popen([DAEMON], stdin=open(sys.argv[1]), stdout=events, pass_fds=descriptors)
    configs.write(sys.stdin.buffer.read())
    url = "http://127.0.0.1:%d" % proxy.getsockname()[1]
    proxy.close()
    status = subprocess.call(sys.argv[2:], env={
        **os.environ, "http_proxy": url, "https_proxy": url, "no_proxy": "", "EGRESSD_PID": str(daemon.pid)})
sys.exit(daemon.wait() or status)
