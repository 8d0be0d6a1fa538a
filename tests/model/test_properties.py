"""What must hold in every run, whatever is wrong with the service."""

import sys

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim.analysis.outcomes import job_outcomes
from sim.trace.events import APP, POD, Kind
from sim.trace.requests import ENDS
from tests.strategies import scenarios


@given(scenarios())
@settings(max_examples=300)
def test_each_request_ends_exactly_once_and_in_order(scenario):
    trace = sim.simulate(scenario)
    gone = trace.time_of(Kind.PROCESS_EXITED, APP)
    assert len({request.name for request in trace.requests}) == len(trace.requests)
    for request in trace.requests:
        assert request.end in ENDS
        times = [request.sent_at, request.accepted_at, request.started_at, request.ended_at]
        assert (known := [time for time in times if time is not None]) == sorted(known)
        assert request.accepted_at is None or request.ended_at <= gone
        if request.end == "completed" and request.cause is None:
            assert request.ended_at - request.started_at == request.work


@given(scenarios(), st.integers(1, 3))
def test_no_more_requests_run_at_once_than_there_are_workers(scenario, workers):
    trace = sim.simulate(sim.change(scenario, {"service.concurrency": workers}))
    ran = [request for request in trace.requests if request.started_at is not None]
    for time in {request.started_at for request in ran}:
        assert sum(request.started_at <= time < request.ended_at for request in ran) <= workers


@given(scenarios())
@settings(max_examples=200)
def test_nothing_happens_in_a_process_after_it_dies(scenario):
    trace = sim.simulate(scenario)
    for exited in trace.all(Kind.PROCESS_EXITED):
        after = {event.kind for event in trace.events[exited.id + 1 :] if event.subject == exited.subject}
        assert after <= {Kind.PROCESS_REAPED}
    gone = trace.first(Kind.PROCESS_EXITED, APP)
    assert not [event for event in trace.events[gone.id :] if event.detail == "here"]


@given(scenarios())
def test_every_job_is_lost_or_acknowledged_in_the_end(scenario):
    trace = sim.simulate(scenario)
    for job, outcome in job_outcomes(trace).items():
        assert outcome.lost != bool(trace.all(Kind.JOB_EFFECT, job))
        assert trace.all(Kind.JOB_ACKED, job)


@given(scenarios(), st.integers(1, 40))
def test_more_grace_never_adds_a_kill(scenario, more):
    # A hook that overruns is cut at the grace, so more grace would move the signal itself.
    scenario = sim.change(scenario, {"pod.pre_stop": min(scenario.pod.pre_stop, scenario.pod.grace) / 1e6})
    longer = sim.change(scenario, {"pod.grace": scenario.pod.grace // 10**6 + more})
    if sim.simulate(longer).first(Kind.SIGKILL_SENT, POD):
        assert sim.simulate(scenario).first(Kind.SIGKILL_SENT, POD)


@given(scenarios())
def test_the_same_seed_gives_the_same_trace_and_it_survives_a_file(tmp_path_factory, scenario):
    path = tmp_path_factory.getbasetemp() / "property.jsonl"
    sim.save_trace(sim.simulate(scenario), path)
    assert msgspec.structs.astuple(sim.load_trace(path)) == msgspec.structs.astuple(sim.simulate(scenario))


def test_nothing_of_a_finished_model_holds_on_to_its_trace():
    # The collector does not count requests or events, so a loop over `simulate` would pile them up.
    trace, alone = sim.simulate(sim.load("stop-accepting")), [[]]
    holders = [sys.getrefcount(trace.requests), sys.getrefcount(trace.events), sys.getrefcount(alone[0])]
    assert len(set(holders)) == 1


def test_turning_a_knob_keeps_the_traffic():
    def traffic(changes):
        return [(each.name, each.sent_at, each.work) for each in sim.simulate(sim.load("interview", changes)).requests]

    assert traffic({}) == traffic({"pod.pre_stop": "2s", "service.concurrency": 50, "children.count": 7})
    assert traffic({}) != traffic({"seed": 2})
