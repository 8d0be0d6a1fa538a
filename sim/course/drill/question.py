"""A question, and what every family needs to make one."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from sim.lab import Lab
from sim.message import Message
from sim.model.pod import simulate
from sim.scenario.schema import Scenario
from sim.scenario.settings import change
from sim.trace.events import Kind
from sim.trace.trace import Trace
from sim.units import SECOND

OPTIONS = 4


class Question(NamedTuple):
    family: str
    given: list[Message]  # everything that the answer depends on
    ask: Message
    options: list[Message]
    answer: int  # an index into `options`
    why: Message
    run: Trace | Lab  # the run that gave the answer, which a replay shows


class QuestionMaker:
    """Collects the facts and the settings of one question, runs them, and makes the `Question`.

    The catalogue has the family's sentences under `drill.<family>`, and the facts under `drill.given`.
    """

    def __init__(self, family: str, dice: Random) -> None:
        self.family, self.dice = family, dice
        self.given: list[Message] = []
        self.settings: dict[str, Any] = {"name": family}

    def says(self, key: str, /, **values: object) -> Message:
        """One of this family's own sentences."""
        return Message(f"drill.{self.family}.{key}", **values)

    def state(self, fact: str, settings: Mapping[str, Any] | None = None, /, **values: object) -> None:
        """Tell the learner a fact and give the model the settings that mean the same, so that the two cannot part."""
        self.given.append(Message(f"drill.given.{fact}", **values))
        self.settings |= settings or {}

    def simulate(self) -> Trace:
        return simulate(change(Scenario(), self.settings))

    def one_of(self, outcomes: Sequence[str], outcome: str, why: Message, run: Trace | Lab) -> Question:
        """Finish a question whose options are named outcomes. `outcome` is the right one."""
        options = [self.says(f"option.{each}") for each in outcomes]
        return Question(self.family, self.given, self.says("ask"), options, outcomes.index(outcome), why, run)

    def figure(self, unit: str, right: float, slips: Iterable[float], why: Message, run: Trace | Lab) -> Question:
        """Finish a question whose options are numbers.

        `slips` are the numbers that common mistakes lead to. If there are too few, numbers near the right one are
        added.
        """
        likely = sorted({round(each, 3) for each in slips})
        self.dice.shuffle(likely)
        near = [round(right + step, 3) for step in (-1, 1, -2, 2, -3, 3)]
        wrong = dict.fromkeys(each for each in likely + near if each >= 0)
        # How many options lie below the answer is drawn at random. Mistakes lie on both sides of the answer, so a
        # learner could otherwise win by always taking a middle option.
        below = [each for each in wrong if each < right][: self.dice.randrange(OPTIONS)]
        above = [each for each in wrong if each > right][: OPTIONS - 1 - len(below)]
        figures = sorted([*below, right, *above])
        options = [Message(f"drill.unit.{unit}", count=each) for each in figures]
        return Question(self.family, self.given, self.says("ask"), options, figures.index(right), why, run)


def seconds_at(trace: Trace, kind: Kind, subject: str | None = None) -> float:
    """The time of the first such event, in seconds. The caller's case must make sure that there is one."""
    return round(trace.all(kind, subject)[0].at / SECOND, 3)


def requests(name: str, many: int, seconds_left: float | str) -> dict[str, Any]:
    """The settings for a class of `many` requests that are in flight at time 0."""
    return {f"traffic.{name}": {"in_flight": many, "duration": seconds_left}}
