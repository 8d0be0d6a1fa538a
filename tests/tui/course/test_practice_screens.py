from itertools import islice

import pytest

from sim.course.drill.families import Drill, deal
from sim.course.interview.interview import FOLLOW_UPS, Interview
from sim.course.interview.scoring import LISTENS_FOR
from sim.course.progress import ProgressFile
from tests.tui.replay.driving import click_on, in_event_loop, row_with, shown, until_shown
from tui import text
from tui.course.drill.screen import DrillScreen
from tui.course.interview.sheets import note_of
from tui.course.interview.start import open_interview
from tui.kit.app import GracelabApp
from tui.lab.screen import LabScreen
from tui.replay.screen import ReplayScreen
from tui.text import say


def drill(seed, families, count=None):
    return GracelabApp(DrillScreen(Drill(seed, ProgressFile(), families), count)).run_test(size=(80, 24))


def on_screen(interview):
    return GracelabApp(open_interview(interview, ProgressFile())).run_test(size=(80, 24))


def reads(pilot, sentence):
    """Whether the screen shows this sentence, however it is wrapped."""
    return "".join(sentence.split()) in "".join(shown(pilot).split())


@in_event_loop
async def test_a_drill_says_why_keeps_the_tally_and_ends_after_its_count():
    first, second = islice(deal(1, ["job-fate"]), 2)
    async with drill(1, ["job-fate"], count=2) as pilot:
        assert not reads(pilot, say(first.why))
        await pilot.press(str(first.answer + 1))
        assert reads(pilot, "Right." + say(first.why))
        await pilot.press("enter")
        await click_on(pilot, say(second.options[second.answer - 1]))
        await pilot.press(str(second.answer + 1))  # A second answer is ignored.
        assert reads(pilot, "question 2/2 ✓ 1 ✕ 1")
        await pilot.press("enter")
        assert pilot.app.return_code == 0
    record = ProgressFile().progress.drill["job-fate"]
    assert (record.tries, record.misses) == (2, 1)


@pytest.mark.parametrize(("family", "screen"), [("which-thread", LabScreen), ("sigkill-time", ReplayScreen)])
@in_event_loop
async def test_one_key_replays_a_question_once_it_is_answered(family, screen):
    async with drill(1, [family]) as pilot:
        await pilot.press("r")
        assert isinstance(pilot.app.screen, DrillScreen)
        await pilot.press("1", "r")
        assert isinstance(pilot.app.screen, screen)
        await pilot.press("escape", "enter")
        assert reads(pilot, "question 2")


@pytest.mark.parametrize("language", text.LANGUAGES)
@in_event_loop
async def test_a_whole_interview(language):
    text.set_language(language)
    interview = Interview(5, 20)
    facts = interview.case.facts()
    assert interview.on_offer[0] == "ownership"
    async with on_screen(interview) as pilot:
        assert reads(pilot, say(interview.case.question()))
        await pilot.press("enter", "enter")
        assert reads(pilot, say(facts["ownership"]))
        await pilot.press("n")
        assert [topic for topic, fact in facts.items() if reads(pilot, note_of(fact))] == ["ownership"]
        await pilot.press("down", "down", "right")
        assert interview.design["service.handler"] == "self-pipe"
        await pilot.press("p")
        assert "✓ 1" in row_with(pilot, say("interview.topic.proof.real-tree"))
        assert "✕ 7" in row_with(pilot, say("interview.topic.proof.records"))
        await pilot.press("n")
        for name in FOLLOW_UPS:
            await pilot.press(str(interview.follow_up(name).answer + 1))
            assert reads(pilot, say(f"interview.in-words.{name}"))
            await pilot.press("enter")
        assert not reads(pilot, say("interview.point.arrives"))
        await pilot.press("enter", "space", "n")
        assert reads(pilot, say("interview.score.spoken", said=1, total=8))
        assert "80%" in row_with(pilot, say("interview.listens.handler"))
        assert "gracelab learn " in shown(pilot)
        await pilot.press("4")
        assert reads(pilot, note_of(facts["who-spends"]))
        await pilot.press("5")
        assert "≠" in row_with(pilot, "service.drain_deadline")
    assert [list(record.scores) for record in ProgressFile().progress.interviews] == [list(LISTENS_FOR)]


@in_event_loop
async def test_when_time_is_up_the_design_is_judged_as_it_stands():
    now = [0]
    interview = Interview(5, 1, lambda: now[0])
    async with on_screen(interview) as pilot:
        await pilot.press("enter", "n", "down", "down", "right")
        now[0] = 61
        await until_shown(pilot, say("interview.speak.heading"))
    assert interview.runs[0]["real-tree"].passed
    assert len(ProgressFile().progress.interviews) == 1


@in_event_loop
async def test_one_stray_q_does_not_end_an_interview():
    async with on_screen(Interview(5, 20)) as pilot:
        await pilot.press("enter", "q")
        assert pilot.app.return_code is None
        await pilot.press("q")
        assert pilot.app.return_code == 0
    assert ProgressFile().progress.interviews == []
