"""Holds `tune` to a plain grid: `python -m tests.whatif.brute_force [EVERY]` takes all set-ups, or each EVERY-th.

Where the grid has a safe cell, `tune` must have an answer. And where it has one, a sweep on other seeds must not find
that answer unsafe. The grid knows nothing of the search: it is `sweep`, one cell after another.
"""

import sys
from collections import Counter
from itertools import product

import sim
from sim.scenario.schema import Scenario
from sim.whatif.sweep import sweep
from sim.whatif.tune import tune

WAITS, DRAINS = (0, 1, 2, 5, 12, 35, 80), (1, 3, 10, 40)
OTHER_SEEDS = 555_000
VARIED = {"median": "200ms", "p99": "2s"}
LAGGING = {"routing.proxies": 3, "routing.propagation": {"min": "200ms", "max": "2s"}}


def combinations(*choices):
    return [{key: value for part in parts for key, value in part.items()} for parts in product(*choices)]


def each(key, *values):
    return [{key: value} for value in values]


def api(**keys):
    return {f"traffic.api.{key}": value for key, value in keys.items()}


KEEP_ALIVE = combinations(
    [api(connection="keep-alive")],
    [api(rate=20, duration="50ms"), api(rate=5, duration="1s"), api(rate=60, duration=VARIED, idle_connections=100)],
    each("service.keep_alive", "announce", "silent", "keep"),
    each("routing.notices_close", "1ms", "200ms"),
    each("routing.retry", "none", "connect", "idempotent"),
    [{}, LAGGING, LAGGING | {"routing.per_request": True}, {"routing.removed_by": "readiness"}],
)
OTHERS = combinations(
    [api(rate=10, duration=VARIED, idempotent=False)],
    each("traffic.api.connection", "new", "direct", "stream"),
    each("service.admission", "close", "reject", "stop-accepting", "open"),
    each("routing.retry", "none", "all-errors"),
    [LAGGING, {"routing.removed_by": "readiness"}, {"routing.removed_by": "exit"}],
) + combinations(
    [LAGGING | api(rate=10, duration=VARIED)],
    each("traffic.api.connection", "new", "keep-alive"),
    [{}, {"traffic.export": {"rate": 0.05, "duration": {"min": "5s", "max": "20s"}}}],
    [
        {"service.concurrency": 8},
        {"service.concurrency": 5, "service.serve_backlog": False},
        {"service.close_dependencies": "first"},
        {"service.at_deadline": "cut"},
        {"service.at_deadline": "cut", "routing.retry": "idempotent"},
        {"service.handler": "none", "service.runtime": "go"},
        {"service.handler_delay": "2s"},
        {"pod.pre_stop_fails_after": 0},
        {"pod.entrypoint": "launcher"},
        {"pod.entrypoint": "trap-wait"},
        {"sidecar.kind": "ordinary", "sidecar.exit_takes": "1s"},
        {"sidecar.kind": "native"},
        {"jobs.consumers": 2, "jobs.ack": "before"},
        {"children.count": 2, "children.exit_takes": "never"},
    ],
)


def cell_of(scenario, changes, runs):
    return sweep(sim.change(scenario, changes | {"seed": OTHER_SEEDS}), {}, runs).cells[0]


def is_unsafe(cell, limit):
    mishaps = cell.kill_rate, cell.sidecar_kill_rate, cell.lag_rate, cell.jobs_per_run["lost"]
    return any(each.value for each in mishaps) or any(each.lost_share.low > limit for each in cell.classes.values())


def is_safe(scenario, changes, limit, runs):
    """Most cells fail in their first few runs."""
    if is_unsafe(cell_of(scenario, changes, 5), limit):
        return False
    cell = cell_of(scenario, changes, runs)
    return not is_unsafe(cell, limit) and all(each.lost_share.high < limit for each in cell.classes.values())


def safe_cell(scenario, limit, runs):
    for wait, drain, in_the_app in product(WAITS, DRAINS, (False, True)):
        hook, serving = (0, wait) if in_the_app else (wait, 0)
        changes = {"pod.pre_stop": hook, "service.keep_serving": serving, "service.drain_deadline": serving + drain}
        changes |= {"pod.grace": wait + drain + 15, "sidecar.pre_stop": wait + drain}
        if is_safe(scenario, changes, limit, runs):
            return changes
    return None


def judge(setup, limit=0.01, runs=1000, confirming=None):
    """Whether the grid has a safe cell, and what `tune` has: "a safe answer", "an unsafe answer" or "no answer"."""
    scenario = sim.change(Scenario(), setup)
    in_the_grid, tuning = safe_cell(scenario, limit, runs), tune(scenario, limit, runs=confirming)
    if tuning.set is None or tuning.verdict == "inconclusive":
        return bool(in_the_grid), "no answer"
    unsafe = is_unsafe(cell_of(scenario, tuning.set, runs), limit)
    return bool(in_the_grid), "an unsafe answer" if unsafe else "a safe answer"


def main(every=1):
    wrong = 0
    for title, setups in (("keep-alive", KEEP_ALIVE), ("others", OTHERS)):
        results = Counter()
        for setup in setups[::every]:
            in_the_grid, answer = result = judge(setup)
            results[result] += 1
            if answer == "an unsafe answer" or result == (True, "no answer"):
                wrong += 1
                print(f"WRONG, {answer}: {setup}", flush=True)
        for (in_the_grid, answer), count in sorted(results.items()):
            print(f"{title}: {count} with {'a' if in_the_grid else 'no'} safe cell and {answer}", flush=True)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
