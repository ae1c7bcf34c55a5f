"""registry.py ADDRESS FOLDER: serves a folder, and lists each request in its file `requests`."""

import http.server
import os
import sys


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "public, max-age=3600")
        super().end_headers()

    def log_request(self, *_):
        with open("requests", "a") as requests:
            print(self.requestline, file=requests)


os.chdir(sys.argv[2])
http.server.ThreadingHTTPServer((sys.argv[1], 80), Handler).serve_forever()
