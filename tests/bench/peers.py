"""How each peer runs a command. One that is not installed gives a name that nothing has."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(os.environ["BUILD"], "peers")
HELPERS = Path(__file__).parent.parent / "helpers"
ENGINE = str(HELPERS / "engine.sh")
IMAGE = "localhost/busybox"

BUBBLEWRAP = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc".split()
PODMAN_RUN = "podman run --rm --network=none".split()
# The native program, without the launcher that npm puts before it.
CODEX = [str(next(FOLDER.glob("node_modules/@openai/codex-linux-*/vendor/*/bin/codex"), "codex")),
         "sandbox", "-P", ":workspace", "--"]
# The script's first line names the place where it was installed, which may be out of reach.
MITMDUMP = [str(FOLDER / "mitmproxy/bin" / name) for name in ("python", "mitmdump")]
SRT = str(FOLDER / "node_modules/.bin/srt")


def srt(*hosts: str, network: dict[str, object] | None = None, **settings: object) -> list[str]:
    path = Path.home() / "srt.json"
    path.write_text(json.dumps({
        "network": {"allowedDomains": hosts, "deniedDomains": [], **(network or {})},
        "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []},
        **settings,
    }))
    return [SRT, "--settings", str(path), "--"]


def firejail() -> list[str]:
    """It is set-uid, which has no effect in the user namespace where an ordinary user's tests run."""
    program = shutil.which("firejail")
    usable = program and os.stat(program).st_uid == 0
    return ["firejail" if usable else "", "--quiet", "--noprofile", "--net=none", "--private-dev"]


def output_of(command: list[str], given: bytes = b"") -> bytes:
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


@contextlib.contextmanager
def podman(running: str | None = None) -> Iterator[None]:
    """Gives rootless Podman a scratch store that has IMAGE, and perhaps a running container."""
    if not shutil.which("podman"):
        yield
        return
    folder = tempfile.mkdtemp(prefix="")
    variables = dict(line.split("=", 1) for line in output_of([ENGINE, "setup", folder]).decode().split())
    os.environ.update(variables)
    try:
        output_of(["podman", "import", "-", IMAGE], output_of([ENGINE, "busybox"]))
        if running:
            output_of([*PODMAN_RUN, "--detach", "--name", running, IMAGE, "sleep", "600"])
        yield
    finally:
        subprocess.run("podman rm --all --force --time=0".split(), capture_output=True, check=False)
        os.kill(int(Path(folder, "libpod/tmp/pause.pid").read_text()), signal.SIGKILL)
        for name in variables:
            del os.environ[name]


@contextlib.contextmanager
def target() -> Iterator[list[str]]:
    """Opens a shared connection to the machine "far", and gives the ssh that uses it, which is on PATH too."""
    far, path = Path(tempfile.mkdtemp()), os.environ["PATH"]
    ssh = ["/usr/bin/ssh", "-F", "/dev/null", "-S", f"{far}/socket"]
    output_of([str(HELPERS / "target.sh"), str(far)])
    subprocess.run([far / "bin/ssh", "-fNM", "far"], env={**os.environ, "FAR_SOCKET": ssh[-1]},
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    (far / "bin/ssh").write_text(f'#!/bin/sh\nexec {" ".join(ssh)} "$@"\n')
    os.environ["PATH"] = f"{far}/bin:{path}"
    try:
        yield ssh
    finally:
        os.environ["PATH"] = path
        output_of([*ssh, "-O", "exit", "far"])
