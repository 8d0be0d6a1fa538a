"""Requests that two runs treat differently only because real clocks are not exact.

A request is too close to call if it arrived, got a worker or was due to finish within the slack of a boundary.
It can then hold a connection, a worker or the drain in one run only. What that displaces follows from it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from sim.trace.events import APP, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import NEVER, Micros

# late: the same end, at another time. close and follows are the two ways of being too close to call.
Status = Literal["same", "differs", "late", "close", "follows"]
EXCUSED: tuple[Status, ...] = ("close", "follows")

_CUTS = (Kind.DEADLINE_REACHED, Kind.DEPENDENCIES_CLOSED, Kind.STREAMS_ENDED, Kind.CONTAINER_EXITED)
_GATES = (Kind.ADMISSION_CLOSED, Kind.DRAINED)
_POOL_CHANGES = (Kind.CLOSE_ANNOUNCED, Kind.IDLE_CONNECTIONS_CLOSED)


class Pair(Struct, gc=False):
    """One request of the plan in both runs. It is None in a run that sent it to another pod, or ended before it."""

    request: Request  # from whichever run has it
    a: Request | None
    b: Request | None
    status: Status

    @property
    def sides(self) -> list[Request]:
        return [side for side in (self.a, self.b) if side]

    def splits_on(self, field: str) -> bool:
        """Whether this step of a request's life, such as `started_at`, happened in just one of the runs."""
        return (getattr(self.a, field, None) is None) != (getattr(self.b, field, None) is None)


class Boundaries:
    """The times in one run at which a little earlier or later changes what becomes of a request."""

    def __init__(self, trace: Trace, slack: Micros) -> None:
        self._trace, self._slack = trace, slack
        self._cuts = sorted(self._times(_CUTS) + [event.at for event in trace.all(Kind.PROCESS_EXITED, APP)])
        self._gates = sorted(self._cuts + self._times(_GATES))
        self._pool_changes = self._times(_POOL_CHANGES)
        self._last_arrival = self._times([Kind.PROXY_CAUGHT_UP, Kind.CONTAINER_EXITED])[-1:]

    def _times(self, kinds: Iterable[Kind]) -> list[Micros]:
        return sorted(event.at for kind in kinds for event in self._trace.all(kind))

    def near(self, time: Micros, times: list[Micros]) -> bool:
        index = bisect_left(times, time - self._slack)
        return index < len(times) and times[index] <= time + self._slack

    def arrived_close(self, request: Request) -> bool:
        if not request.sent_at:
            return False  # it was admitted before the clock started
        caught_up = [event.at for event in self._trace.all(Kind.PROXY_CAUGHT_UP, f"proxy-{request.proxy}")]
        return any(self.near(request.sent_at, times) for times in (self._gates, caught_up, self._last_arrival))

    def started_close(self, request: Request) -> bool:
        start = request.started_at
        waited = start is not None and start > request.sent_at and self._trace.scenario.service.concurrency > 0
        return waited and self.near(start or 0, self._gates)

    def finished_close(self, request: Request) -> bool:
        """One that was cut ends on the boundary by definition, so what counts is when it was due."""
        due = (request.sent_at if request.started_at is None else request.started_at) + request.work
        finished = request.end == "completed" and request.ended_at >= due
        return self.near(request.ended_at if finished else due, self._cuts)

    def answered_at_a_pool_change(self, request: Request) -> bool:
        return self.near(request.ended_at, self._pool_changes)

    def pool_times(self, requests: Iterable[Request]) -> list[Micros]:
        """When a connection of their pool came free or was closed, and when the proxy would notice a close."""
        times = (
            self._pool_changes
            + self._cuts
            + [request.ended_at for request in requests if request.accepted_at is not None]
        )
        return sorted(times + [time + self._trace.scenario.routing.notices_close for time in times])


