"""Which requests fared differently only because a real clock is not exact.

A *close call* is a request that arrived, got a worker or was due to finish within the slack of a boundary, and whose
two fates are of the kind that this boundary decides. In one run only, it may then hold a keep-alive connection, a
worker, a place in the backlog or the drain. A request that fares differently for that reason is *knock-on*, and may
displace others in turn.

Coming after a close call is never enough. The requests are walked in order of sending, while `pools`, `workers` and
`backlog` keep account of what the close calls and their knock-on hold so far. A request is knock-on only if an account
shows the very connection, worker or place that it missed, and only if missing it explains its fate.

A request can be displaced and still end as it did in the other run. It then enters the accounts, but it needs no
excuse and is not counted as one.
"""

from sim.analysis.compare.backlog import Backlog
from sim.analysis.compare.boundaries import Boundaries
from sim.analysis.compare.pairs import Pair, Status
from sim.analysis.compare.pools import pools_of
from sim.analysis.compare.workers import Workers
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import Micros


def excuse_close_calls(a: Trace, b: Trace, pairs: list[Pair], slack: Micros, tolerance: Micros) -> None:
    """Changes the status of each close call and of its knock-on in the pools, the workers and the backlog."""
    boundaries = Boundaries(a, slack), Boundaries(b, slack)
    pools, workers = pools_of(a, b, pairs, slack), Workers(pairs, slack, tolerance)
    backlog = Backlog(pairs, slack, tolerance)
    has_a_line = a.scenario.service.concurrency and b.scenario.service.concurrency
    for place, pair in enumerate(pairs):
        pool = pools.get((pair.request.traffic, pair.request.proxy))
        status: Status | None = "close" if pair.fared_differently and _is_close(pair, boundaries, slack) else None
        if pool and not status:
            status = pool.explain(pair)
        if has_a_line and not status:
            status = workers.explain(place)
        status = status or backlog.explain(place)
        if status:
            pair.excuse(status)
            if has_a_line:
                workers.count_in(pair)
        if pool:
            pool.count_in(pair, displaced=status is not None)


def _is_close(pair: Pair, boundaries: tuple[Boundaries, Boundaries], slack: Micros) -> bool:
    if not (pair.a and pair.b):
        return any(run.routed_close(pair.request) or run.arrived_close(pair.request) for run in boundaries)
    sides = list(zip((pair.a, pair.b), boundaries, strict=True))
    # A request that got past a gate in both runs, and lived on, owes nothing to that gate.
    was_stopped = pair.accepted < 2 or any(_was_cut_at_once(side, slack) for side, _ in sides)
    if was_stopped and any(run.arrived_close(side) or run.started_close(side) for side, run in sides):
        return True
    # It ran to its end in one run, and was cut in the other.
    finished = sum(side.end == "completed" and side.cause is None for side, _ in sides)
    return finished == 1 and any(run.was_due_close(side) for side, run in sides)


def _was_cut_at_once(request: Request, slack: Micros) -> bool:
    began = request.sent_at if request.started_at is None else request.started_at
    return request.cause is not None and request.ended_at - began <= 2 * slack
