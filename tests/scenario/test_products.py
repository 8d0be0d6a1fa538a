"""Settings that are each within their bounds, and multiply."""

import pytest

from sim.errors import InputError
from tests.running import run

RESTARTS = {"signals": [{"at": n / 50} for n in range(1000)], "service.second_signal": "restart"}


def test_a_billion_idle_connections_are_only_counted():
    pooled = {"connection": "keep-alive", "idle_connections": 100_000, "rate": 10}
    closing = {"routing.proxies": 1000, "routing.notices_close": 1, "service.keep_alive": "silent"}
    trace = run({f"traffic.k{n}": pooled for n in range(10)} | closing)
    assert {request.end for request in trace.requests if request.sent_at} == {"reset"}


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        (RESTARTS | {"children.count": 1000}, "signals × children.count"),
        (RESTARTS | {"traffic.a.in_flight": 100_000}, "signals × .requests"),
        ({"jobs": {"consumers": 10, "ack_takes": 0, "duration": {"samples": [0] * 19_999 + [86400]}}}, "jobs"),
    ],
)
def test_too_large_a_product_is_refused_before_it_runs(changes, place):
    with pytest.raises(InputError, match=place):
        run(changes)


def test_a_seed_that_draws_a_lag_of_days_is_refused():
    changes = {"routing.propagation": {"median": "10ms", "p99": "900s"}, "traffic.a.rate": 1000}
    with pytest.raises(InputError, match=r"seed 419: routing\.propagation"):
        run(changes, seed=419)
