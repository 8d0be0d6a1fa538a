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
            edges = [0, *(time for period in lane.periods for time in period[:2]), timeline.end]
            points = [0, *(point.at for point in lane.points), timeline.end]
            assert (edges, points) == (sorted(edges), sorted(points)), scenario.name
            for language in text.LANGUAGES:
                text.set_language(language)
                assert all(text.say(each.label) for each in (lane, *lane.periods, *lane.points, *timeline.limits))
        marked = sum(point.times for lane in timeline.lanes if lane.group == "unserved" for point in lane.points)
        assert marked == len(trace.unserved)


def test_the_textbook_exit():
    timeline, lane = timeline_of(sim.simulate(sim.load("interview"))), lanes("interview")
    limits = [limit[:3] for limit in timeline.limits]
    assert limits == [("deadline", 25 * SECOND, True), ("sigkill", 30 * SECOND, False)]
    assert kinds(lane["service"].periods) == ["draining", "finalizing"]
    assert kinds(lane["child 2"].points) == ["signal", "reaped"]
    assert lane["in flight"].gauge.at(0) == 200


def test_a_signal_that_never_arrives_leaves_the_service_running():
    lane = lanes("shell-pid1")
    assert (kinds(lane["service"].periods), kinds(lane["service"].points)) == (["running"], ["dropped", "exit"])
    assert kinds(lane["kubelet"].points) == ["signal", "sigkill"]


def test_an_abandoned_job_waits_for_its_lease_and_goes_elsewhere():
    job = lanes("interview", {"jobs.on_stop": "abandon", "service.keep_serving": "1s"})["job"]
    assert kinds(job.periods) == ["working", "leased", "elsewhere"]


def test_a_long_grace_does_not_squeeze_the_run():
    assert timeline_of(sim.simulate(sim.load("interview", {"pod.grace": "1h"}))).end < 30 * SECOND


def test_what_was_not_observed_has_no_lane():
    trace = sim.simulate(sim.load("interview"))
    outside = [event for event in trace.events if event.kind in (Kind.STOP_SIGNAL_SENT, Kind.CONTAINER_EXITED)]
    seen = timeline_of(replace(trace, source="probe", events=outside, requests=[]))
    assert ([lane.group for lane in seen.lanes], kinds(seen.limits)) == (["kubelet", "service"], ["sigkill"])
    assert timeline_of(replace(trace, events=[], requests=[])).end == SECOND


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 20))))
def test_a_gauge_shows_the_most_of_each_step(stays):
    gauge = Gauge([start for start, _ in stays], [start + length for start, length in stays])
    counts = [sum(start <= time < start + length for start, length in stays) for time in range(60)]
    assert gauge.peaks(60, 12) == [max(counts[step : step + 5]) for step in range(0, 60, 5)]
