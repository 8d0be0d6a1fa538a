"""An HTTP client for loopback that never retries, and tells a refusal, a reset and each kind of answer apart.

An ordinary client hides just what a run must see: it retries on a stale connection, and does not say when an answer
arrived. This one uses non-blocking sockets and h11, with two precautions for its times:

1. An answer is stamped with the time when its socket became readable, and is parsed later. Otherwise the last of a
   thousand answers would seem late.
2. Connections are opened one at a time, in order. When the backlog is full, the client dials again itself, because the
   kernel would wait a whole second on the wall, whatever the speed of the run.
"""

import errno
import select
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

import h11

from sim.errors import Unsupported
from sim.real.clock import POLL, Clock
from sim.trace.requests import ENDS, End
from sim.units import Micros

LOOPBACK = "127.0.0.1"
# gracelab's own app names the end of a failed request in this header, or for a stream in this trailer. The status
# cannot: a rejection and a cancellation are both a 503, and a stream's 200 went out before its end was known.
OUTCOME = "Gracelab-Outcome"
# Any other server is read by its status alone.
_END_OF_STATUS: dict[int, End] = {503: "rejected", 504: "cancelled"}
_REDIAL_AFTER = 2 * POLL
_READ_AT_A_STRETCH = 0.0005  # seconds, before the sockets are looked at again


class Reply(NamedTuple):
    end: End
    at: Micros
    status: int | None = None  # set even if the answer was cut off after its head


OnAnswer = Callable[[Reply], object]
FindHost = Callable[[], str | None]
Dialled = End | Literal["connected"] | None


class Client:
    """Connections to one port.

    `find_host` is asked before each new socket. If it returns None, the server under test is not listening, and the
    request counts as refused with nothing sent.
    """

    def __init__(self, clock: Clock, port: int, find_host: FindHost = lambda: LOOPBACK) -> None:
        self.clock, self.port, self.find_host = clock, port, find_host
        self.connections: set[Connection] = set()
        self.dialling: deque[tuple[Connection, OnAnswer, Callable[[Connection], object]]] = deque()
        self._epoll = select.epoll()
        self._readers: dict[int, Callable[[Micros], None]] = {}
        self._unread: deque[tuple[Callable[[Micros], None], Micros]] = deque()
        clock.loop.add_reader(self._epoll, self._stamp)

    def connect(self, on_connected: Callable[["Connection"], object], on_failed: OnAnswer) -> None:
        """Open a connection after those already asked for. While the backlog is full, only the first keeps dialling."""
        self.dialling.append((Connection(self), on_failed, on_connected))
        if len(self.dialling) == 1:
            self._dial()

    def _dial(self) -> None:
        while self.dialling:
            connection, on_failed, on_connected = self.dialling[0]
            result = connection.dial()
            if result is None:
                self.clock.loop.call_later(POLL / 2, self._dial)
                return
            self.dialling.popleft()
            if result == "connected":
                on_connected(connection)
            else:
                connection.close()
                on_failed(Reply(result, self.clock.now()))

    async def get(self, path: str, *, keep_alive: bool = False) -> tuple[Reply, "Connection | None"]:
        """Send one request on a new connection. Returns the answer, and the connection if it is still open."""
        answered = self.clock.loop.create_future()

        def finish(connection: Connection | None, answer: Reply) -> None:
            if not answered.done():
                answered.set_result((answer, connection if connection in self.connections else None))

        self.connect(
            lambda opened: opened.send(path, keep_alive, lambda answer: finish(opened, answer)),
            lambda answer: finish(None, answer),
        )
        result: tuple[Reply, Connection | None] = await answered
        return result

    def when_readable(self, fd: int, read: Callable[[Micros], None]) -> None:
        """Call `read` once, with the time at which there was something to read."""
        arm = self._epoll.modify if fd in self._readers else self._epoll.register
        arm(fd, select.EPOLLIN | select.EPOLLONESHOT)
        self._readers[fd] = read

    def forget(self, fd: int) -> None:
        if self._readers.pop(fd, None):
            self._epoll.unregister(fd)

    def _stamp(self) -> None:
        """Note the time for every socket that is readable.

        The slow reading follows in `_read_some`, a little at a time.
        """
        if not self._unread:
            self.clock.loop.call_soon(self._read_some)
        ready, now = self._epoll.poll(0), self.clock.now()
        self._unread.extend([(self._readers[fd], now) for fd, _ in ready])

    def _read_some(self) -> None:
        until = time.monotonic() + _READ_AT_A_STRETCH
        while self._unread and time.monotonic() < until:
            read, at = self._unread.popleft()
            read(at)
        if self._unread:
            self.clock.loop.call_soon(self._read_some)

    def close(self) -> None:
        self.dialling.clear()
        for connection in list(self.connections):
            connection.close()
        if not self._epoll.closed:
            self.clock.loop.remove_reader(self._epoll)
            self._epoll.close()


