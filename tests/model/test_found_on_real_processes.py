"""Rules that the model lacked until real processes showed them."""

from sim.trace.events import POD, Kind
from sim.units import SECOND
from tests.running import run, summary


def test_a_shell_catches_sigint_and_waits_on_for_its_command():
    behind_an_init = {"pod.entrypoint": "init-script"}
    assert summary(behind_an_init)["exit_code"] == 143
    assert summary(behind_an_init | {"pod.stop_signal": "SIGINT"})["exit_code"] == 137


def test_sigint_ends_a_shell_that_waits_for_a_background_command_even_as_pid_1():
    changes = {"pod.entrypoint": "trap-wait-twice", "pod.pre_stop": 5, "signals": [{"at": 1, "signal": "SIGINT"}]}
    assert (summary(changes)["exit_code"], summary(changes)["exit_at"]) == (130, 1)


def test_a_probe_of_a_listener_that_accepts_nothing_fails_only_at_its_timeout():
    def first_failure(admission):
        slow = {"traffic.a.in_flight": 1, "traffic.a.duration": 20, "routing.removed_by": "readiness"}
        return run(slow | {"service.admission": admission}).time_of(Kind.PROBE_FAILED)

    assert first_failure("stop-accepting") == first_failure("close") + SECOND


def test_the_stop_signal_is_sent_even_if_a_fatal_one_shares_its_instant():
    trace = run({"pod.share_pid_namespace": True, "service.handler": "none", "signals": [{"at": 0}]})
    assert trace.first(Kind.STOP_SIGNAL_SENT, POD)
