"""Small HTTP servers. Each fails in one of the ways that a stopping pod does, or is healthy."""

import http.client
import select
import socket
import struct
import time
from contextlib import suppress

from tests.recorder.sandbox import in_background

FAILURES = [
    "refused",  # nothing listens
    "backlog-reset",  # the listener closes while the connection waits to be accepted
    "reset",  # the request is read, and the connection is reset
    "closed",  # the request is read, and the connection is closed in the ordinary way
    "503",
    "half-answer",  # the connection is reset after a part of the body
    "stale-keep-alive",  # a connection's first request is answered, and its second is reset
]
# Time for the proxy to send its request, or to pass on half an answer, before the connection fails.
PAUSE = 0.2


class Backend:
    def __init__(self, port, behaviour):
        self.port, self.behaviour = port, behaviour
        self.requests_seen = 0
        if behaviour != "refused":
            self._listener = socket.create_server(("127.0.0.1", port))
            in_background(self._close_unaccepted if behaviour == "backlog-reset" else self._accept_forever)

    def _close_unaccepted(self):
        select.select([self._listener], [], [])
        time.sleep(PAUSE)
        self._listener.close()

    def _accept_forever(self):
        while True:
            connection, _ = self._listener.accept()
            in_background(self._serve, connection)

    def _serve(self, connection):
        # HAProxy ends the connections that it no longer needs with a reset.
        with suppress(ConnectionResetError), connection, connection.makefile("rb") as incoming:
            reused = False
            while _read_request(incoming):
                self.requests_seen += 1
                if self.behaviour == "healthy" or (self.behaviour == "stale-keep-alive" and not reused):
                    _answer(connection, "200 OK")
                elif self.behaviour == "503":
                    _answer(connection, "503 Service Unavailable")
                else:
                    self._break_off(connection)
                    return
                reused = True

    def _break_off(self, connection):
        if self.behaviour == "half-answer":
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")
            time.sleep(PAUSE)
        if self.behaviour != "closed":
            # Lingering for 0 seconds makes the close send RST in place of FIN.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def _read_request(incoming):
    """False once the proxy has closed the connection. The body is read too, or every close would be a reset."""
    if not incoming.readline():
        return False
    headers = http.client.parse_headers(incoming)
    incoming.read(int(headers.get("Content-Length", 0)))
    return True


def _answer(connection, status):
    connection.sendall(f"HTTP/1.1 {status}\r\nContent-Length: 4\r\n\r\nbody".encode())
