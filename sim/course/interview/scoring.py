"""A score for each of the five things that an interviewer listens for. The spoken answer does not count."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from sim.course.catalogue import levels_for
from sim.course.interview.interview import Interview
from sim.course.progress import ProgressFile

# What each kind of item is worth: a question asked, a proof passed, a rule kept, and a follow-up answered.
WORTH = {"ask": 1, "proof": 2, "rule": 2, "follow-up": 2}
AFTER_THE_FIRST_RUN = 0.5  # the credit for what was asked or put right only after the design was first run
MOST_LEVELS = 5

# Each item is a topic of the course, so an item that was missed leads to a level that teaches it.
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
    """The names of a few levels to revisit, each with the missed item that it teaches best.

    Items that are still wrong come before those that were put right later. So that the short list is varied, the kinds
    of item take turns. Within a kind the five scores take turns, starting with the weakest.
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
    """The share of its worth that an item earned, from 0 to 1."""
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
    # The first proof is scored as two items: the signal arrives, and the handler is safe while the lock is held.
    arrives, stands_the_lock = proofs["real-tree"].observations
    if name in ("real-tree", "handler"):
        return (arrives if name == "real-tree" else stands_the_lock).passed
    return proofs[name].passed
