from pathlib import Path

import pytest
from textual.containers import VerticalScroll

from sim.course.catalogue import find_level, levels
from sim.course.diagnosis import clues_in
from sim.course.opening import open_level
from sim.course.progress import ProgressFile, default_path
from tests.tui.replay.driving import click_on, in_event_loop, row_with, shown, until_shown
from tui import text
from tui.course.diagnosis import write_clues
from tui.course.map import MapScreen
from tui.course.words import prose
from tui.kit.app import GracelabApp
from tui.kit.lines import wrap
from tui.replay.screen import ReplayScreen

STORED = Path(__file__).parents[2] / "fixtures" / "level-1.toml"


def learn(level=None, path="all"):
    return GracelabApp(MapScreen(ProgressFile(), path, find_level(str(level)) if level else None)).run_test(
        size=(80, 24)
    )


def reads(pilot, sentence):
    """Whether the screen shows this text, however it is wrapped."""
    return "".join(sentence.split()) in "".join(shown(pilot).split())


def solved(name):
    return ProgressFile().progress.has_solved(name)


@in_event_loop
async def test_a_walkthrough_asks_before_it_shows_and_a_wrong_guess_costs_nothing():
    async with learn("who-hears-it") as pilot:
        await pilot.press("v", "space")  # Neither key gives the answer away.
        assert reads(pilot, "Where does it end up?") and "dropped:" not in shown(pilot)
        await pilot.press("1", "2")
        await until_shown(pilot, "SIGTERM is dropped:")
        assert reads(pilot, "Not this time") and reads(pilot, "✓ Nowhere")
        await pilot.press("enter", "3", "enter")
        assert reads(pilot, "1 of 2 right") and solved("who-hears-it")
        await pilot.press("r")
        await click_on(pilot, "Nowhere")
        await pilot.press("enter", "down", "down", "enter", "enter", "enter")
        assert solved("who-hears-it") and reads(pilot, "3.2 Get the message through")


@in_event_loop
async def test_the_lanes_do_not_show_a_deadline_that_is_still_to_be_predicted():
    async with learn("the-whole-exit") as pilot:
        await pilot.press("3", "enter")
        await until_shown(pilot, "requests are in flight")
        assert shown(pilot).count("drain deadline") == 1  # It is named in an option, and not yet drawn.
        await pilot.press("2")
        await until_shown(pilot, "the drain is over")
        assert shown(pilot).count("drain deadline") == 2


@pytest.mark.parametrize("language", text.LANGUAGES)
@in_event_loop
async def test_every_setting_and_the_choices_of_the_selected_one_are_in_sight(language):
    text.set_language(language)
    async with learn("the-whole-design") as pilot:
        await pilot.pause()
        assert all(knob.key in shown(pilot) for knob in pilot.app.screen.level.knobs)
        assert "script-exec" in shown(pilot)


@in_event_loop
async def test_hints_come_in_steps_and_never_remove_the_right_answer():
    async with learn("pid-one") as pilot:
        await pilot.press("h")
        assert reads(pilot, "The kernel is careful") and "✕" not in shown(pilot)
        await pilot.press("h", "h", "h")
        assert shown(pilot).count("✕") == 1 and reads(pilot, "no more hints")
        await pilot.press("2")
        assert reads(pilot, "Right.")


@in_event_loop
async def test_a_repair_says_what_an_attempt_caused_and_holds_its_limits():
    async with learn("drain-deadline") as pilot:
        task = prose(pilot.app.screen.level.task)
        assert reads(pilot, "killed by SIGKILL at 30.0 s")
        await pilot.press("right", "space")
        assert reads(pilot, "✕ Goal: Still at most 10 requests lost") and reads(
            pilot, "drain-sufficed: the deadline ended"
        )
        await pilot.press("enter", "1", "h", "enter")
        assert reads(pilot, "this level allows 5s .. 40s")
        await pilot.press("ctrl+u", "2", "4", "enter", "h", "h", "h")
        assert reads(pilot, "changes only service.drain_deadline") and reads(pilot, task)
        await pilot.press("space")
        assert reads(pilot, "Repaired! service.drain_deadline → 24s") and reads(pilot, task)
        assert reads(pilot, "0 cut off, 9 cancelled with an answer")
        await pilot.press("v")
        assert isinstance(pilot.app.screen, ReplayScreen)
    assert solved("drain-deadline")


