"""The pages of the report and of the interviewer's sheet. They need no screen, so they can be printed too."""

from typing import Any

from rich.cells import cell_len

from sim.course.interview.case import Case
from sim.course.interview.interview import FOLLOW_UPS, Interview
from sim.course.interview.model_answer import SPOKEN_POINTS, full_answer, short_answer
from sim.course.interview.scoring import levels_to_revisit, scores
from sim.message import Message
from sim.scenario.writing import as_typed
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, glyph, hanging
from tui.kit.marks import AMBER, BLUE, GREEN, RED
from tui.text import say

_BAR = 20  # cells
_TITLE = f"bold {BLUE}"
_FOLLOW_UP_ANSWERS = {name: Message(f"interview.in-words.{name}") for name in FOLLOW_UPS}


def note_of(fact: Message) -> str:
    """A fact in its one-line form, as the candidate would note it down."""
    return say(fact.key.replace(".fact.", ".note."), **fact.values)


def score_page(interview: Interview, width: int) -> list[Line]:
    results, lines = scores(interview), list[Line]()
    names = {thing: say(f"interview.listens.{thing}") for thing in results}
    for thing, score in results.items():
        filled = score.percent * _BAR // 100
        colour = GREEN if score.percent >= 80 else AMBER if score.percent >= 50 else RED
        name = Span(clip(names[thing], max(map(cell_len, names.values())) + 2), "bold")
        bar = [Span("■" * filled, colour), Span("·" * (_BAR - filled), FAINT)]
        lines.append([name, *bar, Span(f" {score.percent:>3}%")])
    tally = say(
        "interview.score.tally",
        facts=len(interview.known_facts()),
        proofs=sum(proof.passed for proof in interview.runs[-1].values()),
        right=sum(interview.followed_up.values()),
    )
    spoken = say("interview.score.spoken", said=len(interview.said), total=len(SPOKEN_POINTS))
    return [*lines, [], *hanging([], tally, width), *hanging([], spoken, width, MUTED), [], *_revisit(interview, width)]


def _revisit(interview: Interview, width: int) -> list[Line]:
    levels = levels_to_revisit(interview)
    lines = hanging([], say("interview.score.revisit" if levels else "interview.score.flawless"), width, _TITLE)
    for name, missed in levels.items():
        command = Span(f"gracelab learn {name.ljust(max(map(len, levels)))}  ")
        lines += hanging([command], say(f"interview.topic.{missed}"), width, MUTED)
    return lines


def short_page(case: Case, width: int) -> list[Line]:
    return hanging([], say(short_answer(case)), width)


def full_page(case: Case, width: int) -> list[Line]:
    return _sections("part", full_answer(case), width)


def _sections(titles: str, texts: dict[str, Message], width: int) -> list[Line]:
    """Each text under its title, which the catalogue has as `interview.<titles>.<name>`."""
    lines: list[Line] = []
    for name, text in texts.items():
        lines += [[], *hanging([], say(f"interview.{titles}.{name}"), width, _TITLE), *hanging([], say(text), width)]
    return lines[1:]


def facts_page(interview: Interview, width: int) -> list[Line]:
    lines: list[Line] = []
    for topic, fact in interview.case.facts().items():
        head = [glyph("pass" if topic in interview.asked else "fail"), Span(" ")]
        lines += hanging(head, say(f"interview.topic.ask.{topic}"), width, "bold")
        lines += hanging([Span("  ")], note_of(fact), width)
    return lines


def design_page(interview: Interview, width: int) -> list[Line]:
    """The candidate's design beside the model's. Other designs pass too, so a difference is not called wrong."""
    case = interview.case
    lines = [[Span(" " * 30 + clip(say("interview.score.yours"), 20) + say("interview.score.model"), MUTED)]]
    for own, model in zip(case.choices(interview.design), case.choices(case.model_design()), strict=True):
        same = own.held == model.held
        row = f"{' ' if same else '≠'} {own.key:<28}{clip(as_typed(own.written), 20)}{as_typed(model.written)}"
        lines.append([Span(row, MUTED if same else "")])
    return lines


def interviewers_sheet(case: Case, width: int) -> list[Line]:
    """The whole case on paper, for someone who gives the interview to another person."""
    pages = {
        "question": hanging([], say(case.question()), width),
        "facts": _sections("topic.ask", case.facts(), width),
        "follow-ups": _sections("topic.follow-up", _FOLLOW_UP_ANSWERS, width),
        "short": short_page(case, width),
        "full": full_page(case, width),
    }
    lines = [[Span(say("interview.sheet.heading", seed=case.seed), "bold")]]
    for name, page in pages.items():
        lines += [[], [Span(f"── {say(f'interview.sheet.{name}')} ──", "bold")], *page]
    return lines


def sheet_as_data(case: Case) -> dict[str, Any]:
    return {
        "seed": case.seed,
        "question": say(case.question()),
        "facts": _exchanges("ask", case.facts()),
        "follow_ups": _exchanges("follow-up", _FOLLOW_UP_ANSWERS),
        "design": {each.key: each.written for each in case.choices(case.model_design())},
        "short_answer": say(short_answer(case)),
        "full_answer": {part: say(text) for part, text in full_answer(case).items()},
    }


def _exchanges(kind: str, answers: dict[str, Message]) -> dict[str, dict[str, str]]:
    """Each answer with its question, which the catalogue has as `interview.topic.<kind>.<name>`."""
    return {name: {"question": say(f"interview.topic.{kind}.{name}"), "answer": say(answers[name])} for name in answers}
