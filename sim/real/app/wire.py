"""The app's side of one HTTP connection: it reads requests and writes answers."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

import h11

from sim.real.client import OUTCOME
from sim.real.clock import Clock, Timer
from sim.trace.requests import End
from sim.units import Micros

_STATUS: dict[End, int] = {"completed": 200, "failed": 500, "rejected": 503, "cancelled": 503}
_FIRST_REQUEST_WITHIN = 1  # second on the wall


@dataclass(eq=False)
class Task:
    """A request, as the app knows it."""

    peer: "Peer"
    name: str  # empty for a readiness probe
    work: Micros
    is_stream: bool
    place: float = 0  # in the line for a worker
    timer: Timer | None = None  # for the end of its work, once it has a worker


class Peer:
    def __init__(self, connection: socket.socket, clock: Clock, on_closed: Callable[["Peer"], None]) -> None:
        self._socket, self._loop, self._on_closed = connection, clock.loop, on_closed
        self._streaming = False
        self.keep_alive = self.busy = False
        self.closed = False
        # The client sends as soon as it has connected. Waiting for that keeps requests in the order of the backlog.
        connection.settimeout(_FIRST_REQUEST_WITHIN)

    def read(self) -> Task | None:
        """Read one request, or close the connection and return None. gracelab's requests always come in one piece."""
        http = h11.Connection(h11.SERVER)
        with suppress(OSError, h11.RemoteProtocolError):
            http.receive_data(self._socket.recv(65_536))
            if isinstance(request := http.next_event(), h11.Request):
                self._socket.setblocking(True)  # with a timeout, each send would poll first
                self.keep_alive, self.busy = (b"connection", b"close") not in request.headers, True
                match request.target.decode().split("/"):
                    case ["", route, work, name] if work.isdigit():
                        return Task(self, unquote(name), int(work), route == "stream")
                return Task(self, "", 0, is_stream=False)
        self.close()
        return None

    def watch(self, on_readable: Callable[["Peer"], None]) -> None:
        self._loop.add_reader(self._socket.fileno(), on_readable, self)

    def begin_stream(self) -> None:
        self._streaming = True
        self._send(_rendered(None, close=True, streaming=True))

    def answer(self, end: End, *, announce_close: bool) -> None:
        """End the current request.

        After `Connection: close` the app lets the client hang up, so that it does not have a thousand sockets to close
        at once.
        """
        if end == "reset":
            self.close()
            return
        self.keep_alive &= not announce_close
        self._send(_rendered(end, not self.keep_alive, self._streaming))
        self.busy = self._streaming = False

    def _send(self, data: bytes) -> None:
        with suppress(OSError):
            self._socket.send(data)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._loop.remove_reader(self._socket.fileno())
            self._socket.close()
            self._on_closed(self)


@cache
def _rendered(end: End | None, close: bool, streaming: bool) -> bytes:
    """The bytes of a whole answer, of a stream's head (when `end` is None), or of a stream's last chunk."""
    http = h11.Connection(h11.SERVER)
    http.receive_data(b"GET / HTTP/1.1\r\nHost: gracelab\r\n\r\n")
    http.next_event()
    headers = [("Connection", "close")] if close else []
    # A 200 needs no explaining. Leaving the header out spares the client from parsing it for most answers.
    outcome = [(OUTCOME, str(end))] if end and end != "completed" else []
    if not streaming:
        headers += [*outcome, ("Content-Length", "0")]
        return http.send(h11.Response(status_code=_STATUS[end or "completed"], headers=headers))
    head = http.send(h11.Response(status_code=200, headers=headers))
    return http.send(h11.EndOfMessage(headers=outcome)) if end else head
