import pytest
from hypothesis import given, settings

import sim
from sim.analysis.causes import why
from sim.analysis.checks import failed_checks
from sim.analysis.outcomes import child_ends, job_outcomes
from sim.scenario.settings import setting
from tests.strategies import scenarios
from tui.text import say


def test_a_reset_leads_back_to_the_entry_point():
    trace = sim.simulate(sim.load("shell-pid1"))
    reset = next(request for request in trace.requests if request.end == "reset")
    chain = why(trace, reset)
    assert [say(link.text) for link in chain] == [
        f"{reset.name} is reset",
        "the kubelet sends SIGKILL to the container",
        "the app is still running, and has not begun to stop",
        "the app never gets SIGTERM",
        "SIGTERM is dropped: sh is PID 1 and has no handler for it",
        'pod.entrypoint = "script"',
    ]
    assert [link.moment and link.moment.at for link in chain] == [30e6, 30e6, 30e6, None, 0, None]


@pytest.mark.parametrize(
    ("name", "subject"), [("interview", "job-1"), ("interview", "child-2"), ("interview", "jobs-safe")]
)
def test_what_went_well_blames_no_setting(name, subject):
    chain = why(sim.simulate(sim.load(name)), subject)
    assert chain
    assert not any(link.setting for link in chain)


@given(scenarios())
@settings(max_examples=300)
def test_every_failure_leads_back_to_a_setting(scenario):
    trace = sim.simulate(scenario)
    jobs = [job for job, outcome in job_outcomes(trace).items() if outcome.end != "completed"]
    children = [child for child, end in child_ends(trace).items() if end != "reaped"]
    for subject in [*failed_checks(trace), *jobs, *children, *trace.unserved[:5], *trace.unserved[-5:]]:
        chain = why(trace, subject)
        assert all(say(link.text) for link in chain)
        assert chain[-1].setting, [say(link.text) for link in chain]
        assert setting(scenario, chain[-1].setting)


def test_a_request_can_be_named_and_an_unknown_name_is_an_error():
    trace = sim.simulate(sim.load("sigkill"))
    assert why(trace, trace.unserved[0].name) == why(trace, trace.unserved[0])
    with pytest.raises(sim.InputError, match="exit-in-time"):
        why(trace, "exit-on-time")
