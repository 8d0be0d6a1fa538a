"""The screen that bare `gracelab` opens, and the way back to it."""

import pytest

from sim.course.catalogue import levels
from sim.course.progress import ProgressFile
from tests.tui.replay.driving import click_on, in_event_loop, replay, row_with, shown
from tui import text
from tui.home.screen import REST, HomeScreen


def home(size=(80, 24)):
    return replay(screen=HomeScreen, size=size)


@pytest.mark.parametrize("language", text.LANGUAGES)
@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
@in_event_loop
async def test_the_run_its_sentence_and_the_whole_menu_are_in_sight(language, size):
    text.set_language(language)
    async with home(size) as pilot:
        assert "200" in shown(pilot) and "SIGTERM" in shown(pilot) and "…" not in shown(pilot)
        for number, place in enumerate(["watch", "learn", "drill", "interview", "lab", "language"], 1):
            assert f" {number} " in row_with(pilot, text.say(f"home.{place}.about"))


@in_event_loop
async def test_the_run_plays_by_itself_rests_on_its_verdict_and_starts_again():
    async with home() as pilot:
        screen = pilot.app.screen
        assert screen.playing
        screen.advance(27 / screen.speed)
        await pilot.pause()
        assert "6 cancelled with an answer" in shown(pilot)
        screen.advance(REST)
        assert screen.playing and screen.playhead.moment == screen.playhead.start


@pytest.mark.parametrize(
    ("key", "opened"),
    [("1", "ReplayScreen"), ("2", "MapScreen"), ("3", "DrillScreen"), ("4", "Opening"), ("5", "LabScreen")],
)
@pytest.mark.parametrize("way_back", ["escape", "q"])
@in_event_loop
async def test_one_key_leads_there_and_one_comes_back(key, opened, way_back):
    async with home() as pilot:
        screen = pilot.app.screen
        for _ in range(2):
            await pilot.press(key)
            assert type(pilot.app.screen).__name__ == opened and not screen.playing
            await pilot.press(way_back)
            assert pilot.app.screen is screen and screen.playing


@in_event_loop
async def test_an_interview_under_way_asks_before_escape_leaves_it():
    async with home() as pilot:
        await pilot.press("4", "enter", "n", "escape")
        assert type(pilot.app.screen).__name__ == "Designing"
        await pilot.press("escape")
        assert isinstance(pilot.app.screen, HomeScreen)


@in_event_loop
async def test_the_course_goes_on_where_the_learner_stopped():
    for level in ("what-is-a-signal", "the-fortress"):
        ProgressFile().record_level(level, True)
    async with home() as pilot:
        await click_on(pilot, "Learn")
        await pilot.press("enter")
        assert pilot.app.screen.level.number == "1.3"


@in_event_loop
async def test_the_language_changes_here_and_in_what_opens_next():
    async with home() as pilot:
        await pilot.press("6")
        assert "观看" in shown(pilot) and "in flight" not in shown(pilot) and "quit" not in shown(pilot)
        await pilot.press("1")
        assert "播放" in shown(pilot)
        await pilot.press("escape", "6")
        assert "Watch" in shown(pilot)


@in_event_loop
async def test_escape_never_ends_the_app_and_q_does():
    async with home() as pilot:
        await pilot.press("escape")
        assert pilot.app.return_code is None
        await pilot.press("q")
        assert pilot.app.return_code == 0


@pytest.mark.parametrize(
    ("arguments", "opened"), [([], "HomeScreen"), (["--lang", "zh"], "HomeScreen"), (["--seed", "2"], "ReplayScreen")]
)
def test_bare_gracelab_opens_home_and_an_option_of_play_the_replay(gracelab, monkeypatch, arguments, opened):
    screens = []
    for command in ("home", "play"):
        monkeypatch.setattr(f"tui.cli.{command}_command.require_terminal", lambda: None)
        monkeypatch.setattr(f"tui.cli.{command}_command.show", lambda screen, light: screens.append(screen))
    assert gracelab(*arguments).status == 0
    assert [type(screen).__name__ for screen in screens] == [opened]


@pytest.mark.parametrize("key", "12345")
@in_event_loop
async def test_each_feature_names_the_way_back_and_leaves_the_home_screen_as_it_was(key):
    async with home((140, 40)) as pilot:
        regions = [part.region for part in pilot.app.screen.children]
        await pilot.press(key)
        assert "esc back" in shown(pilot) and "quit" not in shown(pilot)
        await pilot.press("escape")
        await pilot.pause()
        assert [part.region for part in pilot.app.screen.children] == regions


@in_event_loop
async def test_a_small_terminal_keeps_the_menu():
    async with home((60, 14)) as pilot:
        assert "Watch" in shown(pilot) and "中文" in shown(pilot)


@pytest.mark.parametrize("path", ["all", "cram"])
@in_event_loop
async def test_learning_goes_on_after_the_level_that_was_tried_last(path):
    on_path, progress = levels(path), ProgressFile()
    for index in (5, 8, 5):
        progress.record_level(on_path[index].place, solved=True)
    progress.record_cramming(path == "cram")
    async with home() as pilot:
        await pilot.press("2", "enter")
        assert pilot.app.screen.level == on_path[6]
