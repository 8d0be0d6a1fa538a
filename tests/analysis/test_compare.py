"""The comparison excuses what an inexact clock can do, and nothing else."""

from random import Random

import pytest
from msgspec.structs import replace

import sim
from sim import linux
from sim.analysis.checks import failed_checks, run_checks
from sim.analysis.compare import compare
from sim.model import kubelet
from sim.plan import Arrivals
from sim.scenario.loading import built_in
from sim.trace.events import Kind
from sim.trace.requests import Request
from sim.trace.trace import Measurement, Trace
from sim.units import MILLISECOND, SECOND

CLOSES, DEADLINE = 5 * SECOND, 25 * SECOND


def run(name="interview", **changes):
    return sim.simulate(sim.load(name, {key.replace("__", "."): value for key, value in changes.items()}))


def measured(trace, speed=1, lateness=0, source="real"):
    return Trace(source, trace.scenario, trace.events, trace.requests, Measurement(speed, lateness))


def with_one(sent_at, work, end, ended_at):
    """A run that closes at 5 s and cancels at 25 s, with one more request."""
    trace = run(service__keep_serving="5s")
    start = None if end == "refused" else sent_at
    extra = Request("api", 10**6, 0, sent_at, work, start, start, ended_at, end)
    return replace(trace, requests=sorted([*trace.requests, extra], key=lambda request: request.sent_at))


def around_the_deadline(margin, **measurement):
    due = DEADLINE - margin
    done, cut = with_one(0, due, "completed", due), with_one(0, due, "cancelled", DEADLINE)
    return compare(done, measured(cut, **measurement) if measurement else cut)


def test_every_scenario_agrees_with_itself():
    for scenario in built_in():
        trace = sim.simulate(scenario)
        result = compare(trace, measured(trace, speed=10))
        assert (result.agree, result.first, result.too_close) == (True, None, 0), scenario.name


def test_no_close_call_hides_what_a_fix_changes():
    for scenario in built_in():
        if failed_checks(broken := sim.simulate(scenario)) and scenario.fix:
            repaired = measured(sim.simulate(sim.change(scenario, scenario.fix)), speed=10, lateness=100 * MILLISECOND)
            assert not compare(broken, repaired).agree, scenario.name


@pytest.mark.parametrize(
    ("margin", "speed", "lateness", "excused"),
    [(10_000, 1, 0, True), (10_001, 1, 0, False), (13_000, 1, 3000, True), (13_001, 1, 3000, False)]
    + [(margin, 10, 0, margin == 100_000) for margin in (100_000, 100_001)],
)
def test_a_close_call_is_ten_milliseconds_of_wall_time_plus_the_lateness(margin, speed, lateness, excused):
    result = around_the_deadline(margin, speed=speed, lateness=lateness)
    assert (result.agree, result.too_close) == (excused, int(excused))


def test_nothing_is_too_close_between_two_runs_of_the_model():
    result = around_the_deadline(1)
    assert (result.too_close, result.first.subject, result.first.b.end) == (0, "api-1000000", "cancelled")


def test_a_request_in_flight_is_not_excused_by_a_gate_that_closed_at_time_zero():
    model = run()
    real = replace(model, requests=[replace(model.requests[0], end="reset"), *model.requests[1:]])
    assert compare(model, measured(real, speed=10)).first.subject == "api-1"


def test_verdicts_are_compared_without_the_close_calls():
    at = CLOSES - MILLISECOND
    model, real = with_one(at, SECOND, "completed", at + SECOND), measured(with_one(at, SECOND, "refused", at))
    assert run_checks(model)["routing-covered"].verdict != run_checks(real)["routing-covered"].verdict
    result = compare(model, real)
    assert (result.agree, result.too_close, result.verdicts["routing-covered"]) == (True, 1, ("pass", "pass"))


@pytest.mark.parametrize(("delay", "agree"), [(500_000, True), (500_001, False)])
def test_times_may_differ_by_fifty_milliseconds_of_wall_time(delay, agree):
    model, real = (with_one(SECOND, SECOND, "completed", 2 * SECOND + late) for late in (0, delay))
    assert compare(model, measured(real, speed=10)).agree is agree


@pytest.mark.parametrize(("margin", "agree"), [(MILLISECOND, True), (SECOND, False)])
def test_a_request_of_one_run_only_needs_a_boundary_too(margin, agree):
    extra = with_one(CLOSES + margin, SECOND, "refused", CLOSES + margin)
    plain = run(service__keep_serving="5s")
    assert compare(plain, measured(extra)).agree is compare(measured(extra), plain).agree is agree


