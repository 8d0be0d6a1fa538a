import pytest
from msgspec.structs import replace

import sim
from sim.analysis.checks import run_checks
from sim.trace.trace import Measurement

REAL = Measurement(speed=10, lateness=0)  # a slack of 0.1 s


@pytest.mark.parametrize(
    ("measurement", "which", "verdict"), [(REAL, 0, "pass"), (REAL, -1, "fail"), (None, 0, "fail")]
)
def test_only_a_real_reset_at_the_very_close_is_too_close_to_call(measurement, which, verdict):
    trace = sim.simulate(sim.load("interview"))
    request = [each for each in trace.requests if each.end == "refused"][which]
    request.end, request.retried = "reset", False
    trace = replace(trace, measurement=measurement)
    assert run_checks(trace)["routing-covered"].verdict == verdict
    assert sim.summarize(trace)["requests"]["lost"] == 7


@pytest.mark.parametrize("command", ["run", "compare", "tune"])
def test_the_model_does_not_speak_for_a_users_server(gracelab, tmp_path, command):
    sim.save_trace(replace(sim.simulate(sim.load("interview")), source="probe"), tmp_path / "probe.jsonl")
    result = gracelab(command, tmp_path / "probe.jsonl")
    assert result.status == 2
    assert "knows nothing" in result.err
