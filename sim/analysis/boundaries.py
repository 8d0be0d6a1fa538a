"""The times in one run at which a little earlier or later changes what becomes of a request."""

from bisect import bisect_left
from collections.abc import Iterable

from sim.trace.events import APP, POD, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import NEVER, Micros

_CUTS = (Kind.DEADLINE_REACHED, Kind.DEPENDENCIES_CLOSED, Kind.STREAMS_ENDED, Kind.CONTAINER_EXITED)
_GATES = (Kind.ADMISSION_CLOSED, Kind.DRAINED)


def _near(time: Micros, times: list[Micros], slack: Micros) -> bool:
    index = bisect_left(times, time - slack)
    return index < len(times) and times[index] <= time + slack


class Boundaries:
    def __init__(self, trace: Trace, slack: Micros) -> None:
        self._trace, self._slack = trace, slack
        self._cuts = sorted(self._times(_CUTS) + [event.at for event in trace.all(Kind.PROCESS_EXITED, APP)])
        self._gates = sorted(self._cuts + self._times(_GATES))
        self._last_arrival = self._times([Kind.PROXY_CAUGHT_UP, Kind.CONTAINER_EXITED])[-1:]

    def _times(self, kinds: Iterable[Kind]) -> list[Micros]:
        return sorted(event.at for kind in kinds for event in self._trace.all(kind))

    def _near(self, time: Micros, times: list[Micros]) -> bool:
        return _near(time, times, self._slack)

    def arrived_close(self, request: Request) -> bool:
        if not request.sent_at:
            return False  # it was admitted before the clock started
        caught_up = [event.at for event in self._trace.all(Kind.PROXY_CAUGHT_UP, f"proxy-{request.proxy}")]
        return any(self._near(request.sent_at, times) for times in (self._gates, caught_up, self._last_arrival))

    def started_close(self, request: Request) -> bool:
        start = request.started_at
        waited = start is not None and start > request.sent_at and self._trace.scenario.service.concurrency > 0
        return waited and self._near(start or 0, self._gates)

    def finished_close(self, request: Request) -> bool:
        """One that was cut ends on the boundary by definition, so what counts is when it was due."""
        due = (request.sent_at if request.started_at is None else request.started_at) + request.work
        finished = request.end == "completed" and request.ended_at >= due
        return self._near(request.ended_at if finished else due, self._cuts)


class PoolHistory:
    """The keep-alive connections of one proxy and one class, rebuilt from the requests that used them."""

    def __init__(self, trace: Trace, traffic: str, requests: list[Request], slack: Micros) -> None:
        self._slack, self._notices = slack, trace.scenario.routing.notices_close
        self._at_first = trace.scenario.traffic[traffic].idle_connections if traffic in trace.scenario.traffic else 0
        closes = trace.all(Kind.IDLE_CONNECTIONS_CLOSED) + trace.all(Kind.CONTAINER_EXITED, POD)
        self._closed = min((event.at for event in closes), default=NEVER)
        self._kept_until = min([self._closed, *(event.at for event in trace.all(Kind.CLOSE_ANNOUNCED))])
        self._answers = sorted(request.ended_at for request in requests if request.accepted_at is not None)
        self._taken = sorted(request.sent_at for request in requests if request.reused and request.sent_at)

    def _idle(self, time: Micros, luck: Micros) -> int:
        """If every answer had come `luck` sooner, and every other request as much later."""
        freed = bisect_left(self._answers, min(time + luck, self._kept_until))
        return self._at_first + freed - bisect_left(self._taken, time - luck)

    def may_be_empty(self, time: Micros) -> bool:
        return time >= self._closed - self._slack or self._idle(time, -self._slack) <= 0

    def is_on_the_edge(self, time: Micros) -> bool:
        """Whether a little earlier or later decided if a request found an open connection."""
        if time < self._closed - self._slack:
            return self._idle(time, -self._slack) <= 0 < self._idle(time, self._slack)
        closes = [self._closed, *(answer for answer in self._answers if answer > self._closed)]
        return _near(time, closes, self._slack) or _near(time - self._notices, closes, self._slack)

    def may_have_kept(self, request: Request) -> bool:
        """Whether a little earlier or later decided if its answer left the connection open."""
        return abs(request.ended_at - self._kept_until) <= self._slack
