"""The order of the exit, and what each step does to requests, jobs and children."""

import pytest

from sim.trace.events import Kind
from tests.running import run, summary

LATE = {
    "traffic.a": {"rate": 50, "in_flight": 0},
    "routing.propagation": 2,
    "traffic.slow": {"in_flight": 1, "duration": 5},
}


def counts(changes, of="requests"):
    return {name: count for name, count in summary(changes)[of].items() if count and name != "total"}


def test_the_five_states_come_in_order_and_each_step_takes_its_own_time():
    trace = run({"service": {"keep_serving": 2, "flush": 0.25}, "children.count": 1, **LATE})
    states = [(event.detail, event.at / 1e6) for event in trace.all(Kind.STATE_ENTERED)]
    assert states == [("QUIESCING", 0), ("DRAINING", 2), ("FINALIZING", 5), ("EXITED", 5.75)]


def test_the_drain_deadline_includes_keep_serving():
    assert summary({"service": {"keep_serving": 10, "drain_deadline": 3}})["exit_at"] == 3


@pytest.mark.parametrize(
    ("admission", "end", "retried_from"),
    [("close", "refused", "connect"), ("stop-accepting", "reset", "idempotent"), ("reject", "rejected", "status")],
)
def test_each_way_of_turning_away_needs_its_own_retry_rule(admission, end, retried_from):
    policies = ["none", "connect", "idempotent", "status"]
    for policy in policies:
        result = summary(LATE | {"service.admission": admission, "routing.retry": policy})["requests"]
        assert result[end] == result["total"] - 1 > 50
        assert result["retried"] == (result[end] if policies.index(policy) >= policies.index(retried_from) else 0)


@pytest.mark.parametrize(
    ("traffic", "retried"),
    [({}, 1), ({"idempotent": False}, 0), ({"connection": "direct"}, 0), ({"connection": "stream"}, 0)],
)
def test_what_was_begun_is_retried_only_if_that_is_safe(traffic, retried):
    changes = {"traffic.a": {"in_flight": 1, "duration": 60, **traffic}, "service.handler": "none"}
    assert summary(changes | {"routing.retry": "status"})["requests"]["retried"] == retried


def test_the_backlog_holds_one_more_than_its_size():
    queue = {"traffic.a.in_flight": 10, "service": {"concurrency": 2, "backlog": 3}}
    assert counts(queue) == {"completed": 6, "refused": 4, "lost": 4}
    assert counts(queue | {"service.serve_backlog": False}) == {"completed": 2, "reset": 4, "refused": 4, "lost": 8}


def test_a_proxy_that_routes_each_request_leaves_its_open_connections():
    pooled = {"traffic.a": {"rate": 20, "duration": 0.01, "connection": "keep-alive"}, "routing.propagation": 1}
    pooled |= {"service.keep_alive": "keep"}
    assert run(pooled).requests[-1].sent_at > 24e6
    assert run(pooled | {"routing.per_request": True}).requests[-1].sent_at < 1e6


def test_the_probe_needs_20_to_30_seconds():
    changes = {
        "routing.removed_by": "readiness",
        "pod.grace": 60,
        "service": {"keep_serving": 40, "drain_deadline": 50},
    }
    times = [run(changes, seed).time_of(Kind.ENDPOINT_REMOVED) / 1e6 for seed in range(50)]
    assert 20 < min(times) < 22 < 28 < max(times) <= 30


@pytest.mark.parametrize(("policy", "exit_at"), [("ignore", 25), ("shorten", 3), ("restart", 28)])
def test_a_second_signal(policy, exit_at):
    changes = {"traffic.a": {"in_flight": 1, "duration": "never"}, "signals": [{"at": 3}]}
    assert summary(changes | {"service.second_signal": policy})["exit_at"] == exit_at


@pytest.mark.parametrize(
    ("flush", "limit", "result"), [(1, 1, "done"), (2, 1, "timed-out"), ("never", "never", "cut"), (0, 0, "done")]
)
def test_the_flush_is_bounded(flush, limit, result):
    assert summary({"service": {"flush": flush, "flush_limit": limit}})["flush"] == result


@pytest.mark.parametrize(
    ("jobs", "expected", "exit_at"),
    [
        ({"duration": 24.9}, {"completed": 1}, 25),
        ({"duration": 25}, {"redelivered": 1}, 0),  # the job's acknowledgement would not fit before the deadline
        ({"duration": 27, "on_stop": "finish"}, {"completed": 1}, 27.1),
        ({"duration": 40, "on_stop": "finish"}, {"redelivered": 1}, 30),
        ({"duration": 40, "on_stop": "finish", "ack": "before"}, {"lost": 1}, 30),
        ({"duration": 40, "on_stop": "requeue", "ack": "before"}, {"redelivered": 1}, 25),
        ({"duration": 9, "lease": 3, "heartbeat": "never"}, {"completed": 1, "redelivered": 1}, 9.1),
    ],
)
def test_what_becomes_of_a_job(jobs, expected, exit_at):
    changes = {"jobs": {"consumers": 1, **jobs}}
    assert (counts(changes, "jobs"), summary(changes)["exit_at"]) == (expected, exit_at)


def test_a_lease_runs_from_the_last_heartbeat():
    trace = run({"jobs": {"consumers": 1, "duration": 20, "lease": 9}, "signals": [{"at": 7, "signal": "KILL"}]})
    assert trace.time_of(Kind.LEASE_EXPIRED) == (6 + 9) * 1e6


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        ({}, {"reaped": 3}),
        ({"reap": "once"}, {"reaped": 1, "zombies": 2}),
        ({"reap": "once", "exit_takes": {"min": 0, "max": 2}}, {"reaped": 3}),
        ({"reap": "never"}, {"zombies": 3}),
        ({"exit_takes": 3}, {"reaped": 3}),
        ({"exit_takes": 4}, {"killed": 3}),
        ({"forward": False}, {"killed": 3}),
    ],
)
def test_what_becomes_of_the_children(children, expected):
    assert counts({"children": {"count": 3, **children}}, "children") == expected


def test_connections_that_stay_open_hold_up_the_drain_only_until_the_deadline():
    idle = {"traffic.a": {"in_flight": 0, "rate": 0, "connection": "keep-alive", "idle_connections": 1}}
    assert summary(idle | {"service": {"keep_alive": "keep", "drain_deadline": 3}})["exit_at"] == 3


@pytest.mark.parametrize(("keep_alive", "any_reset"), [("announce", False), ("silent", True)])
def test_a_proxy_does_not_reuse_a_connection_whose_close_was_announced(keep_alive, any_reset):
    # Every pooled connection is busy at time 0, and routing has caught up, so a reset can only follow an answer.
    pooled = {"in_flight": 4, "rate": 50, "duration": 1, "connection": "keep-alive", "idle_connections": 0}
    changes = {"traffic.a": pooled, "traffic.slow": {"in_flight": 1, "duration": 5}, "service.keep_alive": keep_alive}
    assert ("reset" in counts(changes | {"routing": {"propagation": 0, "notices_close": 1}})) == any_reset


@pytest.mark.parametrize(
    ("connection", "service", "end", "at"),
    [
        ("new", {}, "cancelled", 3),
        ("stream", {}, "completed", 0),
        ("new", {"close_dependencies": "first"}, "failed", 0),
    ],
)
def test_which_step_ends_a_long_request(connection, service, end, at):
    long = {"in_flight": 1, "rate": 0, "duration": 60, "connection": connection}
    [request] = run({"traffic.a": long, "service": {"drain_deadline": 3, **service}}).requests
    assert (request.end, request.ended_at / 1e6) == (end, at)