class Connection:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._socket: socket.socket | None = None
        self._dialled, self._host = 0.0, LOOPBACK
        self.local_address = ("", 0)  # once connected
        self._http = h11.Connection(h11.CLIENT)
        self._response: h11.Response | None = None
        self._on_answer: OnAnswer | None = None
        self.on_closed_while_idle: Callable[[Micros], object] = lambda _: None

    def dial(self) -> Dialled:
        """Start or continue connecting.

        Returns None while the SYN has no answer, and the caller must then call again.
        """
        if self._socket and (result := self._try(self._socket)):
            return result
        if self._socket and time.monotonic() < self._dialled + _REDIAL_AFTER:
            return None
        self.close()
        if (host := self._client.find_host()) is None:
            return "refused"
        self._host, self._dialled = host, time.monotonic()
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._socket = socket.socket(family, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        self._client.connections.add(self)
        return self._try(self._socket) or self._try(self._socket)  # on loopback the handshake is done by then

    def _try(self, sock: socket.socket) -> Dialled:
        code = sock.connect_ex((self._host, self._client.port))
        if code in (errno.EINPROGRESS, errno.EALREADY):
            return None
        if code in (0, errno.EISCONN):
            self.local_address = sock.getsockname()[:2]
            # With nobody on the port, a socket that happens to get the same number connects to itself.
            return "refused" if self.local_address[1] == self._client.port else "connected"
        if code in (errno.ECONNREFUSED, errno.ECONNRESET, errno.EPIPE):
            return "refused" if code == errno.ECONNREFUSED else "reset"
        raise Unsupported("error.real.no-connections", reason=errno.errorcode[code])

    def send(self, path: str, keep_alive: bool, on_answer: OnAnswer) -> None:
        """Send a request, even if the server has closed the connection. The kernel decides what becomes of it."""
        assert self._socket
        host = f"[{self._host}]" if ":" in self._host else self._host
        headers = [("Host", f"{host}:{self._client.port}"), *([] if keep_alive else [("Connection", "close")])]
        head = self._http.send(h11.Request(method="GET", target=path, headers=headers))
        self._http.send(h11.EndOfMessage())
        self._on_answer, self._response = on_answer, None
        with suppress(ConnectionError):
            self._socket.send(head, socket.MSG_NOSIGNAL)
        self._client.when_readable(self._socket.fileno(), self._receive)

    def _receive(self, at: Micros) -> None:
        if self._socket is None:
            return
        data: bytes | None  # b"" is a clean close, None a reset
        try:
            data = self._socket.recv(65_536)
        except BlockingIOError:  # the socket was stamped twice, and its data has been read already
            self._client.when_readable(self._socket.fileno(), self._receive)
            return
        except OSError:
            data = None
        if data:
            self._client.when_readable(self._socket.fileno(), self._receive)
        if self._on_answer is None:
            if not data:
                self.on_closed_while_idle(at)
        elif end := self._end_after(data):
            self._finish(self._on_answer, Reply(end, at, self._response.status_code if self._response else None))

    def _end_after(self, data: bytes | None) -> End | None:
        if data is None:
            return "reset"
        self._http.receive_data(data)
        try:
            while (event := self._http.next_event()) is not h11.NEED_DATA:
                if isinstance(event, h11.Response):
                    self._response = event
                elif isinstance(event, h11.EndOfMessage) and self._response:
                    return _end_of(self._response, event)
                elif not isinstance(event, h11.Data | h11.InformationalResponse):
                    return "reset"
        except h11.RemoteProtocolError:
            return "reset"
        return None

    def _finish(self, on_answer: OnAnswer, answer: Reply) -> None:
        self._on_answer = None
        if self._http.our_state is h11.DONE and self._http.their_state is h11.DONE:
            self._http.start_next_cycle()
        else:
            self.close()
        on_answer(answer)

    def close(self) -> None:
        if self._socket:
            self._client.forget(self._socket.fileno())
            self._socket.close()
            self._socket = None
            self._client.connections.discard(self)


def _end_of(response: h11.Response, last: h11.EndOfMessage) -> End:
    fields = dict([*response.headers, *last.headers])
    outcome, status = fields.get(OUTCOME.lower().encode()), response.status_code
    if named := next((end for end in ENDS if end.encode() == outcome), None):
        return named
    return "completed" if status < 400 else _END_OF_STATUS.get(status, "failed")
