"""The pages of the report and of the interviewer's sheet. They need no screen, so they can be printed too."""

from typing import Any

from rich.cells import cell_len

from sim.course.interview.case import Case
from sim.course.interview.interview import FOLLOW_UPS, Interview
from sim.course.interview.model_answer import SPOKEN_POINTS, full_answer, short_answer
from sim.course.interview.scoring import levels_to_revisit, scores
from sim.message import Message
from sim.scenario.writing import inline
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, glyph, hanging
from tui.kit.marks import AMBER, BLUE, GREEN, RED
from tui.text import say

_BAR = 20  # cells
_TITLE = f"bold {BLUE}"


def note_of(fact: Message) -> str:
    """A fact in one line."""
    return say(fact.key.replace(".fact.", ".note."), **fact.values)


def score_page(interview: Interview, width: int) -> list[Line]:
    results, lines = scores(interview), list[Line]()
    names = {thing: say(f"interview.listens.{thing}") for thing in results}
    for thing, score in results.items():
        filled, colour = (
            score.percent * _BAR // 100,
            GREEN if score.percent >= 80 else AMBER if score.percent >= 50 else RED,
        )
        name = Span(clip(names[thing], max(map(cell_len, names.values())) + 2), "bold")
        lines.append(
            [name, Span("■" * filled, colour), Span("·" * (_BAR - filled), FAINT), Span(f" {score.percent:>3}%")]
        )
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
    return _sections({f"interview.part.{part}": text for part, text in full_answer(case).items()}, width)


def _sections(texts: dict[str, Message], width: int) -> list[Line]:
    parts = [hanging([], say(title), width, _TITLE) + hanging([], say(text), width) for title, text in texts.items()]
    return [line for part in parts for line in ([], *part)][1:]


def facts_page(interview: Interview, width: int) -> list[Line]:
    lines: list[Line] = []
    for topic, fact in interview.case.facts().items():
        head = [glyph("pass" if topic in interview.asked else "fail"), Span(" ")]
        lines += hanging(head, say(f"interview.topic.ask.{topic}"), width, "bold") + hanging(
            [Span("  ")], note_of(fact), width
        )
    return lines


def design_page(interview: Interview, width: int) -> list[Line]:
    """Other designs pass too, so a difference is marked but not called wrong."""
    case = interview.case
    lines = [[Span(" " * 30 + clip(say("interview.score.yours"), 20) + say("interview.score.model"), MUTED)]]
    for own, model in zip(case.choices(interview.design), case.choices(case.model_design()), strict=True):
        same = own.held == model.held
        row = f"{' ' if same else '≠'} {own.key:<28}{clip(_plain(own.written), 20)}{_plain(model.written)}"
        lines.append([Span(row, MUTED if same else "")])
    return lines


def _plain(written: object) -> str:
    return written if isinstance(written, str) else inline(written)


def interviewers_sheet(case: Case, width: int) -> list[Line]:
    """For someone who gives the interview to another, across a table."""
    facts = {f"interview.topic.ask.{topic}": fact for topic, fact in case.facts().items()}
    follow_ups = {f"interview.topic.follow-up.{name}": Message(f"interview.in-words.{name}") for name in FOLLOW_UPS}
    pages = {
        "question": hanging([], say(case.question()), width),
        "facts": _sections(facts, width),
        "follow-ups": _sections(follow_ups, width),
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
        "facts": {topic: _exchange(f"interview.topic.ask.{topic}", fact) for topic, fact in case.facts().items()},
        "follow_ups": {
            name: _exchange(f"interview.topic.follow-up.{name}", Message(f"interview.in-words.{name}"))
            for name in FOLLOW_UPS
        },
        "design": {each.key: each.written for each in case.choices(case.model_design())},
        "short_answer": say(short_answer(case)),
        "full_answer": {part: say(text) for part, text in full_answer(case).items()},
    }


def _exchange(question: str, answer: Message) -> dict[str, str]:
    return {"question": say(question), "answer": say(answer)}
