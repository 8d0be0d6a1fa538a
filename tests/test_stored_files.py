"""Files as the first release stores them. Every later version must open them whole, so never edit the fixtures.

The stored level and progress file are opened by the course's own tests.
"""

import json
from pathlib import Path

import pytest

import sim
from sim.reading.files import read_toml
from sim.scenario.settings import setting

FIXTURES = Path(__file__).with_name("fixtures")


def test_a_scenario_keeps_every_value():
    scenario = sim.load(FIXTURES / "scenario-1.toml")
    expected = {
        "pod.pre_stop": {"min": "1s", "max": "3s"},
        "pod.stop_signal": "SIGQUIT",
        "routing.propagation": {"mean": "2s"},
        "traffic.api.in_flight": "steady",
        "traffic.api.duration": {"median": "500ms", "p99": "8s"},
        "traffic.export.duration": {"samples": [1.5, 90]},
        "service.keep_serving": "2s",
        "service.flush_limit": "never",
        "jobs.lease": "90s",
        "sidecar.kind": "native",
        "signals": [{"at": "5s", "signal": "SIGQUIT"}],
        "faults": [{"at": "3s", "kind": "child-hangs", "child": 1}],
    }
    assert {key: setting(scenario, key).written for key in expected} == expected
    assert (scenario.title, scenario.fix) == (read_toml(FIXTURES / "scenario-1.toml")["title"], {"pod.grace": "60s"})
    assert sim.summarize(sim.simulate(scenario))["children"] == {"reaped": 1, "killed": 1, "zombies": 0}


@pytest.mark.parametrize(("name", "exit_at"), [("trace-1.jsonl", 25.43242), ("trace-1-real.jsonl", 25.496363)])
def test_a_trace_opens_whole_and_can_be_explained_and_exported(gracelab, tmp_path, name, exit_at):
    trace = sim.load_trace(FIXTURES / name)
    rows = [json.loads(line).get("type") for line in (FIXTURES / name).read_text().splitlines()]
    assert (len(trace.events), len(trace.requests)) == (rows.count("event"), rows.count("request"))
    assert trace.scenario == sim.load(FIXTURES / "scenario-1.toml")
    summary = sim.summarize(trace)
    assert (summary["exit_at"], summary["requests"]["completed"], summary["requests"]["lost"]) == (exit_at, 13, 1)
    assert sim.why(trace, "children-reaped")[-1].setting == "faults"
    assert gracelab("export", FIXTURES / name, "-o", tmp_path / "a.html").status == 0


def test_a_lab_runs():
    result = sim.run_lab(sim.load_lab(FIXTURES / "lab-1.toml")).result()
    assert result["handled"] == [{"step": 7, "thread": "main", "signal": "SIGTERM"}] * 2
