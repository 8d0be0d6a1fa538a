"""Claims about a run, such as `requests.lost <= 10`.

The options of a walkthrough, the goals of a challenge and the suspects of a diagnosis are all claims. So a level stores
no answer that could go stale when the model changes: the model's run decides which claims hold.

A condition compares one fact with a value. A fact is a figure from the run's summary, or it is about events, as in
`count.sigkill-sent` and `at.drained`. Times are in seconds, and the time of what did not happen is "never".
"""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, NamedTuple

from sim import linux
from sim.analysis.budget import budget_of
from sim.analysis.narration import VARIANTS
from sim.analysis.summary import summarize
from sim.course.prose import Prose
from sim.course.setups import LevelRun
from sim.errors import InputError, located
from sim.reading.names import choose, quote
from sim.reading.tables import ListOf
from sim.reading.values import Text, Value
from sim.scenario.durations import read_duration
from sim.trace.events import Event, Kind
from sim.units import SECOND

NEVER = "never"
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_CONDITION = re.compile(r"\s*([\w.-]+)\s*(<=|>=|!=|==?|<|>)\s*([\w.-]+)\s*")
_OF_EVENTS: dict[str, Callable[[list[Event]], object]] = {
    "count": len,
    "at": lambda events: events[0].at / SECOND if events else NEVER,
    "thread": lambda events: events[0].thread if events else NEVER,
    "signal": lambda events: events[0].signal if events else NEVER,
}
_WORDS = {
    "verdict": ("pass", "lossy", "fail"),
    "checks": ("pass", "fail", "untested"),
    "flush": ("done", "timed-out", "cut", NEVER),
}


class Condition(NamedTuple):
    fact: str
    sign: str
    value: float | str

    def __str__(self) -> str:
        return f"{self.fact} {self.sign} {self.value if isinstance(self.value, str) else format(self.value, '.15g')}"


class WrittenCondition(Value):
    """Reads a condition as a level file writes it."""

    def read(self, written: Any) -> Condition:
        parts = _CONDITION.fullmatch(Text(200).read(written))
        if parts is None:
            raise InputError("error.level.not-a-claim", value=quote(written))
        fact, sign, value = parts.groups()
        condition = Condition(fact, sign.replace("==", "="), _read_value(fact.partition(".")[0], value))
        if isinstance(condition.value, str) and condition.sign not in ("=", "!="):
            raise InputError("error.level.word-compared", value=quote(value))
        return condition


def _read_value(family: str, written: str) -> float | str:
    if family == "thread":
        return written
    if family == "signal":
        return choose(written, [*linux.NUMBERS, NEVER])
    if family in _WORDS:
        return choose(written, _WORDS[family])
    with suppress(ValueError):
        return float(written)
    return NEVER if written == NEVER else read_duration(written) / SECOND


class Claim(Prose, frozen=True, kw_only=True):
    """A claim holds when all its conditions do. Its prose is what the learner reads."""

    when: Annotated[tuple[Condition, ...], ListOf(WrittenCondition(), 20)]

    def __post_init__(self) -> None:
        if not self.when:
            with located("when"):
                raise InputError("error.value.missing")


@cache
def _event_names() -> list[str]:
    return [*Kind, *(f"{kind}.{detail}" for kind, details in VARIANTS.items() for detail in details)]


def events_named(name: str, events: list[Event]) -> list[Event]:
    """`hook-ended` is every event of that kind, and `hook-ended.failed` those with that detail."""
    kind, _, detail = choose(name, _event_names()).partition(".")
    if kind == Kind.PROCESS_EXITED and detail:
        return [event for event in events if event.kind == kind and bool(event.signal) == (detail == "signal")]
    return [event for event in events if event.kind == kind and detail in ("", event.detail)]


class Facts:
    """The facts of one run by name: the figures of its summary and budget, and what its events say.

    A prediction passes the `events` between two moments. The figures still describe the whole run.
    """

    def __init__(self, run: LevelRun, events: list[Event] | None = None) -> None:
        self._events = run.events if events is None else events
        self._summary = dict(_figures(summarize(run.trace))) if run.trace else {}
        if run.trace:
            self._summary["budget.left"] = budget_of(run.trace.scenario).left / SECOND

    def __getitem__(self, fact: str) -> object:
        family, _, name = fact.partition(".")
        if family in _OF_EVENTS:
            return _OF_EVENTS[family](events_named(name, self._events))
        return self._summary[choose(fact, [*self._summary, *(f"{each}.EVENT" for each in _OF_EVENTS)])]

    def hold(self, conditions: tuple[Condition, ...]) -> bool:
        # Every condition is tried, so that a misspelled fact is found even after a condition that is false.
        verdicts = [self._holds(condition) for condition in conditions]
        return all(verdicts)

    def _holds(self, condition: Condition) -> bool:
        found = self[condition.fact]
        if isinstance(found, str) and condition.sign not in ("=", "!="):
            # What never happened is neither early nor late.
            return False
        return _COMPARE[condition.sign](found, condition.value)


def _figures(summary: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, figure in summary.items():
        if isinstance(figure, dict):
            for part, value in figure.items():
                yield f"{name}.{part}", value["verdict"] if name == "checks" else value
        else:
            yield name, NEVER if figure is None else figure


def the_one_that_holds(facts: Facts, claims: list[tuple[Condition, ...]]) -> int:
    """The index of the claim that holds. A level in which none or several hold is refused."""
    holding = [index for index, conditions in enumerate(claims) if facts.hold(conditions)]
    if len(holding) != 1:
        numbers = ", ".join(str(index + 1) for index in holding) or "-"
        raise InputError("error.level.not-one-true", numbers=numbers)
    return holding[0]
