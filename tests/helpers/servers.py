"""The server side of network.bash.

203.0.113.53    a resolver that records what it is asked
port 80, 443    the web server; its paths are the get_* methods of Web
port 7          greets, reads to the end of the input, and says how much that was; "abort" resets
port 3128       a company's proxy, for the login worker:letmein
"""

import base64
import gzip
import hashlib
import json
import os
import resource
import socket
import socketserver
import ssl
import struct
import subprocess
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

NETWORK = Path(os.environ["NETWORK"])
ADDRESS = os.environ["WEB_ADDRESS"]
WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
released = threading.Semaphore(0)
may_speak = threading.Event()


def record(name, line):
    with open(NETWORK / name, "a") as log:
        log.write(line + "\n")


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(connection.detach())


class Resolver(socketserver.BaseRequestHandler):
    def handle(self):
        query, listener = self.request
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1:at + 1 + query[at]].decode())
            at += 1 + query[at]
        name, kind = ".".join(labels), query[at + 2]
        record("queries", name)
        entry = NETWORK / "names" / name
        addresses = entry.read_text().split() if entry.exists() else [ADDRESS]
        family = socket.AF_INET if kind == 1 else socket.AF_INET6
        answers = [socket.inet_pton(family, a) for a in addresses if (":" in a) == (kind != 1)]
        reply = query[:2] + struct.pack(">5H", 0x8180 if addresses else 0x8183, 1, len(answers), 0, 0)
        reply += query[12:at + 5]
        for answer in answers:
            reply += struct.pack(">3HIH", 0xC00C, kind, 1, 0, len(answer)) + answer
        listener.sendto(reply, self.client_address)


