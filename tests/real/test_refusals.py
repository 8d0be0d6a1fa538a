"""What a machine cannot do is said, with exit status 3, and never shown as a fault of the service."""

import json
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

import sim
from sim.analysis.compare import compare
from sim.reading.files import SHIPPED
from sim.real.capacity import refuse_if_mistimed
from sim.trace.trace import Measurement
from sim.units import MILLISECOND

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@on_linux
@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--speed", "0"], 2, "--speed: must be between"),
        (["--speed", "nan"], 2, "--speed: must be between"),
        (["--speed", "100"], 3, "lower --speed"),
        (["--set", "traffic.api.in_flight=20000"], 3, "connections at once"),
        (["--set", "children.count=500"], 3, "at most 100 children"),
        (["--set", "routing.propagation=2h", "--set", "traffic.api.rate=0"], 3, "raise --speed"),
    ],
)
def test_too_much_is_refused_before_anything_starts(gracelab, options, status, words):
    result = gracelab("run", "interview", "--real", *options)
    assert (result.status, result.out) == (status, "")
    assert words in result.err


def test_speed_without_real_is_not_passed_over(gracelab):
    assert gracelab("run", "interview", "--speed", "10").status == 2


def test_another_system(gracelab, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    result = gracelab("run", "interview", "--real")
    assert result.status == 3 and "need Linux" in result.err


@on_linux
def test_a_missing_shell(gracelab, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = gracelab("run", "shell-form", "--real")
    assert result.status == 3 and "needs dash" in result.err


@pytest.mark.real
@pytest.mark.skipif(not shutil.which("unshare"), reason="needs unshare")
def test_with_no_namespaces_only_what_needs_no_pid_1_runs():
    def run(*arguments):
        # The limit belongs to the user namespace that is made here, and goes with it.
        forbid = 'echo 0 > /proc/sys/user/max_pid_namespaces && exec "$@"'
        command = ["unshare", "-Ur", "sh", "-c", forbid, "sh", sys.executable, "-m", "tui", "run", "--real", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    plain = run("interview", "--speed", "10", "--set", "traffic.api=false", "--set", "jobs.consumers=0")
    assert plain.returncode == 0 and "nothing ran as PID 1" in plain.stderr
    refused = run("shell-pid1")
    assert refused.returncode == 3 and "pod.share_pid_namespace=true" in refused.stderr
    shared = run("shared-pid", "--json", "--set", "jobs.consumers=0", "--set", "routing.propagation=0")
    assert json.loads(shared.stdout)["exit_code"] == 143


@pytest.mark.parametrize(
    ("name", "late_ms", "refused"),
    [("interview", 100, False), ("interview", 1100, True), ("sigkill", 20, False), ("sigkill", 100, True)],
)
def test_a_late_run_may_not_blame_the_service(name, late_ms, refused):
    forecast = sim.simulate(sim.load("interview"))
    run = replace(sim.simulate(sim.load(name)), measurement=Measurement(1, late_ms * MILLISECOND))
    if refused:
        with pytest.raises(sim.Unsupported, match="could not keep time"):
            refuse_if_mistimed(run, forecast)
    else:
        refuse_if_mistimed(run, forecast)


def test_the_recording_is_labelled_and_still_agrees_with_the_model():
    recording = sim.load_trace(SHIPPED / "recordings" / "interview.jsonl")
    assert recording.source == "real" and recording.measurement.recording
    assert compare(sim.simulate(sim.load("interview")), recording).agree
