"""What became of each request and connection on the server's side.

A request that was sent may not have been started. Only the kernel knows whether the server has read it or left it in a
queue, so each look asks the kernel about the requests that were still unread.
"""

from collections.abc import Iterator
from itertools import islice

from sim.analysis.probe.observations import ALLOWANCE
from sim.probe.deferred_events import DeferredEvent
from sim.probe.port import Port
from sim.real.client import Connection
from sim.real.clock import Clock
from sim.real.proxies import Proxies
from sim.trace.events import Kind
from sim.trace.requests import Request
from sim.units import Micros

_AT_A_LOOK = 100  # one look asks about no more requests, so that a long queue does not make the timers late


class Clients:
    def __init__(self, port: Port, proxies: Proxies, clock: Clock) -> None:
        self._port, self._proxies, self._clock = port, proxies, clock
        self._unread: dict[str, tuple[Request, Connection, Micros]] = {}  # with when each was last seen unread
        self._silent: list[Connection] = []
        self._last_answers: list[Micros] = []  # the times of answers that also closed a kept-alive connection
        self._idle_closed: list[Micros] = []
        self._open_at_signal: dict[str, int] = {}
        self._open_at_kill: dict[str, int] = {}
        proxies.on_asked, proxies.on_answered = self._asked, self._answered
        proxies.on_idle_closed = self._idle_closed.append

    def open_silent(self) -> None:
        """Open a connection that never sends anything, as a browser's preconnect does."""
        self._proxies.client.connect(self._silent.append, lambda _: None)

    def _asked(self, request: Request, connection: Connection) -> None:
        self._unread[request.name] = request, connection, self._clock.now()

    def look(self, *, signalled: bool, killed: bool) -> None:
        now = self._clock.now()
        for name, (request, connection, _) in list(islice(self._unread.items(), _AT_A_LOOK)):
            del self._unread[name]
            if self._has_read(connection):
                request.accepted_at = request.started_at = now
            else:
                self._unread[name] = request, connection, now
        if not killed:
            silent = sum(self._port.sockets.is_open(self._port.host, each.local_address) for each in self._silent)
            # To the server, a connection is idle until it has read the next request.
            unread = sum(request.reused for request, _, _ in self._unread.values()) if signalled else 0
            self._open_at_kill = {"idle": len(self._proxies.idle) + unread, "silent": silent}
        if not signalled:
            self._open_at_signal = self._open_at_kill

    def _has_read(self, connection: Connection) -> bool:
        return self._port.sockets.has_read(self._port.host, connection.local_address)

    def _answered(self, request: Request, connection: Connection | None) -> None:
        waiting = self._unread.pop(request.name, None)
        if waiting and self._proxies.statuses[request.name]:  # the server read and answered it between two looks
            request.accepted_at = waiting[2]
        if request.accepted_at is not None:
            request.accepted_at = request.started_at = min(max(request.accepted_at, request.sent_at), request.ended_at)
        if request.reused and request.end != "reset":
            if connection not in self._proxies.client.connections:
                self._last_answers.append(request.ended_at)
            elif not self._open_at_kill.get("idle"):
                # The connection is idle again, and the kill may come before the next look.
                self._open_at_kill = self._open_at_kill | {"idle": 1}

    def deferred_events(
        self, signalled_at: Micros, alive_until: Micros, killed_at: Micros | None
    ) -> Iterator[DeferredEvent]:
        if announced := [at for at in self._last_answers if at > signalled_at]:
            yield DeferredEvent(min(*announced, max(alive_until, signalled_at)), Kind.CLOSE_ANNOUNCED)
        if closed := [at for at in self._idle_closed if signalled_at < at < alive_until]:
            yield DeferredEvent(closed[0], Kind.IDLE_CONNECTIONS_CLOSED)
        for at, counts in ((signalled_at, self._open_at_signal), (killed_at, self._open_at_kill)):
            for kind, count in counts.items():
                if count and at is not None:
                    yield DeferredEvent(at, Kind.CONNECTIONS_OPEN, detail=kind, value=count)


def name_the_end(request: Request, signalled_at: Micros) -> None:
    """Decide whether an error answer rejected a new request or cancelled a running one.

    Servers use any status for any purpose, so the time of the answer decides.
    """
    if request.accepted_at is None:
        return
    was_running = request.accepted_at <= signalled_at or request.ended_at - request.accepted_at > ALLOWANCE
    unfinished = request.ended_at + ALLOWANCE < request.accepted_at + request.work
    if request.end == "rejected" and not was_running:
        request.accepted_at = request.started_at = None
    elif request.end == "rejected" or (request.end == "failed" and was_running and unfinished):
        request.end = "cancelled"
