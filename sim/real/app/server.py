"""The app's HTTP side: admission, the line for a worker, and the end of every request.

Workers take requests in order of arrival, but requests wait in two places. One on a new connection stays in the
kernel's backlog until a worker is free. One on an open connection is read at once, and waits in `_waiting`. To keep a
single order, each request has a `place`. The nth connection to be accepted has place n, and a request on an open
connection gets a place half a step behind the last connection that was in the backlog when it came.
"""

import socket
from bisect import insort
from collections.abc import Callable
from functools import partial
from operator import attrgetter

from sim.real.app.listener import Listener
from sim.real.app.wire import Peer, Task
from sim.real.app.world import World
from sim.real.journal import Answered, RequestTimes
from sim.trace.events import EventId
from sim.trace.requests import End
from sim.units import Micros


class Server:
    def __init__(self, world: World, is_ready: Callable[[], bool], on_less_work: Callable[[], None]) -> None:
        self._clock, self._note, self._service = world.clock, world.journal.write, world.scenario.service
        self._is_ready, self._on_less_work = is_ready, on_less_work
        self._listener = Listener(world.loop, world.setup.port, self._service.backlog, self._fill)
        self._probes = Listener(world.loop, world.setup.ready_port, 128, partial(self._accept, probe=True))
        self._peers: set[Peer] = set()
        self._running: dict[Task, None] = {}
        self._waiting: list[Task] = []  # accepted, with no worker yet
        self._closed_by: EventId | None = None
        self._rejecting = self._announcing = self._closing_idle = False
        self._broken = False  # the dependencies are gone
        self._broken_by: EventId | None = None

    @property
    def running(self) -> int:
        return len(self._running)

    @property
    def busy(self) -> bool:
        """Whether the drain must wait. A server that never ends keep-alive also waits for its open connections."""
        held = self._service.keep_alive == "keep" and any(peer.keep_alive for peer in self._peers)
        return bool(self._running or self._waiting or held)

    def _fill(self, free_since: Micros | None = None) -> None:
        """Give each free worker the next request. A new connection waits in the backlog until its turn."""
        since = self._clock.now() if free_since is None else free_since
        while self._has_free_worker():
            is_next = self._waiting and self._waiting[0].place <= self._listener.accepted + 0.5
            if not is_next and self._accept():
                continue
            if not self._waiting:
                break
            self._start(self._waiting.pop(0), since)
        self._listener.watch(self._has_free_worker() or self._rejecting)
        while self._rejecting and self._accept():
            pass

    def _has_free_worker(self) -> bool:
        return not 0 < self._service.concurrency <= len(self._running)

    def _accept(self, *, probe: bool = False) -> bool:
        connection = (self._probes if probe else self._listener).accept()
        if connection:
            self._welcome(connection, self._listener.accepted)
        return connection is not None

    def _welcome(self, connection: socket.socket, place: int) -> None:
        self._peers.add(peer := Peer(connection, self._clock, self._forget))
        peer.watch(self._readable)
        self._admit(peer.read(), place)

    def _readable(self, peer: Peer) -> None:
        if task := peer.read():
            self._admit(task, self._listener.accepted + self._listener.queued() + 0.5)
            self._fill()

    def _forget(self, peer: Peer) -> None:
        self._peers.remove(peer)
        if peer.keep_alive:
            self._on_less_work()

    def _admit(self, task: Task | None, place: float) -> None:
        """Decide about one request. A closed listener does not stop one on an open connection; only a 503 does."""
        if task is None:
            return
        if not task.name:
            passes = self._is_ready() and not self._rejecting
            task.peer.answer("completed" if passes else "rejected", announce_close=False)
        elif self._rejecting:
            self._answer([task], "rejected", self._closed_by)
        elif self._broken:
            self._note(RequestTimes(task.name, self._clock.now(), self._clock.now()))
            self._answer([task], "failed", self._broken_by)
        else:
            self._note(RequestTimes(task.name, accepted_at=self._clock.now()))
            task.place = place
            insort(self._waiting, task, key=attrgetter("place"))

    def _start(self, task: Task, since: Micros) -> None:
        """Work counts from when the worker was due to be free, so that lateness does not add up along the line."""
        self._running[task] = None
        self._note(RequestTimes(task.name, started_at=self._clock.now()))
        task.timer = self._clock.call_at(since + task.work, partial(self._finish, task, since + task.work))
        if task.is_stream:
            task.peer.begin_stream()

    def _finish(self, task: Task, due: Micros) -> None:
        del self._running[task]
        self._answer([task], "completed", None)
        if self._service.concurrency:
            self._fill(due)
        if not self._running:
            self._on_less_work()

    def _answer(self, tasks: list[Task], end: End, cause: EventId | None) -> None:
        """Send all the answers before any bookkeeping. There may be thousands, and the last should not be late."""
        for task in tasks:
            task.peer.answer(end, announce_close=self._announcing)
        if tasks and cause is not None:
            self._note(Answered([task.name for task in tasks], cause))
        for task in tasks:
            if self._closing_idle and task.peer.keep_alive:
                task.peer.close()

    def _cut(self, chosen: Callable[[Task], bool], end: End, cause: EventId | None) -> None:
        tasks = list(filter(chosen, [*self._running, *self._waiting]))
        self._answer(tasks, end, cause)
        for task in tasks:
            if task.timer:
                task.timer.cancel()
                del self._running[task]
        self._waiting = [task for task in self._waiting if not chosen(task)]
        self._fill()
        self._on_less_work()

    def announce_close(self) -> None:
        self._announcing = True

    def close_idle_connections(self, _: EventId) -> None:
        self._closing_idle = True
        for peer in [peer for peer in self._peers if peer.keep_alive and not peer.busy]:
            peer.close()

    def close_admission(self, cause: EventId) -> None:
        if self._closed_by is not None:
            return
        self._closed_by, admission = cause, self._service.admission
        first, backlog = self._listener.accepted + 1, []
        # With no limit on workers, whatever is in the backlog has only just come.
        if self._service.serve_backlog or not self._service.concurrency:
            backlog = self._listener.take_backlog(closing=admission == "close")
        for listener in (self._listener, self._probes):
            if admission == "close":
                listener.close()
            elif admission == "stop-accepting":
                listener.stop_accepting()
        for place, connection in enumerate(backlog, first):
            self._welcome(connection, place)
        self._rejecting = admission == "reject"
        self._fill()

    def end_streams(self, cause: EventId) -> None:
        self._cut(attrgetter("is_stream"), "completed", cause)

    def cancel(self, cause: EventId) -> None:
        self._cut(lambda _: True, "reset" if self._service.at_deadline == "cut" else "cancelled", cause)

    def lose_dependencies(self, cause: EventId | None) -> None:
        """Fail every accepted request, and all later ones. A request needs the dependencies until it ends.

        Requests that were waiting for a worker get one now, and fail too.
        """
        if not self._broken:
            self._broken, self._broken_by = True, cause
        for task in self._waiting:
            self._note(RequestTimes(task.name, started_at=self._clock.now()))
        self._cut(lambda _: True, "failed", cause)
