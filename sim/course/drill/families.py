"""Every family of questions, and the order in which they come. To add one, write a function and name it here."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

import msgspec

from sim.course.drill import delivery, signals, timing, work
from sim.course.drill.question import Question, QuestionMaker
from sim.course.progress import FamilyRecord, ProgressFile
from sim.lab import Lab

FAMILIES: dict[str, Callable[[QuestionMaker], Question]] = {
    "handler-runs": signals.handler_runs,
    "which-thread": signals.which_thread,
    "interrupted-call": signals.interrupted_call,
    "signal-fate": signals.signal_fate,
    "waiting-thread": signals.waiting_thread,
    "entry-point": delivery.entry_point,
    "exit-code": delivery.which_exit_code,
    "wake-up": delivery.wake_up,
    "handler-safety": delivery.handler_safety,
    "sigkill-time": timing.sigkill_time,
    "exit-time": timing.exit_time,
    "time-to-drain": timing.time_to_drain,
    "second-signal": timing.second_signal,
    "sidecar-signal": timing.sidecar_signal,
    "routing-stops": timing.routing_stops,
    "how-many-lost": work.how_many_lost,
    "late-request": work.late_request,
    "job-fate": work.job_fate,
    "child-fate": work.child_fate,
    "forced-kill": work.forced_kill,
}
MOST_REVIEW = 0.4  # the largest chance that a question is a review, so that new ones keep coming
REST = 3  # how many other questions come before a family can be reviewed


def make_question(family: str, dice: Random) -> Question:
    question = FAMILIES[family](QuestionMaker(family, dice))
    if isinstance(question.run, Lab):
        return question._replace(run=msgspec.structs.replace(question.run, name=family))
    return question


def deal(seed: int, families: Sequence[str] = tuple(FAMILIES)) -> Iterator[Question]:
    """Endless questions that depend on the seed alone. Each family comes once before any comes again."""
    for turn in count():
        for family in Random(f"drill/{seed}/{turn}").sample(families, len(families)):
            yield make_question(family, Random(f"drill/{seed}/{turn}/{family}"))


class Drill:
    """One learner's drill: the questions that the seed deals, mixed with reviews of families that were missed."""

    def __init__(self, seed: int, store: ProgressFile, families: Sequence[str] = tuple(FAMILIES)) -> None:
        self.seed, self.store, self._families = seed, store, families
        self._dealt, self._dice = deal(seed, families), Random(f"review/{seed}")
        self._recent = deque[str](maxlen=REST)
        self.is_review = False
        self.answered = 0
        self.missed: list[str] = []  # the family of each question missed

    def next_question(self) -> Question:
        records = self.store.progress.drill
        needs = {name: _need(records[name]) for name in self._families if name in records and name not in self._recent}
        self.is_review = self._dice.random() < MOST_REVIEW * min(1, sum(needs.values()))
        if self.is_review:
            question = make_question(self._dice.choices(list(needs), list(needs.values()))[0], self._dice)
        else:
            question = next(self._dealt)
        self._recent.append(question.family)
        return question

    def answer(self, question: Question, choice: int) -> None:
        self.answered += 1
        if missed := choice != question.answer:
            self.missed.append(question.family)
        self.store.record_drill(question.family, missed)


def _need(record: FamilyRecord) -> float:
    """How much a family needs review. Its miss rate is squared, so one slip soon fades while a habit comes back."""
    return (record.misses / max(record.tries, record.misses, 1)) ** 2
