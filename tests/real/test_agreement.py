"""A quick sample of what `agreement.py` runs in full, and proof that the comparison can fail."""

import shutil
import sys

import pytest

import sim
from sim import linux
from sim.analysis.causes import why
from sim.analysis.checks import failed_checks
from sim.analysis.compare import compare
from sim.analysis.outcomes import child_ends
from sim.model import kubelet
from sim.protocol.runtimes import LAUNCHER_LINGERS
from sim.real import proc
from sim.real.capacity import was_late
from sim.real.run import run_real
from sim.trace.events import APP, Kind
from sim.units import SECOND
from tests.analysis import power
from tests.real.random_scenarios import QUICK_SEEDS, drains, random_scenario

pytestmark = [pytest.mark.real, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

# The built-in scenarios, cut down from half a minute to a few seconds.
SHORT = {
    "pod.grace": 3,
    "routing.propagation": 1,
    "traffic.api.in_flight": 40,
    "traffic.api.rate": 20,
    "jobs.duration": 0.7,
    "jobs.lease": 0.9,
}
DRAINS = {"service.drain_deadline": 1.2, "children.wait_limit": 1}


def measure(scenario, speed=8):
    """A run is repeated only if its own timers show that the machine was too busy, never for what it found."""
    for _ in range(4):
        try:
            if not was_late(trace := run_real(scenario, speed)):
                return trace
        except sim.Unsupported as refusal:
            if "could not keep time" not in str(refusal):
                raise
        speed /= 2
    pytest.fail("this machine is too busy to keep time")


def assert_agrees(scenario, speed=8):
    model, real = sim.simulate(scenario), measure(scenario, speed)
    assert list(compare(model, real).differences()) == []
    return model, real


def settings_blamed(trace, check):
    return [link.setting for link in why(trace, check) if link.setting]


def test_the_interview_agrees_and_its_trace_can_be_saved(tmp_path):
    model, real = assert_agrees(sim.load("interview"), 10)
    assert compare(model, real).verdict == "agree"
    assert real.first(Kind.PROCESS_STARTED, APP).value == 1
    sim.save_trace(real, tmp_path / "real.jsonl")
    assert sim.summarize(sim.load_trace(tmp_path / "real.jsonl")) == sim.summarize(real)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("shell-form", {}),
        ("trap-wait", {}),
        ("forgot-to-block", {}),
        ("unsafe-handler", {}),
        ("restarted-call", {}),
        ("full-pipe", {}),
        ("merged-sigchld", DRAINS),
        ("inherited-mask", DRAINS),
        ("hook-eats-grace", {"pod.pre_stop": 1, "service.drain_deadline": 2, "jobs.consumers": 0}),
        ("sidecar-first", {"sidecar.exit_takes": 1.5}),
        ("shell-pid1", {"pod.stop_signal": "SIGINT", "pod.share_pid_namespace": True}),
    ],
)
def test_a_mistake_fails_in_the_same_way_for_the_same_cause(name, changes):
    model, real = assert_agrees(sim.load(name, SHORT | changes))
    failed = [check for check in failed_checks(model) if check != "routing-covered"]  # its witness may be a close call
    assert failed
    assert [settings_blamed(real, check) for check in failed] == [settings_blamed(model, check) for check in failed]


@pytest.mark.parametrize("seed", QUICK_SEEDS)
def test_a_random_scenario_agrees(seed):
    model, real = assert_agrees(random_scenario(seed), 4)
    assert drains(real) == drains(model)


def test_npm_lingering_after_the_app_is_not_taken_for_a_late_machine():
    changes = {"pod.entrypoint": "launcher-bash", "service.handler": "none", "jobs.ack": "before"}
    _, real = assert_agrees(sim.load("interview", SHORT | changes), 4)
    assert (sim.summarize(real)["exit_code"], sim.summarize(real)["jobs"]["lost"]) == (1, 1)
    assert real.measurement.lateness < LAUNCHER_LINGERS


def test_a_backlog_that_is_reset_in_the_real_run_only_is_found_out():
    [trial] = power.real_trials(measure, [("queue", "service.serve_backlog", False)])
    assert (trial.is_plain, trial.verdict) == (True, "differ")


def test_two_thousand_requests_in_flight_with_a_low_limit_on_files():
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    load = {"traffic.api.in_flight": 2000, "traffic.api.duration": {"min": 0.1, "max": 1}, "routing.propagation": 0}
    try:
        _, real = assert_agrees(sim.load("interview", load | {"jobs.consumers": 0, "children.count": 0}), 1)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert sim.summarize(real)["requests"]["completed"] == 2000


@pytest.mark.parametrize("name", ["forgot-to-block", "npm-launcher"])
def test_with_no_tini_and_a_kernel_that_forgets_wait_statuses(name, monkeypatch):
    which = shutil.which
    monkeypatch.setattr("shutil.which", lambda program: None if program == "tini" else which(program))
    monkeypatch.setattr(proc, "_kept_exit", lambda pidfd: None)
    model, real = assert_agrees(sim.load(name, SHORT))
    assert set(child_ends(real).values()) == {"killed"}
    assert settings_blamed(real, "signal-delivered") == settings_blamed(model, "signal-delivered")


def test_a_model_whose_signals_do_not_merge_is_found_out(monkeypatch):
    scenario = sim.load("signals-as-commands", SHORT | {"service.handler": "sigwait"})
    _, real = assert_agrees(scenario)
    monkeypatch.setitem(linux.REAL_TIME, "SIGTERM", 15)
    found = compare(sim.simulate(scenario), real)
    assert not found.agree
    assert {"signal-repeated", "sigkill-sent"} <= {difference.subject for difference in found.differences()}


def test_a_model_with_a_late_sigkill_is_found_out(monkeypatch):
    scenario = sim.load("sigkill", SHORT)
    _, real = assert_agrees(scenario)
    on_time = kubelet.kill_time
    monkeypatch.setattr(kubelet, "kill_time", lambda *times: on_time(*times) + 2 * SECOND)
    assert "sigkill-sent" in {difference.subject for difference in compare(sim.simulate(scenario), real).differences()}
