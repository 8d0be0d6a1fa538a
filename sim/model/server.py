"""The app's HTTP side: the listener, its backlog, and the end of every request.

The obvious model has one SimPy process for each request, and spends nearly all its time in SimPy's queue. Here requests
have no timers at all. The server changes its state only a few times in a run, and between two changes the fate of a
request is known as it arrives: `workers` gives it a start and an end, as if nothing would ever cut it short.

Three rules keep that equal to the obvious model, which is in `tests/model` and is compared with this one:

1. Every change of state begins with `_catch_up`, which lets in all earlier arrivals under the old state.
2. A request's times are only a forecast until the clock has passed them. So "has it been accepted?" and "has it
   started?" are always asked of a point in time.
3. Whatever ends requests early ends with `_replan`, since those in the queue now get their workers sooner, and their
   connections come free at other times.
"""

from collections.abc import Callable, Iterable

from sim.model.pools import Pools
from sim.model.routing import Routing
from sim.model.workers import Workers, has_started, is_accepted
from sim.model.world import World
from sim.protocol.retry import is_retried
from sim.trace.events import EventId
from sim.trace.requests import End, Request
from sim.units import SECOND, Micros


class Server:
    def __init__(self, world: World, routing: Routing) -> None:
        self._scenario, self._clock, self._routing = world.scenario, world.clock, routing
        self._service = world.scenario.service
        self._workers = Workers(self._service.concurrency)
        self._pools = Pools(world.scenario, routing.cut_offs)
        self._admission = "open"
        self._closed_by: EventId | None = None
        self._broken_by: EventId | None = None  # the event that took the dependencies away
        self._unanswered: list[Request] = []  # connected to a listener that accepts no more
        self._requests = routing.in_flight()
        for request in self._requests:
            self._workers.serve(request)
        if self._pools:
            self._pools.set_busy(0, self._requests)

    @property
    def is_open(self) -> bool:
        return self._admission == "open"

    def is_deaf(self) -> bool:
        """Whether the listener is still open although the app no longer accepts from it."""
        return self._admission == "stop-accepting"

    def finish(self, last_arrival: Micros) -> list[Request]:
        """Let in the last arrivals, and hand all requests over.

        The server keeps none. The model's parts refer to each other, so whatever they hold stays in memory until the
        garbage collector runs.
        """
        self._let_in(last_arrival)
        requests, self._requests, self._unanswered = self._requests, [], []
        return requests

    def _let_in(self, before: Micros) -> None:
        """Take the arrivals up to `before`, and stop drawing a keep-alive class once none of its pools could carry it.

        Pools can run out only after every proxy has caught up. From then on they are checked at doubling intervals.
        """
        until, step = self._routing.last_cut_off, SECOND
        while self._pools and until < before:
            self._take_arrivals(until)
            still_sending = self._pools.classes_not_used_up(until)
            self._routing.end_keep_alive(except_for=still_sending)
            if not still_sending:
                break
            until, step = until + step, 2 * step
        self._take_arrivals(before)

    def _take_arrivals(self, before: Micros) -> None:
        arrivals = self._routing.arrivals(before)
        serve = self._workers.serve if self.is_open and self._broken_by is None else self._admit
        if self._pools:
            self._requests += self._pools.send(arrivals, serve, self._reset_on_stale_connection)
            return
        self._requests += arrivals
        for request in arrivals:
            serve(request)

    def _reset_on_stale_connection(self, request: Request) -> None:
        self._end(request, "reset", request.sent_at, self._pools.closed_by)

    def _admit(self, request: Request) -> None:
        """Decide about one arrival.

        A closed listener does not stop a request on an open connection; only a 503 does.
        """
        admission = self._admission
        if admission == "reject":
            self._end(request, "rejected", request.sent_at, self._closed_by)
        elif admission == "close" and not request.reused:
            self._end(request, "refused", request.sent_at, self._closed_by)
        elif admission == "stop-accepting" and not request.reused:
            self._unanswered.append(request)
        elif self._broken_by is not None:
            request.accepted_at = request.started_at = request.sent_at
            self._end(request, "failed", request.sent_at, self._broken_by)
        else:
            self._workers.serve(request)

    def _end(self, request: Request, end: End, at: Micros, cause: EventId | None) -> None:
        request.end, request.ended_at, request.cause = end, at, cause
        request.retried = is_retried(self._scenario, request)

    def _catch_up(self) -> list[Request]:
        """Bring everything up to now, and return the requests under way."""
        self._let_in(self._clock.now())
        return self._workers.unfinished(self._clock.completed_until())

    def _cut(self, requests: Iterable[Request], end: End, cause: EventId) -> None:
        """End these requests now, and erase the forecast times that they never reached."""
        now, done = self._clock.now(), self._clock.completed_until()
        for request in requests:
            if not has_started(request, done):
                request.started_at = None
                if not is_accepted(request, done):
                    request.accepted_at = None
            self._end(request, end, now, cause)

    def _replan(self, were_under_way: list[Request]) -> None:
        remaining = [request for request in were_under_way if request.cause is None and request.end]
        self._workers.replan(remaining, self._clock.now())
        if self._pools:
            self._pools.set_busy(self._clock.completed_until(), were_under_way)

    def _cut_where(self, chosen: Callable[[Request], bool], end: End, cause: EventId) -> None:
        under_way = self._catch_up()
        self._cut(filter(chosen, under_way), end, cause)
        self._replan(under_way)

    def busy_until(self) -> Micros | None:
        """When the requests now under way will be done, or None if there is none."""
        return max([request.ended_at for request in self._catch_up()], default=None)

    def holds_connections(self) -> bool:
        """Whether open connections hold up the drain. A server that never ends keep-alive waits for them in vain."""
        return self._service.keep_alive == "keep" and self._pools.any_open()

    def announce_close(self) -> None:
        self._catch_up()
        self._pools.announce_close(self._clock.completed_until())

    def close_idle_connections(self, cause: EventId) -> None:
        self._catch_up()
        self._pools.close_idle(self._clock.completed_until(), self._clock.now(), cause)

    def close_admission(self, cause: EventId) -> None:
        if not self.is_open:
            return
        under_way, now = self._catch_up(), self._clock.now()
        self._admission, self._closed_by = self._service.admission, cause
        if not self._service.concurrency:
            return  # nothing ever waited in the backlog
        backlog = [request for request in under_way if not is_accepted(request, now)]
        taken = self._service.backlog + 1 if self._service.serve_backlog else 0
        for request in backlog[:taken]:
            request.accepted_at = now
        self._turn_away(backlog[taken:], self._service.backlog + 1 - taken, cause)
        self._replan(under_way)

    def _turn_away(self, backlog: list[Request], room: int, cause: EventId) -> None:
        """Deal with the requests in the backlog that the app will not serve."""
        if self._admission == "close":
            self._close_listener(backlog, room, cause)
        elif self._admission == "reject":
            self._cut(backlog, "rejected", cause)
        else:
            for request in backlog:
                request.accepted_at = request.started_at = request.end = None
            self._unanswered += backlog

    def _close_listener(self, backlog: list[Request], room: int, cause: EventId) -> None:
        """Reset the connections that fitted into the backlog.

        The other clients were still dialling, and are refused.
        """
        self._cut(backlog[:room], "reset", cause)
        self._cut(backlog[room:], "refused", cause)

    def end_streams(self, cause: EventId) -> None:
        traffic, now = self._scenario.traffic, self._clock.now()
        self._cut_where(
            lambda request: traffic[request.traffic].connection == "stream" and is_accepted(request, now),
            "completed",
            cause,
        )

    def cancel(self, cause: EventId) -> None:
        now = self._clock.now()
        end: End = "reset" if self._service.at_deadline == "cut" else "cancelled"
        self._cut_where(lambda request: is_accepted(request, now), end, cause)

    def lose_dependencies(self, cause: EventId) -> None:
        """Fail every request under way, and all later ones. A request needs the dependencies until it ends.

        Requests that were waiting for a worker get one now, and fail too.
        """
        under_way, now = self._catch_up(), self._clock.now()
        for request in under_way:
            request.accepted_at = min(request.accepted_at or 0, now)
            request.started_at = min(request.started_at or 0, now)
            self._end(request, "failed", now, cause)
        self._replan(under_way)
        self._pools.set_busy(now, [])  # These answers are out, even if a SIGKILL ends the app in this same instant.
        if self._broken_by is None:
            self._broken_by = cause

    def die(self, cause: EventId) -> None:
        """The kernel closes every socket of a process that has ended."""
        under_way, done = self._catch_up(), self._clock.completed_until()
        backlog = [request for request in under_way if not is_accepted(request, done)]
        self._cut([request for request in under_way if is_accepted(request, done)], "reset", cause)
        self._close_listener(backlog + self._unanswered, self._service.backlog + 1, cause)
        self._replan(under_way)
        self._pools.close_idle(done, self._clock.now(), cause)
        if self._admission != "close":
            self._admission, self._closed_by = "close", cause
