"""The comparison excuses what an inexact clock can do, and nothing else."""

import pytest
from msgspec.structs import replace

import sim
from sim import linux
from sim.analysis.checks import failed_checks, run_checks
from sim.analysis.compare import compare
from sim.model import kubelet
from sim.scenario.loading import built_in
from sim.scenario.schema import Scenario
from sim.trace.events import Kind
from sim.trace.requests import Request
from sim.units import MILLISECOND, SECOND
from tests.analysis.shaking import measured, shaken

CLOSES, DEADLINE = 5 * SECOND, 25 * SECOND


def run(name="interview", **changes):
    return sim.simulate(sim.load(name, {key.replace("__", "."): value for key, value in changes.items()}))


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
    assert result.tipped_checks == ["routing-covered"]


@pytest.mark.parametrize(("delay", "agree"), [(500_000, True), (500_001, False)])
def test_times_may_differ_by_fifty_milliseconds_of_wall_time(delay, agree):
    model, real = (with_one(SECOND, SECOND, "completed", 2 * SECOND + late) for late in (0, delay))
    assert compare(model, measured(real, speed=10)).agree is agree


@pytest.mark.parametrize(("margin", "agree"), [(MILLISECOND, True), (SECOND, False)])
def test_a_request_of_one_run_only_needs_a_boundary_too(margin, agree):
    extra = with_one(CLOSES + margin, SECOND, "refused", CLOSES + margin)
    plain = run(service__keep_serving="5s")
    assert compare(plain, measured(extra)).agree is compare(measured(extra), plain).agree is agree


def test_the_last_direct_client_is_a_close_call_though_a_sidecar_lives_on():
    model = run("shared-pid", sidecar__kind="ordinary", sidecar__exit_takes="20s", traffic__api__connection="direct")
    last = replace(model.requests[-1], number=10**6)
    last.sent_at = last.ended_at = max(event.at for event in model.all(Kind.PROXY_CAUGHT_UP)) - MILLISECOND
    model = replace(model, requests=[request for request in model.requests if request.sent_at < last.sent_at])
    result = compare(replace(model, requests=[*model.requests, last]), measured(model))
    assert (result.verdict, result.too_close) == ("agree", 1)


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


KNOCK_ON = {
    "drain": {"traffic.api": {"in_flight": 0, "rate": 60, "duration": {"mean": "2s"}, "connection": "direct"}},
    "pool": {
        "traffic.api": {"rate": 60, "duration": {"mean": "50ms"}, "connection": "keep-alive", "idle_connections": 2},
        "service.keep_alive": "silent",
        "routing.notices_close": "200ms",
    },
    "queue": {
        "traffic.api": {"rate": 60, "duration": {"mean": "1s"}, "connection": "direct"},
        "service.concurrency": 30,
    },
}


LONG_QUEUE = {
    "seed": 26,
    "routing.propagation": "5s",
    "traffic.api": {"rate": 60, "in_flight": 0, "duration": {"mean": "1s"}},
    "service": {"concurrency": 30, "keep_serving": "5s", "drain_deadline": "8s"},
}


def crowded(mechanism, seed):
    common = {"service.keep_serving": "1s", "routing.propagation": "500ms", "seed": seed}
    return sim.change(Scenario(), common | KNOCK_ON[mechanism])


@pytest.mark.parametrize("mechanism", KNOCK_ON)
def test_what_follows_from_a_close_call_is_no_difference(mechanism):
    scenarios = [crowded(mechanism, seed) for seed in range(60)]
    results = [compare(sim.simulate(scenario), shaken(scenario)) for scenario in scenarios]
    assert [(seed, result.first) for seed, result in enumerate(results) if result.difference_count] == []
    assert any(result.counts["follows"] for result in results)


@pytest.mark.parametrize("wrong", [{"routing__per_request": True}, {"service__keep_alive": "announce"}])
def test_a_pool_that_follows_another_rule_is_not_excused(wrong):
    model, other = run("silent-close"), measured(run("silent-close", **wrong), speed=10)
    assert compare(model, other).counts["differs"] > 10


def test_a_close_call_does_not_excuse_the_backlog_behind_it():
    queue = sim.change(Scenario(), LONG_QUEUE)
    reset = shaken(sim.change(queue, {"service.serve_backlog": False}), speed=10)
    result = compare(sim.simulate(queue), reset)
    assert [sim.summarize(each)["requests"]["reset"] > 100 for each in (result.a, result.b)] == [False, True]
    assert (result.verdict, result.counts["follows"]) == ("differ", 0)
    assert result.counts["differs"] > 100
    assert result.verdicts["routing-covered"] == ("pass", "fail")


def with_requests(*rows, **changes):
    """A run that closes at 5 s and cancels at 25 s, with these requests alone."""
    return replace(run(service__keep_serving="5s", **changes), requests=list(rows))


def served(number, sent, started, work, **more):
    sent, started, work = (round(seconds * SECOND) for seconds in (sent, started, work))
    return Request("api", number, 1, sent, work, started, started, started + work, "completed", **more)


def refused(request):
    return replace(request, accepted_at=None, started_at=None, ended_at=request.sent_at, end="refused", reused=False)


def statuses(ours, theirs, **changes):
    result = compare(with_requests(*ours, **changes), measured(with_requests(*theirs, **changes)))
    return [pair.status for pair in result.pairs]


