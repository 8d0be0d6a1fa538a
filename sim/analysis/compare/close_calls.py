"""Which requests fared differently only because a real clock is not exact.

A request that is due 2 ms before the drain deadline may finish in one run and be cancelled in the other, though both
runs follow the same rules. Such a request is a *close call*: it arrived, got a worker or was due to finish within the
slack of a boundary, and its two fates are of the kind that this boundary decides. In one run only, it may then hold a
keep-alive connection, a worker, a place in the backlog or the drain. A request that fares differently for that reason
is *knock-on*. Close calls and their knock-on are both called *displaced*, and either can displace others.

The obvious way would be to excuse everything that comes after a close call. But a busy run nearly always has one, so
real differences would be excused too. Instead, the requests are walked in order of sending, while `pools.py`,
`workers.py` and `backlog.py` keep account of what the displaced requests hold so far. `drain.py` runs afterwards.

These invariants hold:

- Every excuse leads back to a request whose timing the clock could have tipped. Between two runs of the model the
  slack is zero, and nothing is excused.
- A request is knock-on only if an account shows the very connection, worker or place that it missed.
- A request enters the accounts only after it has been judged, so it cannot excuse itself.
- A displaced request that still ends alike in both runs enters the accounts, but is not counted as excused.
- Only the status of a pair changes. The traces stay as they are.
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
    """Change the status of each close call, and of its knock-on in the pools, the workers and the backlog."""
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
    # If both runs accepted the request and neither cut it at once, its arrival cannot explain the difference.
    was_stopped = pair.accepted < 2 or any(_was_cut_at_once(side, slack) for side, _ in sides)
    if was_stopped and any(run.arrived_close(side) or run.started_close(side) for side, run in sides):
        return True
    # It ran to its end in one run, and was cut in the other.
    finished = sum(side.end == "completed" and side.cause is None for side, _ in sides)
    return finished == 1 and any(run.was_due_close(side) for side, run in sides)


def _was_cut_at_once(request: Request, slack: Micros) -> bool:
    began = request.sent_at if request.started_at is None else request.started_at
    return request.cause is not None and request.ended_at - began <= 2 * slack
