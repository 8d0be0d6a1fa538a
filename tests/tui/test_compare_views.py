"""`gracelab compare`, in print and on its screen."""

import asyncio
from typing import get_args

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

import sim
from sim.analysis.compare import compare
from sim.analysis.compare.doubts import Doubt, Reason
from sim.real.capacity import refuse_if_mistimed
from sim.trace.trace import Measurement
from tui import text
from tui.compare import words
from tui.compare.lanes import PairedLanes
from tui.compare.screen import CompareScreen
from tui.kit.app import GracelabApp
from tui.replay.screen import ReplayScreen, open_replay


def run(changes=None):
    return sim.simulate(sim.load("interview", changes or {}))


@pytest.fixture
def measured(tmp_path):
    """A saved run in which the first request after time 0 was just in time, where the model refuses it."""
    trace = run()
    late = next(request for request in trace.requests if request.sent_at)
    late.end, late.retried, late.cause = "completed", False, None
    late.accepted_at, late.started_at, late.ended_at = late.sent_at, late.sent_at, late.sent_at + late.work
    sim.save_trace(replace(trace, source="real", measurement=Measurement(speed=10)), tmp_path / "real.jsonl")
    return tmp_path / "real.jsonl"


def test_one_real_trace_meets_the_model_and_close_calls_are_counted(gracelab, measured):
    result = gracelab("compare", measured, "--json")
    data = result.json
    assert (result.status, data["agree"], data["a"]["source"], data["b"]["source"]) == (0, True, "model", "real")
    assert (data["too_close"], data["close_calls"][0]["b"]["end"], data["first_difference"]) == (1, "completed", None)
    assert data["verdict"] == "agree"
    assert "the runs agree · 1 of 276 requests too close to call" in gracelab("compare", measured).out


def test_a_check_that_a_close_call_tipped_stays_in_sight(gracelab, tmp_path):
    trace = run()
    first = next(request for request in trace.requests if request.sent_at)
    first.end, first.retried, first.accepted_at, first.started_at = "reset", False, 9_000, 9_000
    sim.save_trace(replace(trace, source="real", measurement=Measurement(speed=10)), tmp_path / "real.jsonl")
    printed = gracelab("compare", tmp_path / "real.jsonl")
    assert printed.status == 0 and "fail in one run only: requests-settled" in printed.out
    assert "requests-settled ✓ pass ≈ ✕ fail" in " ".join(printed.out.split())


def test_a_late_run_is_inconclusive_in_print_and_in_json(gracelab, tmp_path):
    late = replace(run(), source="real", measurement=Measurement(lateness=80_000))
    sim.save_trace(late, tmp_path / "late.jsonl")
    printed, data = gracelab("compare", tmp_path / "late.jsonl"), gracelab("compare", tmp_path / "late.jsonl", "--json")
    assert (printed.status, data.status, data.json["verdict"], data.json["agree"]) == (4, 4, "inconclusive", False)
    assert [doubt["reason"] for doubt in data.json["doubts"]] == ["late"]
    assert "? inconclusive" in printed.out.splitlines()[-1] and "could not keep time" in printed.out
    [screen] = on_screen(run(), late)
    assert "? inconclusive" in screen.splitlines()[0] and "could not keep time" in screen


def test_a_live_run_that_is_too_late_to_judge_is_inconclusive_too(gracelab, monkeypatch):
    def too_late(scenario, speed):
        trace = replace(run(), source="real", measurement=Measurement(speed, lateness=1_200_000))
        refuse_if_mistimed(trace, run())

    monkeypatch.setattr("tui.cli.compare_command.run_for_real", too_late)
    result = gracelab("compare", "interview", "--speed", "50", "--json")
    assert (result.status, result.json["overloaded"]) == (4, True)


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_doubt_is_put_in_words(language):
    text.set_language(language)
    result = compare(run(), run())
    assert len({words.reason(result, Doubt(reason, "x")) for reason in get_args(Reason)}) == len(get_args(Reason))


def test_set_changes_the_scenario_beside_a_trace_and_never_a_trace(gracelab, measured):
    result = gracelab("compare", "interview", measured, "--set", "service.drain_deadline=20s")
    assert result.status == 1
    assert 'service.drain_deadline  A "20s"  B "25s"' in result.out
    assert "20.00 s  the drain deadline is reached: A 20.00 s, B 25.00 s" in result.out
    assert gracelab("compare", measured, "--set", "pod.grace=9s").status == 2


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_two_scenarios_are_printed_within_eighty_columns(gracelab, monkeypatch, language):
    monkeypatch.setenv("COLUMNS", "80")
    result = gracelab("compare", "interview", "sigkill", "--lang", language)
    assert result.status == 1 and text.say("compare.part-here") in result.out
    assert result.out.count("DRAINING") == 2
    assert max(map(cell_len, result.out.splitlines())) <= 80


def test_the_recording_is_labelled_and_agrees_with_the_model(gracelab):
    result = gracelab("compare", "recording")
    assert result.status == 0 and "B interview · recording of real processes" in result.out


def test_a_cancelled_request_is_not_counted_with_those_cut_off(gracelab):
    rows = [line.split() for line in gracelab("compare", "interview", "sigkill").out.splitlines()]
    assert ["0", "cut", "off", "5", "cut", "off"] in rows and ["6", "cancelled", "0", "cancelled"] in rows


def test_a_name_stays_text(gracelab):
    assert "[bold]x$muted" in gracelab("compare", "interview", "sigkill", "--set", "name=[bold]x$muted").out


def on_screen(a, b, *steps, size=(80, 24)):
    """The text shown at first, and after each step of keys. Where a replay has opened, its screen is returned."""

    async def play():
        screen, seen = CompareScreen(PairedLanes(sim.compare(a, b)), open_replay), []
        app = GracelabApp(screen)
        async with app.run_test(size=size) as pilot:
            for keys in ("", *steps):
                await pilot.press(*keys.split())
                await pilot.pause()
                lines = ["".join(part.text for part in line) for line in screen.board.lines]
                assert len(lines) == size[1] - 1 and max(map(cell_len, lines)) <= size[0]
                seen.append(app.screen if isinstance(app.screen, ReplayScreen) else "\n".join(lines))
        return seen

    return asyncio.run(play())


def test_the_screen_shows_what_was_changed_and_leads_to_each_difference():
    shorter = run({"service.drain_deadline": "20s"})
    steps = ("n", "2", "3 n", "4 down", "b", "escape right right")
    lanes, second, outcomes, requests, differences, replay, stepped = on_screen(run(), shorter, *steps)
    assert 'service.drain_deadline  A "25s"  B "20s"' in lanes and "▼ they part here" in lanes
    assert "▼ difference 2" in second
    assert "25.78 s" in outcomes and "20.78 s" in outcomes
    assert "≠  ⊘ cancelled 20.00 s" in next(line for line in requests.splitlines() if "▸" in line)
    assert "≠ 3/" in differences
    assert (replay.playhead.trace, replay.playhead.moment.at) == (shorter, 20_000_000)
    assert "┃" in stepped


def test_the_screen_copes_with_runs_in_which_nothing_happens(tmp_path):
    (tmp_path / "empty.toml").write_text("")
    empty = sim.simulate(sim.load(tmp_path / "empty.toml"))
    text.set_language("zh")
    *_, requests, differences, _ = on_screen(empty, empty, "n left", "3 n down", "4 n up", "question_mark")
    assert text.say("compare.none.requests") in requests and text.say("compare.none.differences") in differences
