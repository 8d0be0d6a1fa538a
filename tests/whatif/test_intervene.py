from functools import partial

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import sim
from sim.scenario.loading import built_in
from sim.trace.events import POD, Kind
from sim.trace.state import moment_at, state_of
from sim.units import SECOND
from sim.whatif.intervene import hang_child, send_signal, take_telemetry_down, takes_effect

ACTS = [partial(send_signal, signal="SIGTERM"), partial(send_signal, signal="SIGKILL"), hang_child, take_telemetry_down]
INTERVIEW = sim.simulate(sim.load("interview"))


def past(trace, now):
    moment = moment_at(trace, now)
    requests = [(each.name, state_of(each, moment)) for each in trace.requests if each.sent_at <= now]
    return trace.events[: moment.event + 1], requests


@given(st.sampled_from(built_in()), st.sampled_from(ACTS), st.data())
def test_the_past_stays_the_same_even_at_the_instant_of_an_event(scenario, act, data):
    before = sim.simulate(scenario)
    exit_at = before.time_of(Kind.CONTAINER_EXITED, POD)
    now = data.draw(st.sampled_from([event.at for event in before.events]) | st.integers(0, exit_at))
    try:
        after = sim.simulate(act(before, now))
    except sim.InputError:
        assume(False)
    assert past(after, now) == past(before, now)
    assert takes_effect(now) in [e.at for e in after.all(Kind.FAULT) + after.all(Kind.EXTRA_SIGNAL_SENT)]


def test_a_child_that_is_already_leaving_can_still_hang():
    summary = sim.summarize(sim.simulate(hang_child(INTERVIEW, 25 * SECOND, "child-2")))
    assert summary["children"] == {"reaped": 1, "killed": 1, "zombies": 0}


def test_a_flush_under_way_is_caught_by_the_outage():
    changed = take_telemetry_down(INTERVIEW, INTERVIEW.time_of(Kind.FLUSH_STARTED))
    assert sim.summarize(sim.simulate(changed))["flush"] == "timed-out"


def test_each_child_hangs_only_once():
    trace = INTERVIEW
    for _ in range(2):
        trace = sim.simulate(hang_child(trace, SECOND))
    assert [fault.child for fault in trace.scenario.faults] == [1, 2]
    with pytest.raises(sim.InputError, match="no child"):
        hang_child(trace, SECOND)
