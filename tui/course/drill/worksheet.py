"""Drill questions on paper and as JSON, and their answer key."""

from collections.abc import Iterable, Iterator
from string import ascii_lowercase as letters
from typing import Any

from sim.course.drill.question import Question
from tui.kit.lines import Line, Span, hanging, wrap
from tui.text import say

WIDTH = 80


def plain_text(lines: list[Line]) -> list[str]:
    return ["".join(span.text for span in line) for line in lines]


def indented(head: str, text: str) -> list[str]:
    return plain_text(hanging([Span(head)], text, WIDTH))


def name_of(family: str) -> str:
    return say(f"drill.{family}.name")


def worksheet(questions: Iterable[Question], seed: int) -> Iterator[str]:
    yield say("drill.sheet.heading", seed=seed)
    yield from wrap(say("drill.sheet.rules"), WIDTH)
    for number, question in enumerate(questions, 1):
        yield ""
        yield f"{number:>2}. {name_of(question.family)}"
        for fact in question.given:
            yield from indented("    - ", say(fact))
        yield from indented("    ", say(question.ask))
        for letter, option in zip(letters, question.options, strict=False):
            yield from indented(f"      {letter}) ", say(option))


def answer_key(questions: Iterable[Question], seed: int) -> Iterator[str]:
    yield say("drill.sheet.key-heading", seed=seed)
    for number, question in enumerate(questions, 1):
        yield ""
        yield from indented(f"{number:>2}. {letters[question.answer]}) ", say(question.options[question.answer]))
        yield from indented("    ", say(question.why))


def as_data(question: Question, with_answer: bool) -> dict[str, Any]:
    posed = {
        "family": question.family,
        "given": [say(fact) for fact in question.given],
        "question": say(question.ask),
        "options": dict(zip(letters, map(say, question.options), strict=False)),
    }
    return posed | ({"answer": letters[question.answer], "why": say(question.why)} if with_answer else {})
