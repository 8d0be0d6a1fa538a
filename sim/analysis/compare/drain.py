"""Knock-on through the drain.

A request that is accepted in one run only can keep the drain going there. Everything after the drain then comes
later in that run, and a request that arrives in the extra time meets a service which in the other run has moved on.
"""

from sim.analysis.compare.pairs import EXCUSED, Pair
from sim.trace.events import APP, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import NEVER, Micros


def excuse_longer_drain(a: Trace, b: Trace, pairs: list[Pair], slack: Micros, tolerance: Micros) -> bool:
    """Return whether close calls made one drain longer. If they did, excuse their knock-on."""
    ours, theirs = (run.time_of(Kind.DRAINED) for run in (a, b))
    if ours is None or theirs is None or abs(ours - theirs) <= slack:
        return False
    longer = int(theirs > ours)  # which run, as an index into a pair's sides
    early, late = sorted((ours, theirs))
    if not _held_by_close_calls(pairs, longer, early, late, tolerance):
        return False
    exited = (a, b)[longer].time_of(Kind.PROCESS_EXITED, APP) or NEVER
    for pair in pairs:
        came_in_the_extra_time = early < pair.request.sent_at <= exited and not _was_served(pair.sides[1 - longer])
        if came_in_the_extra_time or _sat_in_the_backlog(pair, late - early + tolerance):
            pair.excuse("follows")
    return True


def _held_by_close_calls(pairs: list[Pair], longer: int, early: Micros, late: Micros, tolerance: Micros) -> bool:
    """Whether excused requests, and new ones after them, kept the longer drain going from `early` to `late`."""
    sides = ((pair, pair.sides[longer]) for pair in pairs)
    held = [(pair, side) for pair, side in sides if side and side.accepted_at is not None and side.ended_at > early]
    if any(p.status not in EXCUSED and p.request.sent_at <= early < side.ended_at - tolerance for p, side in held):
        return False  # the drain would have gone on without the close calls
    until = early
    for pair, side in held:
        # A new request can prolong the drain only after a close call has kept it going.
        if pair.status in EXCUSED or until > early:
            if side.sent_at > until + tolerance:
                break
            until = max(until, side.ended_at)
    return until > early and until >= late - tolerance


def _was_served(request: Request | None) -> bool:
    return request is not None and request.end == "completed"


def _sat_in_the_backlog(pair: Pair, at_most_longer: Micros) -> bool:
    """Whether the request was accepted in neither run, and ended later only because the exit came later."""
    if not (pair.a and pair.b) or pair.status != "late" or pair.accepted:
        return False
    return abs(pair.a.ended_at - pair.b.ended_at) <= at_most_longer