@pytest.mark.parametrize(
    ("behind", "status"),
    [
        (served(2, 6, 7, 1), "follows"),
        (served(2, 6, 9, 1), "late"),  # it waited on after the close call had left
        (replace(served(2, 6, 7, 1), ended_at=10 * SECOND), "late"),  # it also took longer
        (replace(served(2, 6, 7, 1), end="failed", ended_at=9 * SECOND), "differs"),  # it had the time to finish
    ],
)
def test_a_close_call_excuses_a_wait_only_while_it_holds_the_worker(behind, status):
    close = served(1, 4.999, 4.999, 2.001)
    assert statuses([close, behind], [refused(close), served(2, 6, 6, 1)], service__concurrency=1) == ["close", status]


def test_a_close_call_that_left_one_connection_excuses_one_request():
    close, later = served(1, 4.999, 4.999, 0.5), [served(n, 4 + n, 4 + n, 9, reused=True) for n in (2, 3)]
    pooled = {"traffic__api__connection": "keep-alive", "traffic__api__idle_connections": 0}
    found = statuses([close, *later], map(refused, [close, *later]), service__keep_alive="keep", **pooled)
    assert found == ["close", "follows", "differs"]


def test_a_close_call_that_took_a_place_in_the_backlog_excuses_one_request():
    def left_waiting(number, sent, end):
        return replace(refused(served(number, sent, sent, 1)), end=end, ended_at=9 * SECOND)

    full = [left_waiting(1, 5.001, "reset"), left_waiting(2, 6, "refused"), left_waiting(3, 7, "refused")]
    roomy = [served(1, 5.001, 5.001, 1), left_waiting(2, 6, "reset"), left_waiting(3, 7, "reset")]
    assert statuses(full, roomy, service__admission="stop-accepting") == ["close", "follows", "differs"]


def test_arriving_at_a_gate_does_not_excuse_what_happens_long_after():
    passed = served(1, 4.999, 4.999, 3)
    assert statuses([passed], [replace(passed, end="reset", ended_at=7 * SECOND, cause=0)]) == ["differs"]


def tipped(close_calls, among, lost_in_both=0, end="cancelled", lateness=0, **changes):
    """Requests that were due at the deadline complete in one run, and are cut in the other."""
    short = [served(number, 0, 0, 1) for number in range(among - close_calls - lost_in_both)]
    long = [replace(served(-n - 1, 0, 0, 40), end="cancelled", ended_at=DEADLINE) for n in range(lost_in_both)]
    due = [served(among + number, 0, 0, 24.999) for number in range(close_calls)]
    cut = [replace(request, end=end, ended_at=DEADLINE) for request in due]
    real = measured(with_requests(*short, *long, *cut, **changes), lateness=lateness)
    return compare(with_requests(*short, *long, *due), real)


def reasons(result):
    assert result.verdict == ("inconclusive" if result.doubts else "agree")
    assert result.agree is (not result.doubts)
    return [" ".join(doubt).strip() for doubt in result.doubts]


@pytest.mark.parametrize(
    ("close_calls", "among", "doubts"), [(2, 65, []), (3, 99, ["too-close"]), (3, 100, []), (4, 100, ["too-close"])]
)
def test_agreement_allows_three_per_cent_of_close_calls_or_two(close_calls, among, doubts):
    assert reasons(tipped(close_calls, among, lost_in_both=4)) == doubts


def test_a_check_that_plainly_fails_in_one_run_is_not_lost_among_the_close_calls():
    assert reasons(tipped(2, 1000, lost_in_both=20, end="reset")) == []
    assert reasons(tipped(3, 1000, lost_in_both=20, end="reset")) == ["check requests-settled"]


@pytest.mark.parametrize(("dies_for", "doubts"), [(70_000, []), (5_000, ["check routing-covered"])])
def test_requests_seen_to_come_while_a_real_process_was_dying_cast_no_doubt(dies_for, doubts):
    model = run(signals=[{"at": 0, "signal": "SIGKILL"}])
    events = [replace(each, at=dies_for) if each.kind.endswith("exited") else each for each in model.events]
    requests = [
        replace(each, end="reset", retried=False) if 0 < each.sent_at < 70_000 else each for each in model.requests
    ]
    result = compare(model, measured(replace(model, events=events, requests=requests), speed=10))
    assert (result.too_close, result.tipped_checks, reasons(result)) == (3, ["routing-covered"], doubts)


def test_losses_in_one_run_only_are_not_lost_among_many_requests():
    assert reasons(tipped(20, 1000)) == ["losses"]


def test_a_close_call_may_be_the_doing_of_a_setting_that_differs():
    assert reasons(tipped(0, 100, pod__grace="31s")) == []
    assert reasons(tipped(1, 100, pod__grace="31s")) == ["settings pod.grace"]


@pytest.mark.parametrize("other", ["interview", "sigkill"])
def test_a_late_run_neither_agrees_nor_differs(other):
    assert reasons(compare(run(), measured(run(other), lateness=50_001))) == ["late"]


def test_a_speed_that_hides_whole_seconds_shows_nothing():
    quiet = {"traffic__api": False, "jobs__consumers": 0}
    slow_flush = measured(run(service__flush="3s", service__flush_limit="5s", **quiet), speed=100)
    assert reasons(compare(run(**quiet), slow_flush)) == ["coarse"]


def test_a_probe_with_no_traffic_shows_too_little():
    idle = run(traffic__api=False, jobs__consumers=0, children__count=0)
    assert reasons(compare(measured(idle, source="probe"), measured(idle, source="probe"))) == ["idle"]


def test_a_failure_that_a_probe_cannot_see_is_not_agreed_on():
    model = run("early-ack", traffic__api={"in_flight": 5, "rate": 0, "duration": "1s"})
    assert "jobs-safe" in failed_checks(model)
    assert reasons(compare(model, measured(model, source="probe"))) == ["unseen jobs-safe"]
