import re

import pytest
from rich.cells import cell_len

from sim.course.drill.families import FAMILIES
from tui.text import LANGUAGES


def test_the_key_answers_the_worksheet_of_the_same_seed(gracelab):
    same = ("drill", "--seed", 9, "--count", 30)
    sheet, key = gracelab(*same, "--print").out, gracelab(*same, "--answers").out
    questions = re.split(r"^ ?\d+\. ", sheet, flags=re.MULTILINE)[1:]
    answers = re.findall(r"^ ?\d+\. (\w\) .*)", key, flags=re.MULTILINE)
    assert len(answers) == 30
    assert all(f" {answer}\n" in question for question, answer in zip(questions, answers, strict=True))
    assert [answer[0] for answer in answers] == [
        each["answer"] for each in gracelab(*same, "--answers", "--json").json["questions"]
    ]


def test_a_worksheet_gives_no_answer_away_and_names_a_seed_that_makes_it_again(gracelab):
    sheet = gracelab("drill", "--json").json
    assert {tuple(each) for each in sheet["questions"]} == {("family", "given", "question", "options")}
    assert gracelab("drill", "--json", "--seed", sheet["seed"]).json == sheet


def test_families_can_be_chosen(gracelab):
    sheet = gracelab("drill", "--json", "--family", "Job_Fate", "--family", "exit-code").json
    assert {each["family"] for each in sheet["questions"]} == {"job-fate", "exit-code"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_sheet_can_be_worded_within_80_columns(gracelab, language):
    drill = ("drill", "--seed", 1, "--count", 25 * len(FAMILIES), "--lang", language)
    sheets = [gracelab(*drill, "--print"), gracelab(*drill, "--answers")]
    sheets += [gracelab("interview", "--print", "--seed", seed, "--lang", language) for seed in range(20)]
    assert {sheet.status for sheet in sheets} == {0}
    assert max(cell_len(line) for sheet in sheets for line in sheet.out.splitlines()) <= 80


def test_the_interviewers_sheet_has_the_cases_own_figures(gracelab):
    first, second = (gracelab("interview", "--json", "--seed", seed).json for seed in (1, 2))
    assert first["question"] != second["question"]
    assert (len(first["facts"]), len(first["follow_ups"])) == (9, 7)
    assert first["design"]["service.drain_deadline"].replace("s", " s") in first["short_answer"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("drill", "--answers"), "--seed"),
        (("drill", "--print", "--count", 0), "--count"),
        (("drill", "--print", "--count", 10**9), "--count"),
        (("drill", "--print", "--family", "job-fait"), "job-fate"),
        (("interview", "--seed", -1), "--seed"),
        (("interview", "--minutes", 0), "--minutes"),
    ],
)
def test_bad_input_is_named(gracelab, arguments, message):
    result = gracelab(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("command", ["drill", "interview"])
def test_a_screen_needs_a_terminal(gracelab, command):
    assert gracelab(command).status == 3