def test_a_model_with_a_late_sigkill_is_found_out(monkeypatch):
    right, kill_time = measured(run("sigkill"), speed=10), kubelet.kill_time
    monkeypatch.setattr(kubelet, "kill_time", lambda *times: kill_time(*times) + SECOND)
    first = compare(run("sigkill"), right).first
    assert (first.subject, first.a.at, first.b.at) == (Kind.SIGKILL_SENT, 31 * SECOND, 30 * SECOND)


def test_a_model_whose_signals_do_not_merge_is_found_out(monkeypatch):
    right = measured(run("merged-sigchld"), speed=10)
    monkeypatch.setattr(linux, "REAL_TIME", {"SIGCHLD"})
    result = compare(run("merged-sigchld"), right)
    assert ("reaped", "zombie") in [(each.a.end, each.b.end) for each in result.others if each.topic == "child"]
    assert result.verdicts["children-reaped"] == ("pass", "fail")


def test_jobs_and_exit_codes_are_compared():
    result = compare(run(), run(signals=[{"at": "1s", "signal": "SIGKILL"}]))
    found = {each.topic: (each.a.end, each.b.end) for each in result.others if each.a and each.b}
    assert (found["job"], found["exit-code"]) == (("completed", "redelivered"), ("0", "137"))
    times = [each.at for each in result.differences()]
    assert (times[0], times, len(times)) == (SECOND, sorted(times), result.difference_count)


def test_what_a_probe_cannot_see_is_no_difference():
    model = run(jobs__consumers=0, children__count=0)
    seen = [e for e in model.events if e.kind in (Kind.STOP_SIGNAL_SENT, Kind.CONTAINER_EXITED)]
    outside = replace(model, events=seen)
    assert [each for each in compare(model, measured(outside, source="probe")).others if each.topic == "event"] == []
    assert compare(model, measured(outside)).first.topic == "event"


def test_a_machine_that_was_too_slow_is_reported_as_such():
    trace = run()
    assert [compare(trace, measured(trace, lateness=late)).overloaded for late in (50_000, 50_001)] == [False, True]


def shaken(scenario, monkeypatch):
    """The model with every arrival up to 5 ms late, as on a real clock."""
    take = Arrivals.take

    def late(self, before, *routed):
        requests = take(self, before - 5 * MILLISECOND, *routed)
        for request in requests:
            request.sent_at += 4 * MILLISECOND + Random(request.number).randrange(MILLISECOND)
        return sorted(requests, key=lambda request: request.sent_at)

    with monkeypatch.context() as patch:
        patch.setattr(Arrivals, "take", late)
        return measured(sim.simulate(scenario))


KNOCK_ON = {
    "drain": {"traffic.api": {"rate": 60, "duration": {"mean": "2s"}, "connection": "direct"}},
    "pool": {
        "traffic.api": {"rate": 60, "duration": {"mean": "50ms"}, "connection": "keep-alive", "idle_connections": 2},
        "service.keep_alive": "silent",
    },
    "queue": {
        "traffic.api": {"rate": 60, "duration": {"mean": "1s"}, "connection": "direct"},
        "service.concurrency": 30,
    },
}


@pytest.mark.parametrize("mechanism", KNOCK_ON)
def test_what_follows_from_a_close_call_is_too_close_to_call(mechanism, monkeypatch, tmp_path):
    (tmp_path / "empty.toml").write_text("")
    changes = {"service.keep_serving": "1s", "routing.propagation": "500ms", **KNOCK_ON[mechanism]}
    results = []
    for seed in range(60):
        scenario = sim.load(tmp_path / "empty.toml", changes | {"seed": seed})
        results.append(compare(sim.simulate(scenario), shaken(scenario, monkeypatch)))
    assert [(seed, result.first) for seed, result in enumerate(results) if not result.agree] == []
    assert any(result.counts["follows"] for result in results)


@pytest.mark.parametrize("wrong", [{"routing__per_request": True}, {"service__keep_alive": "announce"}])
def test_a_pool_that_follows_another_rule_is_not_excused(wrong):
    model, other = run("silent-close"), measured(run("silent-close", **wrong), speed=10)
    assert compare(model, other).counts["differs"] > 10
