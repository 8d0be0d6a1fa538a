"""A listening socket and the kernel's backlog behind it."""

import asyncio
import socket
import struct
from collections.abc import Callable

from sim.real.client import LOOPBACK

_QUEUED = struct.Struct("24xI")  # on a listener, TCP_INFO's tcpi_unacked counts the connections that wait


class Listener:
    def __init__(
        self, loop: asyncio.AbstractEventLoop, port: int, backlog: int, on_waiting: Callable[[], object]
    ) -> None:
        self._loop, self._on_waiting = loop, on_waiting
        self._socket = socket.create_server((LOOPBACK, port), backlog=backlog)
        self._socket.setblocking(False)
        self._watched = False
        self.accepting = True
        self.accepted = 0
        self.watch(True)

    def watch(self, wanted: bool) -> None:
        wanted &= self.accepting
        if wanted and not self._watched:
            self._loop.add_reader(self._socket, self._on_waiting)
        elif self._watched and not wanted:
            self._loop.remove_reader(self._socket)
        self._watched = wanted

    def queued(self) -> int:
        if not self.accepting:
            return 0
        return int(_QUEUED.unpack(self._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _QUEUED.size))[0])

    def accept(self) -> socket.socket | None:
        try:
            connection = self._socket.accept()[0] if self.accepting else None
        except BlockingIOError:
            return None
        self.accepted += connection is not None
        return connection

    def take_backlog(self, *, closing: bool) -> list[socket.socket]:
        """Accept the connections that are waiting now.

        With `closing`, shrink the backlog first, to keep new ones out.
        """
        waiting = self.queued()
        if closing:
            self._socket.listen(0)
        return [connection for _ in range(waiting) if (connection := self.accept())]

    def stop_accepting(self) -> None:
        self.accepting = False
        self.watch(False)

    def close(self) -> None:
        self.stop_accepting()
        self._socket.close()