class CloseCalls:
    """Changes the status of the pairs that are too close to call. Pairs are in order of sending."""

    def __init__(self, a: Trace, b: Trace, pairs: list[Pair], slack: Micros) -> None:
        self._traces, self._pairs, self._slack = (a, b), pairs, slack
        self._boundaries = Boundaries(a, slack), Boundaries(b, slack)

    def excuse(self, tolerance: Micros) -> bool:
        """Returns whether a close call kept the drain going in one run, so that all after it comes later there."""
        for pair in self._pairs:
            # Whether a request was accepted decides which check it counts against, even if its end is the same.
            if (pair.status != "same" or pair.splits_on("accepted_at")) and self._is_close(pair):
                pair.status = "close"
        for pool in self._pools():
            self._follow_pool(pool)
        if self._traces[0].scenario.service.concurrency:
            self._follow_queue()
        return self._follow_drain(tolerance)

    def _is_close(self, pair: Pair) -> bool:
        completed = sum(side.end == "completed" for side in pair.sides)
        if completed == 2:
            return False  # no boundary touched it
        for side, boundaries in zip((pair.a, pair.b), self._boundaries, strict=True):
            if boundaries.arrived_close(side or pair.request):
                return True
            in_both = side and pair.a and pair.b
            if side and in_both and (boundaries.started_close(side) or (completed and boundaries.finished_close(side))):
                return True
        return False

    def _pools(self) -> Iterable[list[Pair]]:
        traffic = self._traces[0].scenario.traffic
        pooled = {name for name, each in traffic.items() if each.connection == "keep-alive"}
        pools: defaultdict[tuple[str, int], list[Pair]] = defaultdict(list)
        for pair in self._pairs if pooled else ():
            if pair.request.traffic in pooled:
                pools[pair.request.traffic, pair.request.proxy].append(pair)
        return pools.values()

    def _follow_pool(self, pool: list[Pair]) -> None:
        """Once a close call has left a pool with other connections, later requests find or miss one by its doing."""
        rerouted = [pair for pair in pool if not (pair.a and pair.b) or pair.a.reused != pair.b.reused]
        if not rerouted:
            return
        first = rerouted[0]
        if self._met_a_connection(first, pool):
            if first.status != "same":
                first.status = "close"
        elif not any(time < first.request.sent_at for time in self._close_answers(pool)):
            return
        _follow(rerouted)

    def _met_a_connection(self, pair: Pair, pool: list[Pair]) -> bool:
        others = [other for other in pool if other is not pair]
        runs = ([other.a for other in others if other.a], [other.b for other in others if other.b])
        return pair.status == "close" or any(
            boundaries.near(pair.request.sent_at, boundaries.pool_times(requests))
            for boundaries, requests in zip(self._boundaries, runs, strict=True)
        )

    def _close_answers(self, pool: list[Pair]) -> Iterator[Micros]:
        """Answers that may have left their connection open in one run, and closed it in the other."""
        for pair in pool:
            for side, boundaries in zip((pair.a, pair.b), self._boundaries, strict=True):
                if side and (pair.status == "close" or boundaries.answered_at_a_pool_change(side)):
                    yield side.ended_at

    def _follow_queue(self) -> None:
        """A close call that got a worker in one run only, or got it out of turn, moves everyone who waits behind."""
        pairs = self._pairs
        for place, (pair, after) in enumerate(zip_longest(pairs, pairs[1:])):
            if (pair.status in EXCUSED and pair.splits_on("started_at")) or (after and self._overtook(pair, after)):
                _follow(each for each in pairs[place:] if any(map(self._waited, each.sides)))
                return

    def _overtook(self, pair: Pair, after: Pair) -> bool:
        """Two that came almost together got their workers in one order here, and in the other there."""
        if not (pair.a and pair.b and after.a and after.b and 0 < pair.a.sent_at >= after.a.sent_at - self._slack):
            return False
        leads = _start(after.a) - _start(pair.a), _start(after.b) - _start(pair.b)
        return min(leads) < 0 < max(leads) and any(map(self._waited, pair.sides + after.sides))

    def _waited(self, request: Request) -> bool:
        return (request.ended_at if request.started_at is None else request.started_at) > request.sent_at + self._slack

    def _follow_drain(self, tolerance: Micros) -> bool:
        """If only close calls kept one drain going, those who came in the extra time met another service."""
        a, b = (trace.time_of(Kind.DRAINED) for trace in self._traces)
        if a is None or b is None or abs(a - b) <= self._slack:
            return False
        early, late = min(a, b), self._traces[b > a]
        longer = [(pair, side) for pair in self._pairs if (side := pair.b if b > a else pair.a)]
        held = [(pair, side) for pair, side in longer if side.accepted_at is not None and side.ended_at > early]
        excused = [side for pair, side in held if pair.status in EXCUSED]
        others = [side.ended_at for pair, side in held if pair.status not in EXCUSED and side.sent_at <= early]
        if not excused or max(others, default=0) > early + tolerance:
            return False
        if max(side.ended_at for _, side in held) < max(a, b) - tolerance:
            return False  # something else held it longer still
        exited = late.time_of(Kind.PROCESS_EXITED, APP) or NEVER
        _follow(
            pair
            for pair in self._pairs
            if pair.request.sent_at <= exited and (pair.request.sent_at > early or _never_accepted(pair))
        )
        return True


def _start(request: Request) -> Micros:
    return NEVER if request.started_at is None else request.started_at


def _never_accepted(pair: Pair) -> bool:
    """It sat in the backlog until the exit, whenever that came."""
    return pair.status == "late" and all(side.accepted_at is None for side in pair.sides)


def _follow(pairs: Iterable[Pair]) -> None:
    for pair in pairs:
        if pair.status in ("differs", "late"):
            pair.status = "follows"
