"""Serves the current folder on loopback, for an app that is only static files.

It is run in the sandbox as a script, by whichever Python is there, so it imports nothing of ours. Its arguments are the
port, the address of the first page, and the prefix under which the app expects to be served.
"""

import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path != "/" or sys.argv[2] == "/":
            super().do_GET()
            return
        self.send_response(302)
        self.send_header("Location", sys.argv[2])
        self.end_headers()

    def translate_path(self, path: str) -> str:
        prefix = sys.argv[3]
        return super().translate_path(path[len(prefix) :] if path.startswith(f"{prefix}/") else path)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
