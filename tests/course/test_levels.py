"""The levels that gracelab ships."""

import re
from collections import Counter

import pytest

from sim.analysis.budget import budget_of
from sim.analysis.checks import CHECKS
from sim.course.catalogue import find_level, levels, levels_for
from sim.course.challenge import Challenge
from sim.course.diagnosis import Diagnosis, clues_in
from sim.course.setups import changed
from sim.course.topics import SYLLABUS, TOPICS
from sim.course.walkthrough import Walkthrough
from sim.errors import InputError
from sim.units import SECOND
from tui.course.words import ending_of

CHINESE = re.compile("[\u4e00-\u9fff]")


def each_level(*kinds):
    return pytest.mark.parametrize(
        "level", [each for each in levels() if each.kind in kinds], ids=lambda each: each.name
    )


def test_there_are_forty_levels_of_all_four_kinds_with_names_and_numbers_of_their_own():
    assert len({level.name for level in levels()}) == len({level.number for level in levels()}) >= 40
    assert len(list(levels()[0].path.parent.iterdir())) == len(levels())
    for path in ("all", "cram"):
        assert {level.kind for level in levels(path)} == {"walkthrough", "repair", "break", "diagnose"}


@each_level("repair", "break")
def test_a_level_is_unsolved_as_shipped_and_solved_by_its_solution(level):
    challenge = Challenge(level)
    assert not challenge.judge({}).solved
    assert challenge.judge(challenge.solution).solved


@each_level("repair", "break")
def test_no_level_takes_a_cheap_answer(level):
    challenge = Challenge(level)
    for cheap in ({"pod.grace": 3600 * SECOND}, {"traffic.api.in_flight": 0}, {"traffic.api.rate": 0}, {"seed": 2}):
        with pytest.raises(InputError):
            challenge.judge(challenge.solution | cheap)


@each_level("repair")
def test_neither_more_grace_nor_a_hasty_drain_repairs_anything(level):
    challenge = Challenge(level)
    for key, extreme in (("pod.grace", max), ("service.drain_deadline", min)):
        if limits := challenge.limits.get(key):
            assert not challenge.judge({key: extreme(limits.offered)}).solved


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("lose-nothing", {"pod.pre_stop": "3.2s"}),
        ("fix-the-entrypoint", {"pod.entrypoint": "trap-wait-twice"}),
        ("safe-handler", {"service.handler": "signalfd"}),
        ("sleeping-loop", {"service.retries_eintr": True}),
        ("the-sidecar", {"sidecar.pre_stop": "25s"}),
    ],
)
def test_a_solution_that_is_not_the_authors_is_accepted(name, other):
    challenge = Challenge(find_level(name))
    held = {key: challenge.limits[key].read(value) for key, value in other.items()}
    assert held != challenge.solution and challenge.judge(held).solved


@each_level("repair")
def test_no_change_to_a_solution_is_accepted_if_its_worst_case_overruns_the_grace(level):
    challenge = Challenge(level)
    for key, limits in challenge.limits.items():
        for value in limits.offered:
            held = challenge.solution | {key: value}
            if budget_of(changed(challenge.setup, held)).left <= 0:
                assert not challenge.judge(held).solved, held


@pytest.mark.parametrize("name", ["drain-deadline", "leave-once", "safe-handler", "fix-the-entrypoint"])
def test_a_repair_shows_as_cut_off_requests_getting_an_answer(name):
    challenge = Challenge(find_level(name))
    before, after = (ending_of(each.run.trace) for each in (challenge.as_shipped, challenge.judge(challenge.solution)))
    assert re.search(r"requests, [1-9]\d* cut off\.$", before)
    assert re.search(r"requests, 0 cut off, \d+ cancelled with an answer\.$", after)


@each_level("walkthrough")
def test_a_walkthrough_moves_forward_and_asks_about_no_race(level):
    # Opening it refuses any stop at which the run does not bear out exactly one option.
    walkthrough = Walkthrough(level)
    moments = [moment for each in walkthrough.predictions for moment in (each.start, each.end)]
    assert moments == sorted(moments)
    assert not any(step.race for step in walkthrough.run.steps)


def test_no_place_in_the_list_of_options_is_a_safe_bet():
    walkthroughs = [Walkthrough(level) for level in levels() if level.kind == "walkthrough"]
    places = Counter(each.right for walkthrough in walkthroughs for each in walkthrough.predictions)
    assert max(places.values()) < places.total() / 2


def test_the_four_causes_of_a_forced_kill_are_covered_and_only_the_log_tells_them_apart():
    cases = [Diagnosis(level) for level in levels() if level.kind == "diagnose"]
    clues = {case.level.suspects[case.right]: clues_in(case.trace) for case in cases}
    four = [clues[cause] for cause in ("never-arrived", "slow-drain", "stuck-child", "blocked-flush")]
    assert all(each.pod == four[0].pod for each in four)
    steps = [[clue.text.key.rpartition(".")[2] for clue in each.log if "stats" not in clue.text.key] for each in four]
    assert [each[-1:] for each in steps] == [[], ["admission-closed"], ["child-reaped"], ["flush-started"]]


def test_every_topic_and_check_is_taught_and_the_cram_path_has_what_an_interviewer_asks():
    assert [topic for topic in TOPICS if not levels_for(topic)] == []
    crammed = {topic for level in levels("cram") for topic in level.teaches}
    assert {*SYLLABUS["listen"], *SYLLABUS["follow-up"]} - crammed == set()


def test_a_topic_leads_first_to_the_level_that_is_most_about_it():
    assert levels_for("mistake.internal-hook")[0].name == "green-tests"
    assert levels_for("twist.pid-1")[0].name == "pid-one"
    assert all(check in levels_for(check)[0].teaches for check in CHECKS)


@each_level("walkthrough", "repair", "break", "diagnose")
def test_a_level_has_hints_and_a_lesson_and_every_sentence_in_both_languages(level):
    assert all(each.hints for each in level.stops or [level])
    texts = [level.task, level.lesson, *level.hints, *level.goals, *(k for k in level.knobs if k.en)]
    texts += [text for stop in level.stops for text in (stop.ask, stop.because, *stop.hints, *stop.options)]
    assert level.title.en and level.title.zh
    assert [text for text in texts if not (text.en and CHINESE.search(text.zh)) or CHINESE.search(text.en)] == []
