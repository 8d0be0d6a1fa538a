"""The model against pods that a real kubelet stopped.

The model and real runs share the kubelet's arithmetic, so neither can check it in the other. These recordings do.
Each one's inputs become a scenario through `settings_for`, which never looks at what was recorded.
"""

import pytest

from sim.protocol.kubelet import kill_time, last_turn
from sim.trace.events import POD, SIDECAR, Kind
from sim.units import SECOND
from tests.model.recordings import FOLDER, read_recording
from tests.recorder.cases import CASES, PROBE_PERIOD, PROBE_THRESHOLD
from tests.running import run

TOLERANCE = 0.3  # seconds; the API server, the kubelet and the runtime take time, and the model gives them none

# The model is wrong about these. The real kubelet began to stop the pod this many seconds after its deletion.
BEGAN_LATE = {"g5-just-started": 0.92, "probes": 0.45, "probes-fail-on-term": 0.49}

# A scenario cannot express the whole of these. It has one deletion, and at most one sidecar.
DELETED_TWICE = [name for name, inputs in CASES.items() if "again" in inputs]
TWO_SIDECARS = [name for name, inputs in CASES.items() if len(inputs["sidecars"]) == 2]

AGREEING = [name for name in CASES if name not in [*BEGAN_LATE, *DELETED_TWICE, *TWO_SIDECARS]]


def settings_for(inputs):
    """The scenario for a recording. tests/recorder/cases.py explains the inputs."""
    app = inputs["app"]
    settings = {
        "pod.grace": inputs.get("delete_grace", inputs["grace"]),
        # The recorded program takes SIGTERM with sigwait, and has no deadline of its own.
        "service.handler": "sigwait",
        "service.keep_serving": app.get("exits", "never"),
        "service.drain_deadline": "never",
        "service.fail_readiness": inputs.get("fail_on_term", False),
        "routing.probe_period": PROBE_PERIOD,
        "routing.probe_threshold": PROBE_THRESHOLD,
    }
    if hook_fails(app):
        settings |= {"pod.pre_stop": "never", "pod.pre_stop_fails_after": hook_seconds(app)}
    else:
        settings["pod.pre_stop"] = hook_seconds(app)
    if inputs["sidecars"]:
        sidecar = inputs["sidecars"][-1]  # of two native sidecars, the last is the one that waits for the app alone
        settings |= {
            "sidecar.kind": "native" if sidecar.get("native") else "ordinary",
            "sidecar.pre_stop": hook_seconds(sidecar),
            "sidecar.exit_takes": sidecar.get("exits", "never"),
        }
    return settings


def hook_seconds(container):
    return container["hook"][1] if "hook" in container else 0


def hook_fails(container):
    match container.get("hook"):
        case ["missing", _]:
            return True
        case ["exec", _, exit_code]:
            return exit_code != 0
    return False


def recorded(recording, who, what):
    return [at for at, *event in recording["events"] if event == [who, what]]


def modelled(trace, kind, subject=POD):
    return [event.at / SECOND for event in trace.all(kind, subject)]


def about(times, late_by=0):
    return pytest.approx([time - late_by for time in times], abs=TOLERANCE)


def assert_the_model_agrees(name, late_by=0):
    recording = read_recording("kubelet", name)
    trace = run(settings_for(recording["inputs"]))
    assert_stopped_alike(recording, "app", trace, POD, late_by)
    if sidecars := recording["inputs"]["sidecars"]:
        assert_stopped_alike(recording, f"side{len(sidecars)}", trace, SIDECAR, late_by)


def assert_stopped_alike(recording, who, trace, subject, late_by):
    """Whole lists are compared, so a signal that is missing or repeated on one side is a difference too."""
    killed, exited = recorded(recording, who, "killed"), recorded(recording, who, "exit")
    assert modelled(trace, Kind.STOP_SIGNAL_SENT, subject) == about(recorded(recording, who, "term"), late_by)
    assert modelled(trace, Kind.SIGKILL_SENT, subject) == about(killed, late_by)
    assert modelled(trace, Kind.CONTAINER_EXITED, subject) == about(killed + exited, late_by)
    # Only an exec hook reports its own end.
    if hook_ended := recorded(recording, f"{who}.hook", "exit"):
        assert modelled(trace, Kind.HOOK_ENDED, subject) == about(hook_ended, late_by)
    # A forced deletion removes the pod from the API before it has an exit code.
    if (code := recording["summary"][who]["code"]) is not None:
        assert trace.first(Kind.CONTAINER_EXITED, subject).value == code


