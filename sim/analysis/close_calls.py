"""Requests that two runs treat differently only because real clocks are not exact.

A request is too close to call if it arrived, got a worker or was due to finish within the slack of a boundary.
It can then hold a connection, a worker or the drain in one run only. What that displaces follows from it.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from sim.analysis.boundaries import Boundaries, PoolHistory
from sim.trace.events import APP, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import NEVER, Micros

# late: the same end, at another time. close and follows are the two ways of being too close to call.
Status = Literal["same", "differs", "late", "close", "follows"]
EXCUSED: tuple[Status, ...] = ("close", "follows")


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
        if completed == 2 and all(side.cause is None for side in pair.sides):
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
        a, b = (
            PoolHistory(trace, first.request.traffic, [side for side in sides if side], self._slack)
            for trace, sides in zip(self._traces, ([p.a for p in pool], [p.b for p in pool]), strict=True)
        )
        at = first.request.sent_at
        if a.is_on_the_edge(at) and b.is_on_the_edge(at):
            first.status = "same" if first.status == "same" else "close"
        elif not any(
            pair.status == "close" or (pair.a and pair.b and a.may_have_kept(pair.a) and b.may_have_kept(pair.b))
            for pair in pool
            if pair.request.sent_at <= at
        ):
            return
        # The run that gave it no connection must really have had none.
        _follow(p for p in rerouted if (b if p.a and p.a.reused else a).may_be_empty(p.request.sent_at))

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