class Web(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def handle_expect_100(self):
        if self.path == "/forbidden":
            return self.send(b"no\n", 403)
        if self.path == "/unexpected":
            return self.send(b"no\n", 417)
        return super().handle_expect_100()

    def serve(self):
        if self.path.startswith("/impatient"):
            return self.answer_early()
        self.body = self.read_body()
        self.seen = json.dumps({
            "method": self.command, "path": self.path, "peer": self.client_address[:2],
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "sha256": hashlib.sha256(self.body).hexdigest(), "body": self.body[:200].decode("latin-1"),
        })
        record("requests", self.seen)
        self.key = self.headers.get("X-Api-Key", "").encode()
        page = urlsplit(self.path).path[1:].partition("/")[0]
        getattr(self, "get_" + page, lambda: self.send(b"hello\n"))()

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = serve

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def send(self, body, status=200, **headers):
        self.begin(status, {"Content-Length": len(body), **headers})
        if self.command != "HEAD":
            self.wfile.write(body)

    def begin_stream(self):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def answer_early(self):
        """Sends the query as the whole reply after one byte of the body, and waits for a hang-up."""
        self.rfile.read(1)
        self.get_raw()
        self.rfile.read()

    def get_echo(self):
        self.send(self.seen.encode() + b"\n", X_Echo=self.key.decode())

    def get_mirror(self):
        self.send(self.body)

    def get_raw(self):
        """Sends the query as the whole reply, and hangs up."""
        self.wfile.write(unquote_to_bytes(urlsplit(self.path).query))
        self.close_connection = True

    def get_idle(self):
        """Answers with the client's port. Once released, it gives the connection up as idle."""
        self.send(b"%d\n" % self.client_address[1])
        released.acquire()
        self.get_raw()
        if isinstance(self.connection, ssl.SSLSocket):
            self.connection.unwrap()

    def get_gzip(self):
        self.send(gzip.compress(self.seen.encode()), Content_Encoding="gzip")

    def get_part(self):
        """The key between two rows of digits, or the range of that which is asked for."""
        page = b"0123456789" * 20 + self.key + b"0123456789" * 20
        if "Range" not in self.headers:
            return self.send(page)
        first, last = self.headers["Range"].partition("=")[2].split(",")[0].split("-")
        span = range(len(page))[int(first or -int(last)):int(last) + 1 if first and last else None]
        self.send(page[span.start:span.stop], 206,
                  Content_Range=f"bytes {span[0]}-{span[-1]}/{len(page)}", Content_Encoding="identity")

    def get_lowered(self):
        self.send(b"", Access_Control_Allow_Headers=self.key.decode().lower())

    def get_opaque(self):
        self.send(self.key[::-1], Content_Encoding="backwards")

    def get_redirect(self):
        self.send(b"", 302, Location="https://other.example.com/landed")

    def get_requests(self):
        self.send((NETWORK / "requests").read_bytes())

    def get_git(self):
        """The repositories in $NETWORK/git, for anyone with a login."""
        if "Authorization" not in self.headers:
            return self.send(b"", 401, WWW_Authenticate='Basic realm="git"')
        url = urlsplit(self.path)
        reply = subprocess.check_output(["git", "http-backend"], input=self.body, env={
            "GIT_PROJECT_ROOT": NETWORK, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "someone",
            "REQUEST_METHOD": self.command, "PATH_INFO": url.path, "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", "")})
        head, _, body = reply.partition(b"\r\n\r\n")
        self.send(body, **dict(line.split(": ") for line in head.decode().splitlines()))

    def get_npm(self):
        """A registry with the one package in $NETWORK/tiny.tgz, and no advisories."""
        tarball = f"https://{self.headers['Host']}/npm/tiny.tgz"
        version = {"name": "tiny", "version": "1.0.0", "dist": {"tarball": tarball}}
        package = {"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
        if self.path.endswith(".tgz"):
            return self.send((NETWORK / "tiny.tgz").read_bytes())
        self.send(json.dumps(package if self.path == "/npm/tiny" else {}).encode())

    def get_lfs(self):
        """Large files, kept in $NETWORK/lfs."""
        if self.command == "GET":
            return self.send((NETWORK / self.path[1:]).read_bytes())
        asked = json.loads(self.body) if self.path.endswith("/batch") else {"objects": []}
        for entry in asked["objects"]:
            link = f"https://{self.headers['Host']}/lfs/{entry['oid']}"
            entry["actions"] = {asked["operation"]: {"href": link}}
        self.send(json.dumps(asked).encode(), Content_Type="application/vnd.git-lfs+json")

    def get_release(self):
        """Lets one of the replies that pause go on."""
        released.release()
        self.send(b"")

    def get_split(self):
        self.begin_stream()
        self.chunk(b"first\n" + self.key[:10])
        released.acquire()
        self.chunk(self.key[10:] + b"\n")
        self.chunk(b"")

    def get_events(self):
        self.begin_stream()
        self.chunk(b"data: one\n\n")
        released.acquire()
        self.chunk(b"data: two\n\n")
        self.chunk(b"")

    def get_silence(self):
        self.begin_stream()
        self.chunk(b"data: one\n\n")
        may_speak.wait()
        self.chunk(b"data: two\n\n")
        self.chunk(b"")

    def get_speak(self):
        may_speak.set()
        self.send(b"")

    def get_abort(self):
        """A reply that lasts until the connection ends, so only a reset shows that it broke."""
        self.begin(200, {"Connection": "close"})
        self.wfile.write(b"data: one\n\n")
        released.acquire()
        reset(self.connection)

    def get_forever(self):
        self.begin_stream()
        self.chunk(b"data: one\n\n")
        try:
            self.rfile.read(1)
        finally:
            record("requests", json.dumps({"hung_up": self.path}))

    def accept_socket(self):
        digest = hashlib.sha1((self.headers["Sec-WebSocket-Key"] + WEBSOCKET_GUID).encode()).digest()
        self.begin(101, {"Upgrade": "websocket", "Connection": "Upgrade",
                         "Sec-WebSocket-Accept": base64.b64encode(digest).decode()})
        self.close_connection = True

    def read_masked(self, length):
        mask = self.rfile.read(4)
        return bytes(byte ^ mask[i % 4] for i, byte in enumerate(self.rfile.read(length)))

    def get_socket(self):
        """A WebSocket that sends the key in two fragments, and then echoes one short message."""
        self.accept_socket()
        for first, payload in (0x01, self.key[:10]), (0x80, self.key[10:]):
            self.wfile.write(bytes([first, len(payload)]) + payload)
        message = self.read_masked(self.rfile.read(2)[1] & 127)
        self.wfile.write(bytes([0x81, len(message)]) + message + b"\x88\x00")

    def get_messages(self):
        """A WebSocket that records all that it is sent, and answers each message with its digest."""
        self.accept_socket()
        message = b""
        while head := self.rfile.read(2):
            length = head[1] & 127
            if length > 125:
                length = int.from_bytes(self.rfile.read(2 if length == 126 else 8), "big")
            part = self.read_masked(length)
            record("requests", json.dumps({"frame": part[-200:].decode()}))
            message += part
            if head[0] & 128:
                self.wfile.write(b"\x81\x40" + hashlib.sha256(message).hexdigest().encode())
                message = b""


class Counter(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"ready\n")
        data = self.rfile.read()
        if data == b"abort":
            reset(self.connection)
        else:
            self.wfile.write(b"%d\n" % len(data))


class Proxy(Web):
    def is_logged_in(self):
        record("requests", json.dumps({"proxied": self.path}))
        login = "Basic " + base64.b64encode(b"worker:letmein").decode()
        return self.headers["Proxy-Authorization"] == login or self.send(b"", 407)

    def do_GET(self):
        if self.is_logged_in():
            self.send(b"from the proxy\n")

    def do_TRACE(self):
        self.send(str(self.headers).encode() if self.headers["Max-Forwards"] == "0" else b"passed on\n")

    def do_CONNECT(self):
        def pump(source, sink):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

        self.close_connection = True
        if self.is_logged_in():
            with socket.create_connection((ADDRESS, self.path.rpartition(":")[2])) as server:
                self.begin(200, {})
                threading.Thread(target=pump, args=(self.connection, server)).start()
                pump(server, self.connection)


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 4096

    def __init__(self, address, port, handler, tls=None):
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__((address, port), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)


def main():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(NETWORK / "web.pem")
    for server in (socketserver.UDPServer(("203.0.113.53", 53), Resolver),
                   Server(ADDRESS, 7, Counter), Server(ADDRESS, 80, Web), Server(ADDRESS, 3128, Proxy),
                   Server(os.environ["WEB_ADDRESS6"], 443, Web, tls), Server(ADDRESS, 443, Web, tls)):
        threading.Thread(target=server.serve_forever, args=(3600,)).start()
    threading.Event().wait()


main()
