"""`ThreadingHTTPServer` as it comes. With `shutdown` after the port, a handler calls `shutdown()`."""

import signal
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        time.sleep(int(self.path.partition("ms=")[2] or 0) / 1000)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
if "shutdown" in sys.argv:
    signal.signal(signal.SIGTERM, lambda *_: server.shutdown())
server.serve_forever()