@in_event_loop
async def test_a_break_in_a_lab_names_the_rule_and_a_shown_solution_does_not_count():
    async with learn("the-fortress") as pilot:
        await pilot.press("right", "space")
        assert (
            reads(pilot, "4 send SIGINT") and reads(pilot, "✕ Goal") and "ignore" in shown(pilot).partition("Goal")[2]
        )
        await pilot.press("s", "space")
        assert reads(pilot, "killed by SIGUSR1") and reads(pilot, "counts as tried")
    assert not solved("the-fortress")


@in_event_loop
async def test_a_case_shows_only_what_production_would_until_it_is_closed():
    async with learn("case-thumbnails") as pilot:
        await pilot.press("v", "4")
        assert reads(pilot, "Error, code 137") and reads(pilot, "In that case every worker would have exited")
        assert "SIGKILL" not in shown(pilot) and not solved("case-thumbnails")
        await pilot.press("3")
        assert reads(pilot, "Case closed") and solved("case-thumbnails")


@in_event_loop
async def test_the_list_goes_on_where_the_learner_stopped():
    ProgressFile().record_level("what-is-a-signal", solved=True)
    async with learn(path="cram") as pilot:
        assert "Three knocks" in row_with(pilot, "▸") and "✓" in row_with(pilot, "1.1")
        await pilot.press("enter", "n", "escape")
        assert "The whole exit" in row_with(pilot, "▸")
        await pilot.press("c")
        await click_on(pilot, "The fortress")
        assert reads(pilot, "Goal: The process dies")


@in_event_loop
async def test_a_teachers_text_stays_text_and_a_damaged_file_is_announced(tmp_path):
    markup = "[bold]x[/] [@click=app.quit]y"
    (path := tmp_path / "drain-deadline.toml").write_text(
        STORED.read_text("utf-8").replace("The door", markup), "utf-8"
    )
    default_path().parent.mkdir(parents=True)
    default_path().write_text("{")
    async with learn(path) as pilot:
        await pilot.pause()
        assert markup in shown(pilot)
        assert any("damaged" in notice.message for notice in pilot.app._notifications)
        await pilot.press("right", "right", "right", "space")
        assert reads(pilot, "Repaired!")
    assert solved(str(path)) and not solved("drain-deadline")


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_levels_words_fit_their_rows_at_80_columns(language):
    text.set_language(language)
    too_long = []
    for level in levels():
        rows = [(level.task, 78, 3), (level.lesson, 76, 3), *((hint, 66, 2) for hint in level.hints)]
        for stop in level.stops:
            rows += [(stop.ask, 78, 1), (stop.because, 68, 3), *((option, 76, 1) for option in stop.options)]
        too_long += [prose(words) for words, width, most in rows if len(wrap(prose(words), width)) > most]
        if level.kind == "diagnose":
            assert len(write_clues(clues_in(open_level(level).trace), 80)) <= 11, level.name
    assert too_long == []


@pytest.mark.parametrize("level", ["the-whole-exit", "lost-command", "lose-nothing", "case-billing"])
@in_event_loop
async def test_each_kind_is_whole_in_chinese_to_its_end(level):
    text.set_language("zh")
    async with learn(level) as pilot:
        screen = pilot.app.screen
        while not screen.finished:
            await pilot.press("s", *(["space"] if screen.level.kind != "diagnose" else []))
        await pilot.pause()
        assert reads(pilot, screen.level.task.zh) and reads(pilot, screen.level.lesson.zh)
        assert not any(box.max_scroll_y for box in screen.query(VerticalScroll) if not box.has_class("remarks"))
