import sim
from sim.analysis.history import Thread, history
from sim.trace.events import Kind


def keys(trace, subject):
    return [entry.text.key.partition(".")[2] for entry in history(trace, subject)]


def test_a_refused_request_is_retried_or_lost():
    for name, last in (("interview", "retried"), ("routing-lag", "lost")):
        trace = sim.simulate(sim.load(name))
        assert keys(trace, trace.requests[-1]) == ["routed", "end.refused", last]
    assert keys(trace, "routing-covered") == ["routed", "end.refused", "lost"]


def test_a_thread_has_only_its_own_events_and_an_event_has_its_causes():
    trace = sim.simulate(sim.load("interview"))
    assert keys(trace, Thread("app", "worker-1")) == ["thread-started"]
    led = keys(trace, trace.first(Kind.SHUTDOWN_BEGAN))
    assert (led[0], led[-1]) == ("pod-deleted", "shutdown-began") and "handler-ran" in led
