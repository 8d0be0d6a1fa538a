from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import sim
from sim.analysis.gauge import Gauge
from sim.analysis.lanes import timeline_of
from sim.scenario.loading import built_in
from sim.trace.events import Kind
from sim.units import SECOND
from tui import text


def lanes(name, changes=None):
    timeline = timeline_of(sim.simulate(sim.load(name, changes or {})))
    return {text.say(lane.label): lane for lane in timeline.lanes}


def kinds(items):
    return [item.kind for item in items]


def test_every_lane_is_in_order_on_the_axis_and_has_words_in_both_languages():
    for scenario in built_in():
        trace = sim.simulate(scenario)
        timeline = timeline_of(trace)
        for lane in timeline.lanes:
            edges = [0, *(time for span in lane.spans for time in span[:2]), timeline.end]
            marks = [0, *(mark.at for mark in lane.marks), timeline.end]
            assert (edges, marks) == (sorted(edges), sorted(marks)), scenario.name
            for language in text.LANGUAGES:
                text.set_language(language)
                assert all(text.say(each.label) for each in (lane, *lane.spans, *lane.marks, *timeline.lines))
        marked = sum(mark.times for lane in timeline.lanes if lane.group == "unserved" for mark in lane.marks)
        assert marked == len(trace.unserved)


def test_the_textbook_exit():
    timeline, lane = timeline_of(sim.simulate(sim.load("interview"))), lanes("interview")
    assert [line[:3] for line in timeline.lines] == [("deadline", 25 * SECOND, True), ("sigkill", 30 * SECOND, False)]
    assert kinds(lane["service"].spans) == ["draining", "finalizing"]
    assert kinds(lane["child 2"].marks) == ["signal", "reaped"]
    assert lane["in flight"].level.at(0) == 200


def test_a_signal_that_never_arrives_leaves_the_service_running():
    lane = lanes("shell-pid1")
    assert (kinds(lane["service"].spans), kinds(lane["service"].marks)) == (["running"], ["dropped", "exit"])
    assert kinds(lane["kubelet"].marks) == ["signal", "sigkill"]


def test_an_abandoned_job_waits_for_its_lease_and_goes_elsewhere():
    job = lanes("interview", {"jobs.on_stop": "abandon", "service.keep_serving": "1s"})["job"]
    assert kinds(job.spans) == ["working", "leased", "elsewhere"]


def test_a_long_grace_does_not_squeeze_the_run():
    assert timeline_of(sim.simulate(sim.load("interview", {"pod.grace": "1h"}))).end < 30 * SECOND


def test_what_was_not_observed_has_no_lane():
    trace = sim.simulate(sim.load("interview"))
    outside = [event for event in trace.events if event.kind in (Kind.STOP_SIGNAL_SENT, Kind.CONTAINER_EXITED)]
    seen = timeline_of(replace(trace, source="probe", events=outside, requests=[]))
    assert ([lane.group for lane in seen.lanes], kinds(seen.lines)) == (["kubelet", "service"], ["sigkill"])
    assert timeline_of(replace(trace, events=[], requests=[])).end == SECOND


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 20))))
def test_a_level_shows_the_most_of_each_step(stays):
    level = Gauge([start for start, _ in stays], [start + length for start, length in stays])
    counts = [sum(start <= time < start + length for start, length in stays) for time in range(60)]
    assert level.peaks(60, 12) == [max(counts[step : step + 5]) for step in range(0, 60, 5)]
