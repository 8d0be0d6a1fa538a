import pytest
from hypothesis import given, settings

import sim
from sim.analysis.checks import failed_checks
from sim.whatif.fix import find_fix, find_fixes
from tests.running import run
from tests.strategies import scenarios
from tui.text.labels import fix_lines

BUSY = {"traffic.a": {"in_flight": 20, "rate": 20}, "routing.propagation": 2}


def test_a_fault_behind_another_is_fixed_too():
    fix = find_fix(run({"pod.entrypoint": "script", "service.handler": "none"}), "signal-delivered")
    assert fix.changes == {"pod.entrypoint": "exec", "service.handler": "self-pipe"}


def test_a_fix_says_what_it_changed_and_what_still_fails():
    trace = run(BUSY | {"service.close_dependencies": "first"})
    assert fix_lines(trace, find_fix(trace, "dependencies-last")) == [
        'Fix: service.close_dependencies = "last"',
        "Tried on the model: failed 20 → 0, exit at 0.0 s → 1.0 s",
        "Still fails: routing-covered",
    ]


def test_a_fix_does_not_trade_one_failure_for_another():
    fix = find_fix(run(BUSY | {"pod.entrypoint": "script"}), "exit-in-time")
    assert (list(fix.changes), fix.still_fails) == (["pod.entrypoint", "service.keep_serving"], [])


def test_a_cancelled_request_gets_the_time_that_it_needs():
    trace = run({"traffic.a": {"in_flight": 1, "duration": 40}})
    assert find_fix(trace, trace.requests[0]).trace.unserved == []


def test_for_a_reset_request_a_defined_answer_is_enough():
    trace = sim.simulate(sim.load("shell-pid1"))
    assert find_fix(trace, trace.unserved[0]).changes == {"pod.entrypoint": "script-exec"}


@pytest.mark.parametrize(("name", "check"), [("stuck-child", "children-reaped"), ("interview", "exit-in-time")])
def test_no_fix_is_offered_where_none_works_or_none_is_needed(name, check):
    assert find_fix(sim.simulate(sim.load(name)), check) is None


@given(scenarios())
@settings(max_examples=60)
def test_every_fix_that_is_offered_works(scenario):
    for check, fix in find_fixes(sim.simulate(scenario)).items():
        if fix:
            failing = failed_checks(sim.simulate(sim.change(scenario, fix.changes)))
            assert check not in failing
            assert failing == fix.still_fails


@pytest.mark.parametrize("hook", ["31s", "never"])
def test_a_hook_that_overruns_gets_a_fix(hook):
    assert find_fix(sim.simulate(sim.load("interview", {"pod.pre_stop": hook})), "exit-in-time").still_fails == []
