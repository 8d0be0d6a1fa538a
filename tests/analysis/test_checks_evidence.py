"""Each way in which a check can end: its verdict, its evidence, and who it calls as a witness."""

import pytest
from msgspec.structs import replace

from sim.analysis.checks import CHECKS, failed_checks, run_checks
from sim.trace.events import POD, Kind
from sim.trace.requests import Request
from sim.trace.trace import Measurement
from tests.running import run

REAL = Measurement(speed=10)  # a slack of 0.1 s

HOOK = {"pod.pre_stop": 2}
DEAF = {"service.handler": "none"}
KILLED = {"signals": [{"at": 1, "signal": "SIGKILL"}]}
QUICK = {"traffic.quick": {"in_flight": 3, "duration": 0.5}}
SLOW = {"traffic.slow": {"in_flight": 2, "duration": 60}}
# Five wait for one worker. Admission closes at once, and leaves the other four in the backlog.
BACKLOG = {"traffic.a.in_flight": 5, "service": {"concurrency": 1, "serve_backlog": False}}
ARRIVALS = {"traffic.a": {"rate": 20, "in_flight": 0, "duration": 0.1}, "routing.propagation": 1}
LONG_JOBS = {"consumers": 2, "duration": 40}

CASES = {
    "signal-delivered": [
        (HOOK, "pass: the app began its shutdown at 2.0 s"),
        (HOOK | DEAF | {"sidecar.kind": "ordinary"}, "fail: SIGTERM was sent at 2.0 s, and no shutdown began"),
        (HOOK | KILLED, "untested: the container ended before the stop signal"),
    ],
    "readiness-failed": [
        (HOOK, "pass: readiness failed from 2.0 s"),
        ({"service.fail_readiness": False}, "fail: the app never failed its readiness"),
    ],
    "admission-closed": [
        (HOOK | ARRIVALS, "pass: closed at 2.0 s, and accepted nothing after"),
        (QUICK | ARRIVALS, "pass: closed at 0.0 s, and accepted nothing after"),
        ({"service.admission": "open"}, "fail: the app never stopped admitting"),
    ],
    "routing-covered": [
        (BACKLOG, "fail: 4 lost for arriving too late to be accepted [a-2]"),
        (BACKLOG | {"routing.retry": "idempotent"}, "pass: 4 turned away, and all retried by a proxy"),
        (HOOK | ARRIVALS, "pass: every request that still came was accepted"),
        (SLOW, "untested: no request came after the deletion"),
        ({}, "untested: no request came after the deletion"),
    ],
    "requests-settled": [
        (QUICK | SLOW | KILLED, "fail: 2 accepted, then cut off with no answer [slow-1]"),
        (SLOW, "pass: every accepted request got an answer"),
        (BACKLOG, "pass: every accepted request got an answer"),
        (ARRIVALS, "untested: no request was accepted"),
    ],
    "drain-sufficed": [
        (QUICK | SLOW, "fail: the deadline ended 2 of 5 accepted, more than 10% [slow-1]"),
        (SLOW | {"service.at_deadline": "cut"}, "fail: the deadline ended 2 of 2 accepted, more than 10% [slow-1]"),
        (
            QUICK | SLOW | ARRIVALS | {"checks.max_cancelled": "40%"},
            "pass: the deadline ended 2 of 5 accepted, within 40%",
        ),
        (QUICK, "pass: the deadline ended no request"),
        (QUICK | SLOW | KILLED, "untested: no drain came to its end"),
        (ARRIVALS, "untested: no request ran to its end"),
    ],
    "dependencies-last": [
        (SLOW | {"service.close_dependencies": "first"}, "fail: 2 failed because a dependency was gone [slow-1]"),
        (SLOW, "pass: closed at 25.0 s, when no request needed them"),
        (SLOW | KILLED, "untested: the app never came to close its dependencies"),
        (ARRIVALS, "untested: no request was accepted"),
    ],
    "jobs-safe": [
        ({"jobs": LONG_JOBS | {"ack": "before"}}, "fail: 2 lost, 0 with a repeated side effect [job-1]"),
        (
            {"jobs": {"consumers": 1, "lease": 1, "heartbeat": "never", "idempotent": False}},
            "fail: 0 lost, 1 with a repeated side effect [job-1]",
        ),
        ({"jobs": LONG_JOBS}, "pass: 0 completed, 2 redelivered, none lost or repeated"),
        ({}, "untested: there were no jobs"),
    ],
    "children-reaped": [
        ({"children": {"count": 3, "reap": "once"}}, "fail: 0 killed, 2 left unreaped [child-2]"),
        (HOOK | {"children.count": 3, "faults": [{"at": 1, "child": 2}]}, "fail: 1 killed, 0 left unreaped [child-2]"),
        ({"children.count": 2}, "pass: 2 told, gone and reaped"),
        ({}, "untested: there were no children"),
    ],
    "cleanup-once": [
        (SLOW | {"signals": [{"at": 3}], "service.second_signal": "restart"}, "fail: cleanup began 2 times"),
        (SLOW | {"signals": [{"at": 3}]}, "pass: the signal at 3.0 s did not start it again"),
        ({}, "untested: the app saw no second signal"),
    ],
    "exit-in-time": [
        (DEAF, "fail: killed by SIGKILL at 30.0 s"),
        (SLOW | KILLED, "fail: killed by SIGKILL at 1.0 s"),
        ({"pod.pre_stop": 30}, "fail: exited at 30.0 s, when the grace of 30.0 s was over"),
        (HOOK | {"sidecar": {"kind": "ordinary", "exit_takes": 1}}, "pass: exited with 0 at 2.0 s, 28.0 s to spare"),
        ({"sidecar": {"kind": "native", "exit_takes": "never"}}, "pass: exited with 0 at 0.0 s, 30.0 s to spare"),
        ({"pod.grace": 0}, "pass: exited with 0 at 0.0 s, 1.0 s to spare"),
    ],
}


