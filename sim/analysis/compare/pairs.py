"""The requests of two runs, matched by their class and number."""

from typing import Literal

from msgspec import Struct

from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import Micros

# "late" is the same end at another time. "close" is a close call, and "follows" is its knock-on.
Status = Literal["same", "differs", "late", "close", "follows"]
EXCUSED: tuple[Status, ...] = ("close", "follows")


class Pair(Struct, gc=False):
    """One request of the plan in both runs. A side is None if that run sent it to another pod, or ended before it."""

    request: Request  # from whichever run has it
    a: Request | None
    b: Request | None
    status: Status

    @property
    def sides(self) -> tuple[Request | None, Request | None]:
        return self.a, self.b

    @property
    def accepted(self) -> int:
        """The number of runs, from 0 to 2, in which the app accepted the request."""
        return sum(side is not None and side.accepted_at is not None for side in self.sides)

    @property
    def fared_differently(self) -> bool:
        """Even with the same end, being accepted or not decides which check a request counts against."""
        return self.status != "same" or self.accepted == 1

    def excuse(self, status: Status) -> None:
        if self.fared_differently and self.status not in EXCUSED:
            self.status = status


def pair_up(a: Trace, b: Trace, tolerance: Micros) -> list[Pair]:
    """Match the requests of two runs, and return the pairs in order of sending."""
    unmatched = {(request.traffic, request.number): request for request in b.requests}
    pairs = []
    for ours in a.requests:
        theirs = unmatched.pop((ours.traffic, ours.number), None)
        status: Status = "differs"
        if theirs and ours.end == theirs.end and ours.retried == theirs.retried:
            status = "same" if abs(ours.ended_at - theirs.ended_at) <= tolerance else "late"
        pairs.append(Pair(ours, ours, theirs, status))
    if unmatched:
        pairs += [Pair(theirs, None, theirs, "differs") for theirs in unmatched.values()]
        pairs.sort(key=lambda pair: pair.request.sent_at)
    return pairs
