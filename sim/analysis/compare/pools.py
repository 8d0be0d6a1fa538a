"""Close calls and knock-on among the keep-alive connections of one proxy and one class.

A trace does not list connections, but its requests tell of them: one that is `reused` took a connection from the pool,
and an answer put one back. A request that found a connection in one run only is a close call if the pool was about to
fill or to empty in both. It is knock-on if the displaced requests before it left that run a connection more.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict

from sim.analysis.compare.boundaries import is_near
from sim.analysis.compare.pairs import Pair, Status
from sim.trace.events import APP, POD, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import NEVER, Micros


def pools_of(a: Trace, b: Trace, pairs: list[Pair], slack: Micros) -> dict[tuple[str, int], "Pool"]:
    pooled = {name for name, each in a.scenario.traffic.items() if each.connection == "keep-alive"}
    users: defaultdict[tuple[str, int], list[Pair]] = defaultdict(list)
    for pair in pairs if pooled else ():
        if pair.request.traffic in pooled:
            users[pair.request.traffic, pair.request.proxy].append(pair)
    return {key: Pool(a, b, its_pairs, slack) for key, its_pairs in users.items()}


class Pool:
    """One pool in both runs."""

    def __init__(self, a: Trace, b: Trace, pairs: list[Pair], slack: Micros) -> None:
        traffic, self._slack = pairs[0].request.traffic, slack
        self._runs = (
            _History(a, traffic, [pair.a for pair in pairs if pair.a], slack),
            _History(b, traffic, [pair.b for pair in pairs if pair.b], slack),
        )

    def explain(self, pair: Pair) -> Status | None:
        """Why the request found a connection in one run only, if a close call is the reason."""
        in_a, in_b = (side is not None and side.reused for side in pair.sides)
        # If the app accepted the request in both runs, its connection cannot explain a different end.
        if in_a == in_b or (pair.accepted == 2 and pair.fared_differently):
            return None
        found, missed = self._runs if in_a else reversed(self._runs)
        at = pair.request.sent_at
        if not at or not missed.may_be_empty(at):
            return None
        if found.is_on_the_edge(at) and missed.is_on_the_edge(at):
            return "close"
        return "follows" if found.left_by_displaced(at, self._slack) > missed.left_by_displaced(at, 0) else None

    def count_in(self, pair: Pair, *, displaced: bool) -> None:
        """Note the connections that a request took and left, if a slightly different timing could have changed them."""
        sides = [(run, side) for run, side in zip(self._runs, pair.sides, strict=True) if side]
        if displaced or all(run.answered_at_the_turn(side) for run, side in sides):
            for run, side in sides:
                run.count_in(side)
        elif all(run.took_one_just_closed(side) for run, side in sides):
            for run, side in sides:
                run.count_in_doubtful(side.sent_at)


class _History:
    """One pool in one run, rebuilt from the requests that used it."""

    def __init__(self, trace: Trace, traffic: str, requests: list[Request], slack: Micros) -> None:
        self._slack, self._notices = slack, trace.scenario.routing.notices_close
        self._at_first = trace.scenario.traffic[traffic].idle_connections if traffic in trace.scenario.traffic else 0
        closes = [*trace.all(Kind.IDLE_CONNECTIONS_CLOSED), *trace.all(Kind.PROCESS_EXITED, APP)]
        self._closed = min((event.at for event in closes + trace.all(Kind.CONTAINER_EXITED, POD)), default=NEVER)
        self._announced = min((event.at for event in trace.all(Kind.CLOSE_ANNOUNCED)), default=NEVER)
        self._answers = sorted(request.ended_at for request in requests if _was_answered(request))
        self._taken = sorted(request.sent_at for request in requests if request.reused and request.sent_at)
        self._closes = [self._closed, *(answer for answer in self._answers if answer > self._closed)]
        # These are the times at which displaced requests took a connection, left one, or may have left one.
        self._took: list[Micros] = []
        self._left: list[Micros] = []
        self._doubtful: list[Micros] = []

    def _idle(self, time: Micros, shift: Micros) -> int:
        """Count the idle connections at `time`, with answers earlier by `shift` and other requests later by as much."""
        freed = bisect_left(self._answers, min(time + shift, self._announced + shift, self._closed))
        return self._at_first + freed - bisect_left(self._taken, time - shift)

    def may_be_empty(self, time: Micros) -> bool:
        return time >= self._closed - self._slack or self._idle(time, -self._slack) <= 0

    def is_on_the_edge(self, time: Micros) -> bool:
        """Whether coming a little before or after `time` decided if a request found a connection."""
        if time < self._closed - self._slack:
            return self._idle(time, -self._slack) <= 0 < self._idle(time, self._slack)
        return is_near(time, self._closes, self._slack) or is_near(time - self._notices, self._closes, self._slack)

    def answered_at_the_turn(self, request: Request) -> bool:
        """Whether the answer came just as the app began to announce the close. It may have left a connection or not."""
        return _was_answered(request) and abs(request.ended_at - self._announced) <= self._slack

    def took_one_just_closed(self, request: Request) -> bool:
        """Whether the request took a connection just as one was closed.

        A proxy takes its newest connection. A little earlier it would have taken an older one, and left this one.
        """
        return request.reused and is_near(request.sent_at, self._closes, self._slack)

    def count_in_doubtful(self, at: Micros) -> None:
        insort(self._doubtful, at)

    def count_in(self, request: Request) -> None:
        if request.reused and request.sent_at:
            insort(self._took, request.sent_at)
        if self.answered_at_the_turn(request):
            self.count_in_doubtful(request.ended_at)
        elif _was_answered(request) and request.ended_at < self._announced:
            insort(self._left, request.ended_at)

    def left_by_displaced(self, time: Micros, shift: Micros) -> int:
        """The connections that displaced requests have left by `time`, less those that they took.

        With any `shift`, the count looks that much further ahead, and includes the connections that may have been left.
        """
        # A closed connection stays in the pool until the proxy notices. What happened before that no longer counts.
        noticed = time - self._notices - self._slack
        since = noticed if noticed > self._closed else 0

        def count(times: list[Micros], until: Micros) -> int:
            return bisect_right(times, until) - bisect_left(times, since)

        doubtful = count(self._doubtful, time + shift) if shift else 0
        return count(self._left, time + shift) + doubtful - count(self._took, NEVER)


def _was_answered(request: Request) -> bool:
    return request.end not in ("refused", "reset")
