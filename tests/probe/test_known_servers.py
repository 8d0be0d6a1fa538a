"""A probe must see what uvicorn, gunicorn and http.server are known to do.

Each is stopped with three short and three endless requests in flight, an idle keep-alive connection, and new
connections that keep coming. gunicorn's limit of 30 s is set to 3 s.
"""

import gc
import sys

import pytest

import sim
from sim.analysis.probe.findings import findings_of
from sim.probe.server import Server
from sim.probe.stop import stop_once
from sim.scenario.schema import Scenario
from sim.trace.events import Kind
from sim.units import SECOND
from tests.probe.helpers import BIN, REAL, SERVERS, WORK, all_at_once, free_port

pytestmark = REAL

UVICORN = (BIN / "uvicorn", "--app-dir", SERVERS, "apps:asgi", "--lifespan", "off", "--port", "{port}")
GUNICORN = (BIN / "gunicorn", "--chdir", SERVERS, "apps:wsgi", "--graceful-timeout", "3", "-b", "127.0.0.1:{port}")
STANDARD = (sys.executable, SERVERS / "standard.py", "{port}")

LOAD = {
    "pod.grace": "2s",
    "routing.propagation": "1.5s",
    "traffic.short": {"in_flight": 3, "duration": "1s", "connection": "keep-alive", "idle_connections": 0},
    "traffic.long": {"in_flight": 3, "duration": "60s"},
    "traffic.idle": {"connection": "keep-alive", "idle_connections": 1},
    "traffic.new": {"rate": 10, "duration": 0},
}
PATIENT, NOT_PID_1, NO_LONG = {"pod.grace": "6s"}, {"pod.share_pid_namespace": True}, {"traffic.long": False}
CASES = {
    "gthread": ((*GUNICORN, "--threads", "8"), PATIENT),
    "sync-long": (GUNICORN, PATIENT | {"traffic.short": False}),
    "sync": (GUNICORN, PATIENT),
    "uvicorn": (UVICORN, {}),
    "uvicorn-drained": (UVICORN, NO_LONG),
    "uvicorn-not-pid-1": (UVICORN, NO_LONG | NOT_PID_1),
    "no-handler": (STANDARD, {}),
    "no-handler-not-pid-1": (STANDARD, NOT_PID_1),
    "shutdown": ((*STANDARD, "shutdown"), {}),
}


def stop(command, changes):
    port = free_port()
    server = Server(tuple(str(word).replace("{port}", str(port)) for word in command), port, WORK)
    return stop_once(server, sim.change(sim.change(Scenario(), LOAD), changes), lambda _: None)


@pytest.fixture(scope="module")
def traces():
    futures = all_at_once(stop, CASES, at_a_time=5)
    gc.enable()  # each run turns the collector off and restores it, and overlapping runs can leave it off
    return lambda name: futures[name].result()


def ends(trace, traffic):
    return [each.end for each in trace.requests if each.traffic == traffic]


def late_arrivals(trace):
    return {each.end for each in trace.requests if each.traffic == "new" and each.sent_at > SECOND // 2}


def exit_of(trace):
    summary = sim.summarize(trace)
    return summary["exit_code"], summary["exit_at"]


def found(trace):
    return {finding.name for finding in findings_of(trace)}


def test_uvicorn_refuses_announces_closes_idle_connections_and_never_cuts_a_request(traces):
    trace = traces("uvicorn")
    assert late_arrivals(trace) == {"refused"}
    assert ends(trace, "short") == ["completed"] * 3
    assert trace.first(Kind.CLOSE_ANNOUNCED) and trace.time_of(Kind.IDLE_CONNECTIONS_CLOSED) < SECOND
    killed_at = trace.time_of(Kind.SIGKILL_SENT)
    assert all(each.ended_at >= killed_at for each in trace.requests if each.traffic == "long")
    assert found(trace) == {"no-drain-deadline", "closes-before-routing", "forced-kill"}


def test_uvicorn_exits_with_0_as_pid_1_and_143_otherwise_for_the_same_drain(traces):
    first, other = traces("uvicorn-drained"), traces("uvicorn-not-pid-1")
    assert (exit_of(first)[0], exit_of(other)[0]) == (0, 143)
    assert found(first) == found(other) == {"closes-before-routing"}


def test_a_sync_worker_finishes_the_running_request_and_resets_the_queued_ones(traces):
    trace = traces("sync")
    assert ends(trace, "short") == ["completed", "reset", "reset"]
    assert ends(trace, "long") == ["reset"] * 3
    assert [each.name for each in trace.requests if each.accepted_at is not None] == ["short-1"]
    assert not trace.first(Kind.CONNECTIONS_OPEN)
    assert (exit_of(trace)[0], trace.first(Kind.ADMISSION_CLOSED).detail) == (0, "stop-accepting")
    assert {"left-in-backlog", "exit-zero-with-losses"} <= found(trace)


def test_a_sync_worker_is_cut_at_gunicorns_own_limit(traces):
    trace = traces("sync-long")
    assert (ends(trace, "long"), late_arrivals(trace)) == (["reset"] * 3, {"reset"})
    assert exit_of(trace)[0] == 0 and 3 <= exit_of(trace)[1] < 6
    assert found(trace) == {"left-in-backlog", "exits-before-drained", "exit-zero-with-losses", "children-killed"}


def test_gthread_leaves_new_connections_in_the_backlog_and_cuts_long_requests_at_its_limit(traces):
    trace = traces("gthread")
    assert (ends(trace, "short"), ends(trace, "long")) == (["completed"] * 3, ["reset"] * 3)
    assert late_arrivals(trace) == {"reset"}
    assert SECOND < trace.time_of(Kind.IDLE_CONNECTIONS_CLOSED) < 3.1 * SECOND
    assert exit_of(trace)[0] == 0 and 3 <= exit_of(trace)[1] < 6
    assert {"left-in-backlog", "exit-zero-with-losses"} <= found(trace)


def test_http_server_dies_at_once_but_serves_on_as_pid_1(traces):
    dead, deaf = traces("no-handler-not-pid-1"), traces("no-handler")
    assert (exit_of(dead)[0], ends(dead, "short") + ends(dead, "long")) == (143, ["reset"] * 6)
    assert (late_arrivals(dead), late_arrivals(deaf)) == ({"refused"}, {"completed"})
    assert "instant-death" in found(dead)
    assert found(deaf) == {"signal-ignored", "forced-kill"}


def test_http_server_deadlocks_when_its_handler_calls_shutdown(traces):
    trace = traces("shutdown")
    assert ends(trace, "short") == ["completed"] * 3
    assert trace.first(Kind.ADMISSION_CLOSED).detail == "stop-accepting"
    assert not trace.first(Kind.IDLE_CONNECTIONS_CLOSED)
    assert exit_of(trace)[0] == 137
    assert {"left-in-backlog", "forced-kill"} <= found(trace)
