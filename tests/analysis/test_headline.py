"""The verdict on a whole run, and the check that keeps a hasty drain from passing."""

import pytest

import sim
from sim.analysis.headline import headline_of
from sim.errors import InputError
from sim.whatif.fix import find_fix
from tests.running import run, summary
from tui.text.labels import verdict_line


def mix(short, long):
    return {"traffic.short": {"in_flight": short, "duration": 1}, "traffic.long": {"in_flight": long, "duration": 60}}


def drain_check(changes):
    return summary(changes)["checks"]["drain-sufficed"]["verdict"]


@pytest.mark.parametrize("at_deadline", ["answer", "cut"])
@pytest.mark.parametrize(
    ("short", "long", "share", "verdict"),
    [
        (90, 10, None, "pass"),
        (89, 10, None, "fail"),
        (71, 29, "29%", "pass"),
        (99, 1, 0, "fail"),
        (99, 0, 0, "pass"),
        (0, 5, "100%", "pass"),
        (0, 0, None, "untested"),
    ],
)
def test_the_deadline_may_end_only_a_share_of_what_was_accepted(short, long, share, verdict, at_deadline):
    limit = {} if share is None else {"checks.max_cancelled": share}
    assert drain_check(mix(short, long) | limit | {"service.at_deadline": at_deadline}) == verdict


def test_neither_refused_requests_nor_retries_dilute_the_share():
    late = {"traffic.late": {"in_flight": 0, "rate": 500}, "routing": {"propagation": 2, "retry": "status"}}
    result = summary(mix(5, 5) | late)
    assert (result["requests"]["lost"], result["checks"]["drain-sufficed"]["verdict"]) == (0, "fail")


def test_a_drain_that_was_killed_has_not_sufficed():
    assert drain_check(mix(90, 1) | {"service.drain_deadline": "never"}) == "untested"


@pytest.mark.parametrize(
    ("changes", "root"),
    [
        (mix(20, 0) | {"service.drain_deadline": 0}, "service.drain_deadline"),
        (mix(20, 20), "service.drain_deadline"),
        (mix(20, 20) | {"service.at_deadline": "cut"}, "service.drain_deadline"),
        (mix(200, 0) | {"service.concurrency": 2}, "service.drain_deadline"),
        (mix(20, 0) | {"service.second_signal": "shorten", "signals": [{"at": 0.5}]}, "service.second_signal"),
    ],
)
def test_a_hasty_drain_has_its_cause_and_a_tried_fix(changes, root):
    trace = run(changes)
    assert sim.why(trace, "drain-sufficed")[-1].setting == root
    fix = find_fix(trace, "drain-sufficed")
    assert not any(key.startswith("checks.") for key in fix.changes)
    assert summary(changes | fix.changes)["verdict"] == "pass"


@pytest.mark.parametrize("written", [1, 10, "10", "101%", -0.1, "lots", True])
def test_a_share_that_could_mean_two_things_is_refused(written):
    with pytest.raises(InputError, match=r"checks\.max_cancelled"):
        run({"checks.max_cancelled": written})


LATE = {"traffic.late": {"in_flight": 0, "rate": 5}, "routing": {"propagation": 2, "retry": "connect"}}
STUCK_SIDECAR = {"sidecar": {"kind": "native", "exit_takes": "never"}}
DIES_IN_THE_FLUSH = mix(20, 0) | {"service.flush": 0.8, "pod.entrypoint": "trap-wait-twice", "signals": [{"at": 1.5}]}


@pytest.mark.parametrize(
    ("changes", "outcome", "line"),
    [
        (mix(20, 0), "pass", "passes; 0 of 20 requests lost"),
        (mix(19, 1), "lossy", "passes; of 20 requests, 0 cut off, 1 cancelled with an answer"),
        (mix(19, 1) | {"service.at_deadline": "cut"}, "fail", "1 check fails; of 20 requests, 1 cut off"),
        (mix(20, 0) | {"service.flush": 5}, "lossy", "passes; 0 of 20 requests lost; the last flush did not finish"),
        (DIES_IN_THE_FLUSH, "lossy", "passes; 0 of 20 requests lost; the last flush did not finish"),
        (mix(20, 0) | STUCK_SIDECAR, "lossy", "passes; 0 of 20 requests lost; the sidecar was killed"),
        ({}, "pass", "passes; no request tested the drain"),
        (LATE, "pass", "passes; no request tested the drain"),
    ],
)
def test_the_headline_tells_the_kinds_of_loss_apart(changes, outcome, line):
    headline = headline_of(run(changes))
    assert (headline.outcome, verdict_line(headline)) == (outcome, line)


@pytest.mark.parametrize(
    ("arguments", "status", "mark"),
    [
        (["zero-downtime"], 0, "✓"),
        (["interview"], 0, "△"),
        (["interview", "--set", "service.drain_deadline=10ms"], 1, "✕"),
    ],
)
def test_run_marks_a_pass_with_losses_apart_and_keeps_its_status(gracelab, arguments, status, mark):
    result = gracelab("run", *arguments)
    assert (result.status, result.out.splitlines()[-1][0]) == (status, mark)


def test_a_steady_state_too_large_to_run_is_left_out_and_earns_no_tick():
    trace = run(
        {
            "traffic.ws": {"rate": 100, "duration": "6h", "connection": "stream"},
            "routing.propagation": 1,
            "pod.pre_stop": 2,
        }
    )
    headline = headline_of(trace)
    assert headline.outcome == "lossy" and "too many to simulate" in verdict_line(headline)
    with pytest.raises(InputError, match="traffic"):
        sim.change(trace.scenario, {"traffic.ws.in_flight": "steady"})
