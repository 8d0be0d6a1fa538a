"""One fresh process of the server, from its start until it is ready."""

import asyncio
import os
import subprocess
import threading
from contextlib import ExitStack, closing
from typing import Self

from sim.errors import InputError
from sim.message import Message
from sim.probe.port import Port, require_free
from sim.probe.server import Server, filled
from sim.probe.sockets import Sockets
from sim.reading.names import printable
from sim.real.client import Client
from sim.real.clock import Clock
from sim.real.namespace import Container
from sim.trace.requests import End
from sim.units import SECOND, show_time

KEPT_BYTES, SHOWN_LINES = 4000, 15
_ASK_AGAIN = 0.01  # seconds
_NO_SUCH_PATH = range(400, 500)


class Tail:
    """The end of the server's output. A thread keeps reading the pipe, so that the server never blocks on it."""

    def __init__(self, pipe: int) -> None:
        self._kept = b""
        self._reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    def _read(self, pipe: int) -> None:
        with os.fdopen(pipe, "rb", buffering=0) as output:
            while written := output.read(65_536):
                self._kept = (self._kept + written)[-KEPT_BYTES:]

    def lines(self) -> list[str]:
        self._reader.join(0.2)  # a server that has just exited may have last words in the pipe
        return [printable(line) for line in self._kept.decode(errors="replace").rstrip().splitlines()[-SHOWN_LINES:]]


class Process:
    """Leaving the `with` block kills the server and all that it started."""

    def __init__(self, server: Server, *, pid1: bool) -> None:
        self.server, self.ready_path = server, filled(server.ready or "/")
        self.knows_readiness = True
        self._last_seen = Message("error.probe.not-listening", port=server.port)
        with ExitStack() as opened:
            sockets = opened.enter_context(closing(Sockets(server.port)))
            require_free(sockets)
            reading, writing = os.pipe()
            self._tail = Tail(reading)
            with os.fdopen(writing, "wb") as output:
                container = Container(server.command, pid1=pid1, stdout=output, stderr=subprocess.STDOUT)
            self.container = opened.enter_context(container)
            self.port = Port(sockets, container)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def client(self, clock: Clock) -> Client:
        return Client(clock, self.server.port, self.port.find_host)

    async def until_ready(self, clock: Clock) -> None:
        """Wait for a successful answer. An open port is not enough, since it may be only the kernel's backlog."""
        try:
            with closing(self.client(clock)) as client:
                async with asyncio.timeout(self.server.wait / SECOND):
                    while not await self._is_ready(client):
                        self.require_running()
                        await asyncio.sleep(_ASK_AGAIN)
        except TimeoutError:
            wait = show_time(self.server.wait)
            problem = Message("error.probe.never-ready", wait=wait, seen=self._last_seen)
            raise self.failure(problem) from None

    async def _is_ready(self, client: Client) -> bool:
        if self.port.find_host() is None:
            for each in self.port.listeners():
                self._last_seen = Message("error.probe.not-on-loopback", address=str(each.address))
            return False
        path = self.ready_path
        if "status" not in self._last_seen.values:
            self._last_seen = Message("error.probe.not-http", path=path)
        answer, _ = await client.get(path)
        if answer.status:
            self._last_seen = Message("error.probe.not-ready-status", path=path, status=answer.status)
        if self.server.ready is None and answer.status in _NO_SUCH_PATH:
            self.ready_path, self.knows_readiness = filled(self.server.path), False
        return answer.end == "completed"

    def require_running(self) -> None:
        if self.container.wait(0):
            raise self.exited_early()

    def exited_early(self) -> InputError:
        code, _ = self.container.wait() or (None, "")
        if code == 0:
            return self.failure(Message("error.probe.went-to-background"))
        return self.failure(Message("error.probe.exited-early", code=code))

    def failed_unprovoked(self, end: End | None, status: int | None) -> InputError:
        if status and end != "reset":
            got = Message("error.probe.got-status", status=status)
        else:
            got = Message("error.probe.got-refused" if end == "refused" else "error.probe.got-reset")
        path = self.server.path
        return self.failure(Message("error.probe.control-failed", path=path, got=got))

    def failure(self, problem: Message) -> InputError:
        if lines := self._tail.lines():
            return InputError(
                "error.probe.failed-with-output", problem=problem, output="\n".join(f"  | {line}" for line in lines)
            )
        return InputError("error.probe.failed-silently", problem=problem)
