"""The kubelet's timing, as read from `killContainer` in Kubernetes 1.36."""

import pytest

from sim.trace.events import SIDECAR, Kind
from tests.running import run, summary

FAILS_EARLY = {"pod.pre_stop": 5, "pod.pre_stop_fails_after": 0.1}


@pytest.mark.parametrize(
    ("grace", "hook", "term", "kill"),
    [
        (30, 0, 0, 30),
        (30, 0.4, 0.4, 30.4),
        (30, 5, 5, 30),
        (30, 5.9, 5.9, 30.9),
        (30, 10, 10, 30),
        (30, 27.9, 27.9, 30.9),
        (30, 28, 28, 30),
        (30, 29, 29, 31),
        (30, 29.5, 29.5, 31.5),
        (30, 30, 30, 32),
        (30, "never", 30, 32),
        (30, FAILS_EARLY, 0.1, 30.1),
        (5, 20, 5, 7),
        (100, 50, 50, 100),
        (30, 50, 30, 32),  # the spec says 100, and the delete request's 30 replaces it
        (1, 0, 0, 2),
        (1, 10, 1, 3),
        (0, 0, 0, 2),
        (0, 10, 1, 3),
    ],
)
def test_when_the_two_signals_come(grace, hook, term, kill):
    hook = hook if isinstance(hook, dict) else {"pod.pre_stop": hook}
    result = summary({"pod.grace": grace, "service.handler": "none", **hook})
    assert (result["stop_signal_at"], result["sigkill_at"], result["exit_code"]) == (term, kill, 137)


@pytest.mark.parametrize(
    ("grace", "app_exits", "hook", "term", "kill"),
    [(30, 12.5, 0, 12.5, 30.5), (30, 12.5, 3.6, 12.5, 31.5), (30, 4, 10, 10, 30), (5, 20, 0, 5, 7)],
)
def test_a_native_sidecar_waits_for_the_app_out_of_the_same_grace(grace, app_exits, hook, term, kill):
    sidecar = {"kind": "native", "pre_stop": hook, "exit_takes": "never"}
    trace = run({"pod.grace": grace, "service.keep_serving": app_exits, "sidecar": sidecar})
    assert trace.time_of(Kind.STOP_SIGNAL_SENT, SIDECAR) == term * 1e6
    assert trace.time_of(Kind.SIGKILL_SENT, SIDECAR) == kill * 1e6


def test_an_ordinary_sidecar_is_signalled_while_the_apps_hook_runs():
    assert run({"pod.pre_stop": 10, "sidecar.kind": "ordinary"}).time_of(Kind.STOP_SIGNAL_SENT, SIDECAR) == 0


def test_sigkill_wins_a_tie_with_a_completion():
    result = summary({"pod.pre_stop": 5, "traffic.a.in_flight": 1, "traffic.a.duration": 30})
    assert (result["exit_code"], result["requests"]["reset"]) == (137, 1)


def test_a_completion_wins_a_tie_with_the_drain_deadline():
    assert summary({"traffic.a.in_flight": 1, "traffic.a.duration": 25})["requests"]["completed"] == 1


def test_a_container_that_ends_during_its_hook_gets_no_stop_signal():
    result = summary({"pod.pre_stop": 10, "signals": [{"at": 2}]})
    assert (result["stop_signal_at"], result["exit_at"], result["exit_code"]) == (None, 2, 0)