def test_every_recording_is_accounted_for():
    inputs = {file.stem: read_recording("kubelet", file.stem)["inputs"] for file in FOLDER.glob("kubelet/*.json")}
    assert inputs == CASES
    # docs/reference/recordings.md states these numbers.
    assert [len(kind) for kind in (AGREEING, BEGAN_LATE, DELETED_TWICE, TWO_SIDECARS)] == [33, 3, 5, 3]


@pytest.mark.parametrize("name", AGREEING)
def test_the_model_stops_the_pod_as_the_kubelet_did(name):
    assert_the_model_agrees(name)


@pytest.mark.parametrize(("name", "gap"), BEGAN_LATE.items())
def test_the_model_is_early_for_a_pod_that_has_only_just_started(name, gap):
    recording = read_recording("kubelet", name)
    [real] = recorded(recording, "app", "term")
    [model] = modelled(run(settings_for(recording["inputs"])), Kind.STOP_SIGNAL_SENT)
    assert real - model == pytest.approx(gap, abs=0.1)
    # The grace starts late too, so the app loses none of its time.
    assert_the_model_agrees(name, late_by=gap)


@pytest.mark.parametrize("name", DELETED_TWICE)
def test_a_second_deletion_changes_nothing_so_a_scenario_can_do_without_it(name):
    assert recorded(read_recording("kubelet", name), "api", "second-delete")
    assert_the_model_agrees(name)


@pytest.mark.parametrize("name", TWO_SIDECARS)
def test_of_two_native_sidecars_the_last_is_stopped_as_if_it_were_alone(name):
    assert_the_model_agrees(name)


@pytest.mark.parametrize("name", TWO_SIDECARS)
def test_the_same_arithmetic_fits_the_sidecar_that_a_scenario_lacks(name):
    """The first sidecar waits for the second, as the second waits for the app."""
    recording = read_recording("kubelet", name)
    trace = run(settings_for(recording["inputs"]))
    grace = trace.scenario.pod.grace
    signalled = min(trace.time_of(Kind.CONTAINER_EXITED, SIDECAR), last_turn(grace, 0))
    assert [signalled / SECOND] == about(recorded(recording, "side1", "term"))
    if "exits" not in recording["inputs"]["sidecars"][0]:
        assert [kill_time(grace, 0, signalled) / SECOND] == about(recorded(recording, "side1", "killed"))


@pytest.mark.parametrize("name", [name for name, inputs in CASES.items() if inputs.get("probes")])
def test_the_deletion_takes_the_pod_out_of_routing_while_its_probe_still_passes(name):
    recording = read_recording("kubelet", name)
    no_longer_ready = recorded(recording, "endpoint", "serving+terminating")[:1]
    assert modelled(run(settings_for(recording["inputs"])), Kind.ENDPOINT_REMOVED) == about(no_longer_ready)


def run_with_the_probe(recording):
    """The model runs the probe only when routing depends on it. The recorded Ready condition always does."""
    return run(settings_for(recording["inputs"]) | {"routing.removed_by": "readiness"})


def test_a_pod_whose_probe_passes_is_ready_until_it_exits():
    recording = read_recording("kubelet", "probes-settled")
    assert modelled(run_with_the_probe(recording), Kind.ENDPOINT_REMOVED) == about(
        recorded(recording, "api", "Ready=False")
    )


def test_probes_that_fail_after_the_signal_make_the_pod_not_ready():
    """The probe's beat falls anywhere in its period, so times count from the first failure on each side."""
    recording = read_recording("kubelet", "probes-fail-on-term")
    [not_ready] = recorded(recording, "api", "Ready=False")
    real = [at for at in recorded(recording, "readiness", "fail") if at < not_ready] + [not_ready]

    trace = run_with_the_probe(recording)
    model = modelled(trace, Kind.PROBE_FAILED) + modelled(trace, Kind.ENDPOINT_REMOVED)

    assert [at - model[0] for at in model] == about([at - real[0] for at in real])
    assert 0 <= real[0] - recorded(recording, "app", "term")[0] <= PROBE_PERIOD + TOLERANCE
    assert 0 <= model[0] - modelled(trace, Kind.STOP_SIGNAL_SENT)[0] <= PROBE_PERIOD
