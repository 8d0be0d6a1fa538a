"""A score for each of the five things that an interviewer listens for. Speech is no part of it."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from sim.course.catalogue import levels_for
from sim.course.interview.interview import Interview
from sim.course.progress import ProgressFile

# A question asked, a proof passed or a follow-up answered, and what each is worth.
WORTH = {"ask": 1, "proof": 2, "rule": 2, "follow-up": 2}
AFTER_THE_FIRST_RUN = 0.5
MOST_LEVELS = 5

# The items are topics of the course, so each that is missed leads to a level.
LISTENS_FOR = {
    "semantics": ["proof.second-signal", "follow-up.thread", "follow-up.term-and-kill"],
    "arrival": ["ask.who-signals", "ask.who-spends", "proof.real-tree", "follow-up.pre-stop"],
    "handler": ["ask.runtime", "rule.handler", "follow-up.handler"],
    "order": [
        *("ask.in-flight", "ask.refusal", "ask.durations", "ask.ownership", "ask.children"),
        *("proof.mixed-requests", "proof.traffic-stops", "proof.jobs", "proof.children"),
        *("follow-up.readiness", "follow-up.half-done-job"),
    ],
    "evidence": ["ask.success", "proof.records", "follow-up.forced-kill"],
}


class Score(NamedTuple):
    percent: int
    missed: list[str]  # the items that earned less than their worth


def scores(interview: Interview) -> dict[str, Score]:
    return {thing: _score(interview, items) for thing, items in LISTENS_FOR.items()}


def conclude(interview: Interview, store: ProgressFile) -> None:
    interview.end()
    store.record_interview(interview.case.seed, {thing: score.percent for thing, score in scores(interview).items()})


def levels_to_revisit(interview: Interview) -> dict[str, str]:
    """The name of the best level for each item missed, with that item.

    What is still wrong comes before what was put right later. The kinds of item take turns, and within a kind the
    five things do, the weakest first.
    """
    weakest_first = sorted(scores(interview).values(), key=lambda score: score.percent)
    missed = _in_turns(score.missed for score in weakest_first)
    wrong = [item for item in missed if not _credit(interview, item)]
    by_kind = _in_turns([item for item in wrong if item.startswith(kind)] for kind in reversed(WORTH))
    levels: dict[str, str] = {}
    for item in by_kind + missed:
        levels.setdefault(levels_for(item)[0].name, item)
    return dict(list(levels.items())[:MOST_LEVELS])


def _in_turns(queues: Iterable[list[str]]) -> list[str]:
    return [item for turn in zip_longest(*queues) for item in turn if item]


def _score(interview: Interview, items: list[str]) -> Score:
    credits = {item: _credit(interview, item) for item in items}
    worth = {item: WORTH[item.partition(".")[0]] for item in items}
    earned = sum(credits[item] * worth[item] for item in items)
    return Score(round(100 * earned / sum(worth.values())), [item for item in items if credits[item] < 1])


def _credit(interview: Interview, item: str) -> float:
    kind, _, name = item.partition(".")
    if kind == "follow-up":
        return interview.followed_up.get(name, False)
    if kind == "ask":
        at_first, at_last = name in interview.asked_first, name in interview.asked
    else:
        at_first, at_last = (_passed(interview, run, name) for run in (0, -1))
    return at_last * (1 if at_first else AFTER_THE_FIRST_RUN)


def _passed(interview: Interview, run: int, name: str) -> bool:
    proofs = interview.runs[run]
    # The first proof shows two things: the signal arrives, and the handler stands its worst instant.
    arrives, stands_the_lock = proofs["real-tree"].observations
    if name in ("real-tree", "handler"):
        return (arrives if name == "real-tree" else stands_the_lock).passed
    return proofs[name].passed
