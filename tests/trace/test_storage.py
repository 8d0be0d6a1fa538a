import pytest
from msgspec.structs import replace

import sim
from sim.errors import InputError
from sim.trace.processes import ProcessTable
from sim.trace.state import Tally, moment_of, state_of


@pytest.fixture
def saved(tmp_path):
    sim.save_trace(sim.simulate(sim.load("interview")), tmp_path / "run.jsonl")
    return tmp_path / "run.jsonl"


def test_a_trace_that_went_through_windows_still_opens(saved):
    before = sim.summarize(sim.load_trace(saved))
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert sim.summarize(sim.load_trace(saved)) == before


def test_a_trace_that_is_cut_off_anywhere_is_refused(saved):
    whole = saved.read_bytes()
    for length in [*range(0, len(whole) - 1, 997), whole.rindex(b"\n", 0, -1) + 1]:
        saved.write_bytes(whole[:length])
        with pytest.raises(sim.InputError, match=r"run\.jsonl: is (cut off|not a whole)"):
            sim.load_trace(saved)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version":1', b'"version":2', "newer gracelab"),
        (b'"cause":0', b'"cause":999', "damaged at event"),
        (b'"subject":"app"', b'"subject":"\\u001b[2J"', "damaged at event"),
        (b'"traffic":"api"', b'"traffic":"other"', "damaged at request 1"),
    ],
)
def test_an_edited_trace_gets_a_message(saved, old, new, message):
    saved.write_bytes(saved.read_bytes().replace(old, new, 1))
    with pytest.raises(sim.InputError, match=message):
        sim.load_trace(saved)


def test_a_write_that_fails_leaves_the_old_file_and_no_other(saved, monkeypatch):
    def fill_the_disk(_):
        yield b"half"
        raise OSError(28, "No space left on device")

    before, trace = saved.read_bytes(), sim.load_trace(saved)
    monkeypatch.setattr("sim.trace.storage._lines", fill_the_disk)
    with pytest.raises(sim.InputError, match="No space left"):
        sim.save_trace(trace, saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_the_tally_agrees_with_each_requests_state_at_every_event():
    trace = sim.simulate(sim.load("sigkill"))
    tally = Tally(trace)
    for moment in map(moment_of, trace.events):
        states, counts = [state_of(request, moment) for request in trace.requests], tally.at(moment)
        assert counts["in_flight"] == states.count("running") + states.count("waiting")
        assert (counts["completed"], counts["reset"]) == (states.count("completed"), states.count("reset"))


def test_the_process_table_shows_a_signal_that_stays_pending():
    trace = sim.simulate(sim.load("inherited-mask"))
    table = ProcessTable(event for event in trace.events if event.at < 26e6)
    assert table["child-1"].pending == {"SIGTERM": 1}
    assert table["child-1"].threads["main"].mask == {"SIGTERM"}
    assert table["app"].threads["signals"].call == "sigwait"
    assert not table["app"].pending


def test_a_trace_opens_though_its_scenario_is_too_large_to_run_again(tmp_path):
    trace = sim.simulate(sim.load("interview"))
    jobs = replace(trace.scenario.jobs, consumers=1000, duration=1000)
    sim.save_trace(replace(trace, scenario=replace(trace.scenario, jobs=jobs)), tmp_path / "large.jsonl")
    opened = sim.load_trace(tmp_path / "large.jsonl")
    assert opened.requests == trace.requests
    with pytest.raises(InputError, match="jobs"):
        sim.change(opened.scenario, {})
