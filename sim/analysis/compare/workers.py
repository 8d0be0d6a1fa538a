"""Knock-on in the line for a worker.

Workers take requests in order of arrival. So if a request waits longer in one run, then for all of that extra wait
some request ahead of it holds a worker there which it does not hold in the other run. The extra wait is knock-on if
those holders are close calls, or were themselves displaced by one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from sim.analysis.compare.pairs import Pair, Status
from sim.trace.requests import Request
from sim.units import NEVER, Micros


class Intervals:
    """Stretches of time. Those that overlap are joined."""

    def __init__(self) -> None:
        self._starts: list[Micros] = []
        self._ends: list[Micros] = []

    def add(self, start: Micros, end: Micros) -> None:
        first, last = bisect_left(self._ends, start), bisect_right(self._starts, end)
        self._starts[first:last] = [min([start, *self._starts[first:last]])]
        self._ends[first:last] = [max([end, *self._ends[first:last]])]

    def cover(self, start: Micros, end: Micros) -> bool:
        index = bisect_right(self._starts, start) - 1
        return index >= 0 and self._ends[index] >= end


class Workers:
    def __init__(self, pairs: list[Pair], slack: Micros, tolerance: Micros) -> None:
        self._pairs, self._slack, self._tolerance = pairs, slack, tolerance
        # For each run, these are the times when a displaced request held a worker there and none in the other run.
        self._held = Intervals(), Intervals()

    def count_in(self, pair: Pair) -> None:
        """Note the time for which a displaced request held a worker in one run only."""
        for held, here, there in zip(self._held, pair.sides, reversed(pair.sides), strict=True):
            if here is None or here.started_at is None:
                continue
            before = here.started_at, min(here.ended_at, _start(there))
            after = max(here.started_at, there.ended_at if there else NEVER), here.ended_at
            for start, end in (before, after):
                if start < end:
                    held.add(start - self._slack, end + self._slack)

    def explain(self, place: int) -> Status | None:
        """Why the request at this place got its worker at another time, if a close call is the reason."""
        pair = self._pairs[place]
        if not (pair.a and pair.b) or _start(pair.a) == _start(pair.b):
            return None
        a_is_later = _start(pair.a) > _start(pair.b)
        sooner, later = (pair.b, pair.a) if a_is_later else (pair.a, pair.b)
        waited_until = min(_start(later), later.ended_at)
        if waited_until <= _start(sooner) or not self._wait_explains(pair, sooner, later):
            return None
        if self._held[0 if a_is_later else 1].cover(_start(sooner), waited_until):
            return "follows"
        if waited_until > _start(sooner) + self._slack and self._changed_places(place):
            return "close"
        return None

    def _wait_explains(self, pair: Pair, sooner: Request, later: Request) -> bool:
        """Whether the longer wait is all that sets the two fates apart."""
        if not pair.fared_differently:
            return True
        if sooner.end == later.end == "completed" and sooner.cause is None and later.cause is None:
            took = [side.ended_at - _start(side) for side in (sooner, later)]
            return abs(took[0] - took[1]) <= self._tolerance
        if later.accepted_at is None or (not later.reused and later.accepted_at >= later.ended_at - self._slack):
            return True  # the later request was still in the backlog when it ended
        escaped_the_cut = sooner.end == "completed" and sooner.ended_at <= later.ended_at + self._slack
        return escaped_the_cut and _start(later) + later.work >= later.ended_at - self._slack

    def _changed_places(self, place: int) -> bool:
        """Whether the request came almost together with another, and the runs gave them workers in opposite orders."""
        pair = self._pairs[place]
        for other in self._came_with(place):
            leads = _start(other.a) - _start(pair.a), _start(other.b) - _start(pair.b)
            if other.a and other.b and min(leads) < 0 < max(leads):
                return True
        return False

    def _came_with(self, place: int) -> Iterator[Pair]:
        """The requests that arrived within the slack of this one.

        Requests in flight at time 0 are left out. They were lined up before the clock started, so their order is exact.
        """
        at = self._pairs[place].request.sent_at
        for places in (range(place - 1, -1, -1), range(place + 1, len(self._pairs))):
            for other in map(self._pairs.__getitem__, places):
                if not (at and other.request.sent_at) or abs(other.request.sent_at - at) > self._slack:
                    break
                yield other


def _start(request: Request | None) -> Micros:
    return NEVER if request is None or request.started_at is None else request.started_at
