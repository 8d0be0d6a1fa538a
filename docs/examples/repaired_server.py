"""The same server with a whole shutdown, sized for 3 s of grace. Usage: python repaired_server.py PORT"""

import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEEP_SERVING, DRAIN_DEADLINE = 0.6, 1.5  # seconds from the signal; in 30 s of grace, think of 6 and 25
leaving, out_of_time = threading.Event(), threading.Event()
running, changed = set(), threading.Condition()  # requests, not connections: an idle one must not hold the drain


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        with changed:
            running.add(self)
        try:
            self.send_response(self.work())
            self.send_header("Content-Length", "0")
            if leaving.is_set():
                self.send_header("Connection", "close")  # retires each keep-alive connection
            self.end_headers()
        finally:
            with changed:
                running.remove(self)
                changed.notify()

    def work(self):
        if self.path.startswith("/work?ms="):
            cancelled = out_of_time.wait(int(self.path.removeprefix("/work?ms=")) / 1000)
            return 503 if cancelled else 200
        return 503 if leaving.is_set() else 200  # readiness


def drain(seconds):
    with changed:
        changed.wait_for(lambda: not running, seconds)


# Blocked before any thread starts, so the signal waits for sigwait, and a second one does nothing.
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
threading.Thread(target=server.serve_forever, args=[0.01]).start()
signal.sigwait({signal.SIGTERM})

leaving.set()
time.sleep(KEEP_SERVING)  # routing learns late
server.shutdown()
server.server_close()  # close the listener, or connections would pile up in its backlog
drain(DRAIN_DEADLINE - KEEP_SERVING)
out_of_time.set()  # what is left gets a defined answer
drain(0.5)
