#!/usr/bin/env python3
"""An OAuth issuer that rotates refresh tokens, in front of the mock model.

A refresh token works once, and a second use ends the whole login, as with real issuers. Every
secret that it hands out contains REALTOKEN. Any other path needs an access token that is valid.
GET /control/lifetime/SECONDS sets how long the next ones last, /control/expire ends them all, and
/control/accept/KEY makes a key of the test's count as one.
"""

import base64
import hashlib
import json
import secrets
import subprocess
import threading
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import mock_model

JSON = "application/json"
ACCOUNT = {"uuid": "11111111-2222-3333-4444-555555555555", "email_address": "user@example.org"}
PROFILE = {
    "account": {**ACCOUNT, "email": "user@example.org", "display_name": "Test User"},
    "organization": {"uuid": ACCOUNT["uuid"], "organization_type": "claude_max"},
}
WORKSPACE = {"id": "account-1", "workspace_backend_origin": "https://chatgpt.com",
             "account_routing_override": "NO_CONSTRAINT"}
CLAIMS = {
    "email": "user@example.org",
    "https://api.openai.com/auth": {"chatgpt_plan_type": "pro", "chatgpt_account_id": "account-1",
                                    "chatgpt_user_id": "user-1"},
}


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def secret():
    return f"REALTOKEN{secrets.token_hex(16)}xyz"


def jwt(expires):
    parts = ({"alg": "RS256", "typ": "JWT"}, {**CLAIMS, "exp": int(expires)})
    return ".".join([*(base64url(json.dumps(part).encode()) for part in parts), secret()])


class Issuer:
    def __init__(self):
        self.lock = threading.Lock()
        self.lifetime = 3600
        self.codes, self.access, self.refresh, self.spent = {}, {}, {}, {}

    def issue(self, login, as_jwt):
        expires = time.time() + self.lifetime
        tokens = {"access_token": jwt(expires) if as_jwt else secret(), "refresh_token": secret()}
        self.access[tokens["access_token"]] = expires
        self.refresh[tokens["refresh_token"]] = login
        if as_jwt:
            return {**tokens, "id_token": jwt(expires)}
        return {**tokens, "token_type": "Bearer", "expires_in": self.lifetime,
                "scope": login.get("scope"), "account": ACCOUNT,
                "organization": {"uuid": ACCOUNT["uuid"], "name": "Test"}}

    def find_login(self, form):
        kind, token = form.get("grant_type"), form.get("refresh_token")
        if kind == "authorization_code":
            login = self.codes.pop(form.get("code"), {})
            proof = base64url(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
            return login if login.get("code_challenge") == proof else None
        if token in self.spent:
            self.refresh = {t: l for t, l in self.refresh.items() if l is not self.spent[token]}
        elif token in self.refresh:
            self.spent[token] = self.refresh.pop(token)
            return self.spent[token] if self.spent[token]["client_id"] == form["client_id"] else None
        elif form.get("assertion") or form.get("client_secret") == "REALTOKEN-of-the-client":
            return {}
        return None

    def grant(self, form, as_jwt):
        with self.lock:
            time.sleep(0.2)  # long enough for two renewals to meet
            login = self.find_login(form)
            return None if login is None else self.issue(login, as_jwt)


ISSUER = Issuer()


class Handler(mock_model.Handler):
    def read_body(self):
        body = super().read_body()
        if self.headers.get("Content-Encoding") == "zstd":
            return subprocess.check_output(["zstd", "-dc"], input=body)
        return body

    def authorize(self, query):
        code = secrets.token_hex(8)
        ISSUER.codes[code] = query
        self.send_response(302)
        self.send_header("Location", query["redirect_uri"] + "?" +
                         urlencode({"code": code, "state": query.get("state", "")}))
        self.send_header("Content-Length", "0")
        self.end_headers()

    def token(self, entry):
        text = self.read_body().decode()
        form = json.loads(text) if JSON in self.headers["Content-Type"] else dict(parse_qsl(text))
        tokens = ISSUER.grant(form, "openai" in self.headers["Host"])
        entry["grant"] = form
        return (200, json.dumps(tokens), JSON) if tokens else (400, '{"error":"invalid_grant"}', JSON)

    def answer(self, entry):
        path = urlsplit(self.path).path
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if path.endswith("/token"):
            return self.token(entry)
        if path.startswith("/control/lifetime/"):
            ISSUER.lifetime = int(path.rpartition("/")[2])
        elif path.startswith("/control/accept/"):
            ISSUER.access[path.rpartition("/")[2]] = float("inf")
        elif path == "/control/expire":
            ISSUER.access.clear()
        elif ISSUER.access.get(bearer, 0) < time.time():
            self.read_body()
            return 401, '{"error":{"type":"authentication_error","message":"expired"}}', JSON
        elif path.endswith("/profile"):
            return 200, json.dumps(PROFILE), JSON
        elif path.endswith("/accounts/check"):
            return 200, json.dumps({"accounts": [WORKSPACE]}), JSON
        elif path == "/echo":
            return 200, json.dumps({"bearer": bearer}), JSON
        else:
            return super().answer(entry)
        return 200, "{}", JSON

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path.endswith("/authorize"):
            self.authorize(dict(parse_qsl(url.query)))
        else:
            self.serve()


if __name__ == "__main__":
    mock_model.main(Handler)