def said(name, trace):
    verdict, evidence, witness = CHECKS[name](trace)
    return f"{verdict}: {evidence}" + (f" [{getattr(witness, 'name', witness)}]" if witness else "")


def with_requests(trace, *requests, measurement=None):
    """A trace as real processes might have left it."""
    return replace(trace, requests=list(requests), measurement=measurement)


def request(number, sent_at, end, **fields):
    return Request("a", number, 1, sent_at, work=1, ended_at=sent_at, end=end, **fields)


@pytest.mark.parametrize("name", CHECKS)
def test_what_a_check_says(name):
    assert [said(name, run(changes)) for changes, _ in CASES[name]] == [expected for _, expected in CASES[name]]


def test_failed_checks_are_those_that_fail_and_no_others():
    trace = run(BACKLOG | {"service.fail_readiness": False})
    assert list(run_checks(trace)) == list(CASES)
    assert failed_checks(trace) == ["readiness-failed", "routing-covered"]


@pytest.mark.parametrize(
    ("measurement", "expected"),
    [
        (None, "fail: closed at 2.0 s, yet accepted 3 more [a-2]"),
        (REAL, "fail: closed at 2.0 s, yet accepted 1 more [a-4]"),
    ],
)
def test_only_what_is_sent_clearly_after_the_close_counts_as_accepted_late(measurement, expected):
    times = [2_000_000, 2_000_001, 2_100_000, 2_100_001]
    accepted = [request(number, at, "completed", accepted_at=at) for number, at in enumerate(times, 1)]
    assert said("admission-closed", with_requests(run(HOOK), *accepted, measurement=measurement)) == expected


TOO_CLOSE = "pass: 1 reset just as the listener closed: too close to call"
LOST = "fail: 1 lost for arriving too late to be accepted [a-1]"


@pytest.mark.parametrize(
    ("changes", "lost", "expected"),
    [
        (HOOK, request(1, 1_900_001, "reset"), TOO_CLOSE),
        (HOOK, request(1, 2_099_999, "reset"), TOO_CLOSE),
        (HOOK, request(1, 2_100_000, "reset"), LOST),
        (HOOK, request(1, 2_000_000, "refused"), LOST),
        (HOOK, request(1, 2_000_000, "reset", reused=True), LOST),
        (HOOK | {"service.admission": "stop-accepting"}, request(1, 2_000_000, "reset"), LOST),
        (HOOK | {"service.admission": "open"}, request(1, 2_000_000, "reset"), LOST),
        ({}, request(1, 0, "reset"), LOST),  # it was in the backlog all along
    ],
)
def test_only_a_new_connection_that_crosses_the_listeners_close_is_excused(changes, lost, expected):
    assert said("routing-covered", with_requests(run(changes), lost, measurement=REAL)) == expected


def test_one_arrival_however_early_puts_routing_to_the_test():
    accepted = [request(number, at, "completed", accepted_at=at) for number, at in enumerate([0, 0, 1], 1)]
    assert said("routing-covered", with_requests(run({}), *accepted)).startswith("pass")


def test_an_exit_that_was_not_seen_is_not_judged():
    trace = run({})
    cut_short = replace(trace, events=trace.events[: trace.first(Kind.CONTAINER_EXITED, POD).id])
    assert said("exit-in-time", cut_short) == "untested: no exit was seen"


def test_a_sigkill_from_the_kubelet_fails_the_exit_whatever_the_code():
    trace = run(DEAF)
    trace.first(Kind.CONTAINER_EXITED, POD).value = 0
    assert said("exit-in-time", trace) == "fail: killed by SIGKILL at 30.0 s"


def test_a_users_server_may_exit_with_137_of_its_own_accord():
    trace = replace(run(HOOK), source="probe")
    trace.first(Kind.CONTAINER_EXITED, POD).value = 137
    assert said("exit-in-time", trace) == "pass: exited with 137 at 2.0 s, 28.0 s to spare"


def test_a_probe_is_judged_only_by_what_shows_from_outside():
    trace = run(HOOK | QUICK)
    assert said("requests-settled", trace).startswith("pass")
    assert (
        said("requests-settled", replace(trace, source="probe")) == "untested: no request was in flight at the signal"
    )


def test_an_exit_with_137_is_a_kill_even_if_nobody_was_seen_to_send_it():
    trace = replace(run(HOOK), source="real")
    trace.first(Kind.CONTAINER_EXITED, POD).value = 137
    assert said("exit-in-time", trace) == "fail: killed by SIGKILL at 2.0 s"


def test_a_probe_cannot_see_who_told_the_children():
    assert said("children-reaped", replace(run({"children.count": 2}), source="probe")) == "pass: 2 gone and reaped"
