"""Asking why, and changing a run."""

from threading import Event

import pytest

import sim
from sim.analysis.checks import failed_checks
from sim.scenario.settings import differences
from sim.trace.events import Kind
from sim.trace.state import moment_of
from sim.units import SECOND
from tests.tui.replay.driving import click_on, in_event_loop, replay, row_with, shown, until_shown
from tui.compare.screen import CompareScreen
from tui.replay import screen as replay_screen
from tui.replay.screen import ReplayScreen


@in_event_loop
async def test_why_jumps_to_a_cause_opens_its_setting_and_applies_the_fix():
    async with replay("shell-pid1") as pilot:
        screen = pilot.app.screen
        await pilot.press("end", "6", "enter")
        await click_on(pilot, "is PID 1")
        assert screen.playhead.moment == moment_of(screen.trace.first(Kind.SIGNAL_DROPPED))
        await pilot.press("enter", "down", "enter")
        await until_shown(pilot, "▸pod.entrypoint")
        await pilot.press("escape", "enter")
        await until_shown(pilot, "apply the fix")
        await pilot.press("a")
        assert failed_checks(screen.trace) == [] and "changed" in shown(pilot)


@in_event_loop
async def test_the_form_runs_again_with_the_same_traffic_and_playhead():
    async with replay() as pilot:
        screen = pilot.app.screen
        await pilot.press(*"]" * 8)
        before, at = screen.trace, screen.playhead.moment.at
        await pilot.press("w", "left", "left")
        assert differences(before.scenario, screen.trace.scenario) == {"pod.grace": "28s"}
        assert screen.playhead.moment.at == at > 0
        assert [(r.name, r.work) for r in screen.trace.requests] == [(r.name, r.work) for r in before.requests]
        assert "1.0 s over" in shown(pilot) and "was 30s" in row_with(pilot, "▸pod.grace")
        await pilot.press("u", "u")
        assert screen.trace is before and "was 30s" not in shown(pilot)


@in_event_loop
async def test_the_form_finds_a_setting_and_refuses_what_cannot_run():
    async with replay() as pilot:
        screen = pilot.app.screen
        await pilot.press("w", "slash", *"rate", "enter", "enter", "k", "enter")
        assert "expected a number" in shown(pilot) and not screen.experiment.changed
        await pilot.press("escape", "enter", *"1e6", "enter")
        assert "the limit is 2,000,000" in shown(pilot) and not screen.experiment.changed
        await pilot.press("enter", "7", "enter")
        assert screen.trace.scenario.traffic["api"].rate == 7


@in_event_loop
async def test_interventions_add_up_and_are_compared_and_saved_without_overwriting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "interview-what-if.toml").write_text("mine")
    async with replay() as pilot:
        screen = pilot.app.screen
        await pilot.press(*"]" * 8, "t", "h", "f", "p", "k")
        assert "exit 137" in shown(pilot) and screen.trace.end > screen.playhead.moment.at > SECOND
        await pilot.press("t")
        assert "go back in time" in shown(pilot)
        await pilot.press("c")
        assert isinstance(pilot.app.screen, CompareScreen)
        await pilot.press("escape", "s", "enter")
        assert "exists" in shown(pilot) and file.read_text() == "mine"
        await pilot.press("enter")
        assert sim.simulate(sim.load(file)).events == screen.trace.events
        assert [len(screen.trace.all(kind)) for kind in (Kind.EXTRA_SIGNAL_SENT, Kind.FAULT)] == [2, 2]
        await pilot.press("s", *"a/b", "enter")
        assert "cannot be written" in shown(pilot)


@in_event_loop
async def test_a_long_run_leaves_the_keys_alive_and_can_be_cancelled(monkeypatch):
    let_go, prepare = Event(), replay_screen.prepare
    monkeypatch.setattr(replay_screen, "prepare", lambda *given: let_go.wait(30) and prepare(*given))
    async with replay(changes={"traffic.api.in_flight": 10_000}) as pilot:
        await pilot.press("k")
        assert "Running the model" in shown(pilot)
        await pilot.press("escape", "t")
        let_go.set()
        await until_shown(pilot, "Before:")
        assert [extra.signal for extra in pilot.app.screen.trace.scenario.signals] == ["SIGTERM"]


@in_event_loop
async def test_the_picker_groups_the_scenarios_and_typing_narrows_them():
    async with replay() as pilot:
        await pilot.press("o")
        assert "Start here" in shown(pilot) and "Does the signal arrive?" in shown(pilot)
        await pilot.press(*"zzz", "enter")
        assert "No scenario matches" in shown(pilot)
        await pilot.press(*["backspace"] * 3, *"early-ack", "enter")
        assert pilot.app.screen.trace.scenario.name == "early-ack"


@pytest.mark.parametrize("keys", [["q"], ["escape"], ["o", "enter"]], ids=lambda keys: keys[0])
@in_event_loop
async def test_every_way_out_asks_about_unsaved_changes(keys):
    async with replay() as pilot:
        await pilot.app.push_screen(screen := ReplayScreen(pilot.app.screen.trace))
        await pilot.press("k", *keys)
        assert "not saved" in shown(pilot)
        await pilot.press("escape")
        assert pilot.app.screen is screen and screen.trace.scenario.signals
        await pilot.press(*keys, "down", "enter")
        assert not pilot.app.screen.trace.scenario.signals


@in_event_loop
async def test_control_q_does_not_drop_unsaved_changes():
    async with replay() as pilot:
        await pilot.press("k", "ctrl+q", "q")
        assert "not saved" in shown(pilot)


@in_event_loop
async def test_the_replay_is_left_only_once_the_file_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with replay() as pilot:
        screen = pilot.app.screen
        await pilot.press("k", "q", "enter", "escape")
        assert pilot.app.screen is screen
        await pilot.press("q", "enter", "enter")
        assert screen not in pilot.app.screen_stack and sim.load("interview-what-if.toml").signals


@pytest.mark.parametrize("keys", [["k", "u"], ["w", "left", "right", "escape"], ["k", "s", "enter"]])
@in_event_loop
async def test_nothing_is_asked_when_nothing_would_be_lost(keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with replay(changes={"pod.grace": "20s"}) as pilot:
        screen = pilot.app.screen
        await pilot.press(*keys, "q")
        assert screen not in pilot.app.screen_stack
