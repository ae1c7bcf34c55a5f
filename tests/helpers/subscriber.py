#!/usr/bin/env python3
"""The least agent with a subscription: `login [PAGE [PORT]]`, or else a script to run."""

import base64
import hashlib
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import urlopen

ISSUER = "https://issuer.example.com"
VERIFIER = "a-verifier"


class Callback(BaseHTTPRequestHandler):
    def do_GET(self):
        form = {"grant_type": "authorization_code", "client_id": "toy client",
                "code": dict(parse_qsl(urlsplit(self.path).query))["code"], "code_verifier": VERIFIER}
        self.server.tokens = json.load(urlopen(f"{ISSUER}/token", urlencode(form).encode()))
        self.send_response(204)
        self.end_headers()


def log_in(page=f"{ISSUER}/authorize", port="0"):
    server = HTTPServer(("127.0.0.1", int(port)), Callback)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).rstrip(b"=")
    query = {"client_id": "toy client", "code_challenge": challenge,
             "redirect_uri": f"http://localhost:{server.server_port}/callback"}
    subprocess.run([os.environ["BROWSER"], f"{page}?{urlencode(query)}"], check=True)
    server.timeout = 30
    if len(sys.argv) == 3:  # This page stays shut, and the end of stdin says when to give up.
        sys.stdin.read()
        server.timeout = 0
    server.handle_request()
    print(server.tokens)
    (Path.home() / ".toy").write_text(json.dumps(server.tokens))


if sys.argv[1] == "login":
    log_in(*sys.argv[2:])
else:
    os.execlp("sh", "sh", "-c", sys.argv[-1])
