"""Long work shows its progress, and can be cancelled, on any screen."""

import asyncio
from threading import Event

import pytest

import sim
from sim.errors import InputError
from tests.tui.replay.driving import in_event_loop, replay, row_with, shown, until_shown
from tui.kit.playhead import prepare
from tui.kit.work import QUICK, run_work
from tui.replay.screen import ReplayScreen


class HalfDone:
    """Work that reports half, waits to be let go, and reports again."""

    def __init__(self):
        self.let_go, self.ended, self.was_stopped, self.results = Event(), Event(), True, []

    def __call__(self, on_progress):
        try:
            on_progress(1, 2)
            self.let_go.wait(30)
            on_progress(2, 2)
            self.was_stopped = False
            return "done"
        finally:
            self.ended.set()

    async def start(self, pilot):
        run_work(pilot.app.screen, "Counting", QUICK + 1, self, self.results.append)
        await until_shown(pilot, "Counting ━━━━━━━━━━─")

    async def finish(self, pilot):
        self.let_go.set()
        await asyncio.to_thread(self.ended.wait, 30)
        await pilot.pause()
        await pilot.pause()


@in_event_loop
async def test_the_keys_answer_while_it_runs_and_its_result_arrives():
    async with replay() as pilot:
        await (work := HalfDone()).start(pilot)
        await pilot.press("6")
        assert "signal-delivered" in shown(pilot) and "esc cancels" in row_with(pilot, "Counting")
        await work.finish(pilot)
        assert work.results == ["done"] and "Counting" not in shown(pilot)


@pytest.mark.parametrize("way", ["escape", "q", "other work"])
@in_event_loop
async def test_cancelled_work_stops_and_gives_no_result(way):
    async with replay() as pilot:
        await pilot.app.push_screen(above := ReplayScreen(pilot.app.screen.trace))
        await (work := HalfDone()).start(pilot)
        if way == "other work":
            run_work(above, "Quick", 1, lambda _: None, lambda _: None)
        else:
            await pilot.press(way)
        await work.finish(pilot)
        assert work.was_stopped and work.results == [] and "Counting" not in shown(pilot)
        assert (pilot.app.screen is above) == (way != "q")


@pytest.mark.parametrize("size", [1, QUICK + 1])
@in_event_loop
async def test_work_that_refuses_its_input_says_why_and_the_screen_lives_on(size):
    def refuse(_):
        raise InputError("error.value.missing")

    async with replay() as pilot:
        run_work(pilot.app.screen, "Counting", size, refuse, pytest.fail)
        async with asyncio.timeout(30):
            while not pilot.app._notifications:
                await pilot.pause(0.02)
        assert [each.message for each in pilot.app._notifications] == ["is missing"]


@pytest.mark.parametrize(("keys", "words"), [(["t", "Before:", "c"], "Differences"), (["n", "enter"], "Fix:")])
@in_event_loop
async def test_a_large_run_is_compared_and_explained_as_long_work(keys, words):
    async with replay("sigkill", {"traffic.api.in_flight": 2 * QUICK}) as pilot:
        for key in keys:
            await (until_shown(pilot, key) if key == "Before:" else pilot.press(key))
        await until_shown(pilot, words)


@pytest.mark.parametrize(("last_key", "grace"), [("up", "33s"), ("escape", "30s")])
@in_event_loop
async def test_changes_made_during_a_long_run_add_up_unless_it_is_cancelled(monkeypatch, last_key, grace):
    let_go = Event()
    monkeypatch.setattr("tui.replay.screen.size_of", lambda run: QUICK + 1)
    monkeypatch.setattr("tui.replay.screen.prepare", lambda *given: let_go.wait(30) and prepare(*given))
    async with replay() as pilot:
        await pilot.press("w", "right", "right", "k", "right", last_key)
        assert grace in row_with(pilot, "pod.grace")
        let_go.set()
        while pilot.app.screen.query(".working"):
            await pilot.pause()
        await pilot.pause()
        assert pilot.app.screen.trace.scenario == sim.load("interview", {"pod.grace": grace})


@in_event_loop
async def test_cancelling_the_search_for_a_fix_closes_its_dialog(monkeypatch):
    work = HalfDone()
    monkeypatch.setattr("tui.replay.why.size_of", lambda run: QUICK + 1)
    monkeypatch.setattr("tui.replay.why.find_fix", lambda trace, subject, on_progress: work(on_progress))
    async with replay() as pilot:
        screen = pilot.app.screen
        await pilot.press("end", "enter")
        await until_shown(pilot, "Trying fixes")
        await pilot.press("escape")
        await work.finish(pilot)
        assert pilot.app.screen is screen and work.was_stopped and pilot.app.crash is None
