"""Knock-on in a full backlog.

When the listener closes, a client that has no place in the backlog yet is refused. So a close call that holds a place
in one run only costs exactly one later client its place there.
"""

from sim.analysis.compare.pairs import Pair, Status
from sim.trace.requests import Request
from sim.units import Micros


class Backlog:
    def __init__(self, pairs: list[Pair], slack: Micros, tolerance: Micros) -> None:
        self._pairs, self._slack, self._tolerance = pairs, slack, tolerance
        # For each run, this counts the places that close calls held in its backlog. Each excuse uses one up.
        self._taken: dict[int, int] = {}

    def explain(self, place: int) -> Status | None:
        """Why the request at this place was kept out of the backlog in one run only, if a close call is the reason."""
        pair = self._pairs[place]
        if not (pair.a and pair.b) or (pair.a.end == "refused") == (pair.b.end == "refused"):
            return None
        full = int(pair.b.end == "refused")  # which run, as an index into a pair's sides
        kept_out, let_in = (pair.b, pair.a) if full else (pair.a, pair.b)
        closed = kept_out.ended_at
        if closed - kept_out.sent_at <= self._slack or not self._held_a_place(let_in, closed, -self._slack):
            return None
        if full not in self._taken:
            self._taken[full] = sum(self._took_a_place(ahead, full, closed) for ahead in self._pairs[:place])
        if not self._taken[full]:
            return None
        self._taken[full] -= 1
        return "follows"

    def _took_a_place(self, pair: Pair, full: int, closed: Micros) -> bool:
        """Whether the clock may have left this request in the backlog of the full run, and not in the other's."""
        here, there = pair.sides[full], pair.sides[1 - full]
        if pair.status in ("differs", "late"):
            return False
        return self._held_a_place(here, closed, -self._slack) and not self._held_a_place(there, closed, self._slack)

    def _held_a_place(self, request: Request | None, closed: Micros, margin: Micros) -> bool:
        if request is None or request.reused or request.end == "refused":
            return False
        waited = request.started_at is None or request.started_at > closed + margin
        return waited and request.ended_at >= closed - self._tolerance
