from itertools import islice

from sim.course.drill.families import FAMILIES, Drill, deal
from sim.course.progress import ProgressFile


def wording(questions):
    return [(question.given, question.options) for question in questions]


def share_of(family, drill):
    return [drill.next_question().family for _ in range(200)].count(family) / 200


def test_a_seed_gives_the_same_questions_and_another_seed_others():
    first, again, other = (wording(islice(deal(seed), 25)) for seed in (1, 1, 2))
    assert first == again != other


def test_every_family_comes_before_any_comes_again():
    assert sorted(question.family for question in islice(deal(4), len(FAMILIES))) == sorted(FAMILIES)


def test_with_no_misses_the_screen_asks_what_the_worksheet_asks():
    drill = Drill(7, ProgressFile())
    assert wording(drill.next_question() for _ in range(25)) == wording(islice(deal(7), 25))


def test_a_missed_family_comes_back_more_often_on_another_day_until_it_is_learned():
    drill = Drill(1, ProgressFile(), ["job-fate"])
    question = drill.next_question()
    drill.answer(question, question.answer - 1)
    assert drill.missed == ["job-fate"]
    assert share_of("job-fate", Drill(2, ProgressFile())) > 3 / len(FAMILIES)
    for _ in range(9):
        drill.answer(question, question.answer)
    assert share_of("job-fate", Drill(2, ProgressFile())) < 1.5 / len(FAMILIES)


def test_misses_in_other_families_do_not_intrude_on_a_chosen_one():
    store = ProgressFile()
    for family in ("job-fate", "from-another-version"):
        store.record_drill(family, missed=True)
    assert share_of("exit-code", Drill(1, store, ["exit-code"])) == 1
