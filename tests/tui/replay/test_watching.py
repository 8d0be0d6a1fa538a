"""Moving through a trace and looking at it."""

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

import sim
from sim.trace.events import Kind
from sim.trace.state import moment_of
from sim.units import SECOND
from tests.tui.replay.driving import click_on, in_event_loop, replay, row_with, rows, shown, until_shown
from tui import text
from tui.kit.lanes.scale import LABEL
from tui.replay.present import PresentScreen
from tui.replay.screen import ReplayScreen


@pytest.mark.parametrize("language", text.LANGUAGES)
@in_event_loop
async def test_every_tab_is_whole_at_80_by_24(language):
    text.set_language(language)
    async with replay() as pilot:
        for tab in "1234567":
            await pilot.press(tab, "]")
            assert [cell_len(row) for row in rows(pilot)] == [80] * 24
            for key in ("lane.kubelet", "lane.limit.deadline", "replay.tab.events", "replay.hint.help"):
                assert text.say(key) in shown(pilot)


@in_event_loop
async def test_it_plays_to_the_end_and_stops_there():
    async with replay() as pilot:
        await pilot.press(*"++++", "space")
        await until_shown(pilot, "■ exit 0 \n")
        screen = pilot.app.screen
        lost = sim.summarize(screen.trace)["requests"]["lost"]
        assert (screen.playhead.moment, screen.playing) == (screen.playhead.end, False)
        assert f" {lost} lost" in shown(pilot)


@in_event_loop
async def test_stepping_shows_a_signal_pending_and_then_handled_while_the_clock_stands():
    async with replay() as pilot:
        await pilot.press("3", *["right"] * 4)
        assert "◆ SIGTERM" in row_with(pilot, " app  ") and "epoll_wait" in row_with(pilot, "  main  ")
        await pilot.press(*["right"] * 4)
        assert "◆" not in shown(pilot) and row_with(pilot, "  main  ").split()[-1] == "1"
        await pilot.press(*["left"] * 4)
        assert "◆ SIGTERM" in shown(pilot) and pilot.app.screen.playhead.moment.at == 0


@in_event_loop
async def test_the_mouse_scrubs_turns_tabs_selects_and_presses_keys():
    async with replay() as pilot:
        screen = pilot.app.screen
        await pilot.click(screen.lanes, offset=(LABEL + screen.lanes.picture.scale.column(15 * SECOND), 2))
        assert screen.playhead.moment.at == pytest.approx(15 * SECOND, abs=0.6 * SECOND)
        await pilot.click(screen.tabs, offset=(2 + 4, 1))
        assert screen.tabs.current.selected.name == "api-5"
        await click_on(pilot, "child 2")
        assert screen.tabs.current.selected == "child-2"
        await click_on(pilot, "Checks")
        await click_on(pilot, "drain-sufficed")
        assert screen.tabs.current.selected == "drain-sufficed"
        await click_on(pilot, "help")
        assert "hang a child now" in shown(pilot)


@in_event_loop
async def test_zoom_keeps_the_playhead_in_sight():
    async with replay() as pilot:
        await pilot.press("z", "z", "z", "end")
        start, end = pilot.app.screen.lanes.window
        assert end - start == 30 * SECOND // 8 and start <= pilot.app.screen.trace.end <= end
        await pilot.press("x", "x", "x", "x")
        assert pilot.app.screen.lanes.window == (0, 30 * SECOND)


@in_event_loop
async def test_it_survives_any_size_and_uses_a_large_one():
    async with replay() as pilot:
        for size in ((20, 5), (1, 1), (45, 16), (140, 40)):
            await pilot.resize_terminal(*size)
            await pilot.press("right", "tab", "down")
        await pilot.press("1")
        assert "1.0 s left" in shown(pilot) and "of work" in row_with(pilot, "│   0.0 s")


@in_event_loop
async def test_a_crowd_shows_the_harmed_child_first_and_counts_the_rest():
    faults = [{"at": "1s", "kind": "child-hangs", "child": 250}]
    changes = {"children.count": 300, "jobs.consumers": 200, "faults": faults, "traffic.api.in_flight": 5000}
    async with replay(changes=changes) as pilot:
        await pilot.press("end")
        assert "killed" in row_with(pilot, "child 250") and "+497 more" in shown(pilot)
        assert "One mark in" in shown(pilot)
        await pilot.press("4")
        assert "killed by SIGKILL" in row_with(pilot, "▸├─ child-250")


@pytest.mark.parametrize("kept", [(), (Kind.POD_DELETED, Kind.STOP_SIGNAL_SENT, Kind.CONTAINER_EXITED)])
@in_event_loop
async def test_a_probe_that_observed_little_says_so(kept):
    whole = sim.simulate(sim.load("sigkill"))
    events = [replace(e, id=n, cause=None) for n, e in enumerate(e for e in whole.events if e.kind in kept)]
    requests = [replace(request, cause=None, started_at=None) for request in whole.requests]
    async with replay(replace(whole, source="probe", events=events, requests=requests)) as pilot:
        await pilot.press("left", "]", "right", "[", "enter", "escape", *"24567", "down", "3", "enter")
        assert "did not observe threads" in shown(pilot) and "your server" in rows(pilot)[0]
        await pilot.press("k")
        assert "only the model" in shown(pilot)
        await pilot.press("w")
        assert "recording of your server" in shown(pilot) and "pod.grace" not in shown(pilot)


@in_event_loop
async def test_a_users_text_stays_text_in_a_scenario_with_nothing_in_it(tmp_path):
    (tmp_path / "[b]x.toml").write_text('title = "[/bold] $faint \\u001b[2J"')
    async with replay(str(tmp_path / "[b]x.toml")) as pilot:
        assert "[/bold] $faint \ufffd[2J" in shown(pilot) and "[b]x" in rows(pilot)[0]
        await pilot.press("enter", "n", "down", "end")
        assert "no requests" in shown(pilot)


@in_event_loop
async def test_pushed_on_another_screen_it_opens_at_a_moment_and_escape_goes_back():
    async with replay() as pilot:
        first = pilot.app.screen
        await pilot.app.push_screen(ReplayScreen(first.trace, moment_of(first.trace.first(Kind.DEADLINE_REACHED))))
        await until_shown(pilot, "The drain deadline is here")
        await pilot.press("escape", "escape")
        assert pilot.app.screen is first and pilot.app.return_code is None
        await pilot.press("q")
        assert pilot.app.return_code == 0


@in_event_loop
async def test_a_presentation_asks_before_the_damage_and_hides_the_future_and_the_title():
    async with replay("init-script", screen=PresentScreen) as pilot:
        screen = pilot.app.screen
        while not screen.asking:
            await pilot.press("pagedown")
        assert screen.playhead.tally.at(screen.playhead.moment)["lost"] == 0 and "What will it do" in shown(pilot)
        assert "143" not in shown(pilot) and "instant kill" not in shown(pilot)
        await pilot.press("pageup")
        assert "The kubelet sends SIGTERM" in shown(pilot)
        while not screen.finished:
            await pilot.press("pagedown")
        assert "exit 143" in shown(pilot) and "requests-settled" in shown(pilot) and "instant kill" in shown(pilot)


def test_with_no_terminal_it_says_what_to_use_and_bad_input_comes_first(gracelab):
    assert (result := gracelab("play", "--present")).status == 3 and "gracelab run" in result.err
    assert (result := gracelab("play", "intervew")).status == 2 and "interview" in result.err
