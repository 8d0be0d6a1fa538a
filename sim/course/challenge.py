"""Repair and break levels: the learner changes settings within limits, and the model's run is the verdict."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from sim.analysis.checks import Check, run_checks
from sim.course.claims import Claim, Facts
from sim.course.knob_limits import KnobLimits
from sim.course.level import Level
from sim.course.setups import LevelRun, Setup, changed, run_setup
from sim.errors import InputError, located
from sim.lab.running import StepResult
from sim.reading.names import choose
from sim.reading.tables import flatten
from sim.scenario.schema import Omitted
from sim.scenario.settings import settings


class Goal(NamedTuple):
    """One of a level's goals, as one run met or missed it."""

    claim: Claim
    met: bool
    measured: object  # the run's value for the fact in the claim's first condition


class Attempt(NamedTuple):
    run: LevelRun
    goals: list[Goal]
    unmet_checks: dict[str, Check]

    @property
    def solved(self) -> bool:
        return not self.unmet_checks and all(goal.met for goal in self.goals)


class Challenge:
    """A repair or a break level, ready to judge attempts.

    Every value here is a held value, as a setup holds it: a duration is in microseconds. `KnobLimits.read` makes one
    from what the learner typed.
    """

    def __init__(self, level: Level) -> None:
        self.level, self.setup = level, level.setup()
        self.limits: dict[str, KnobLimits] = {}
        self._read_knobs()
        self.start = {key: limits.setting.held for key, limits in self.limits.items()}
        with located("solution"):
            self.solution = dict(self._read_solution())
        with located("goals"):
            self.as_shipped = self.judge({})

    def _read_knobs(self) -> None:
        known = settings(self.setup, in_lists=True)
        for number, knob in enumerate(self.level.knobs, 1):
            with located(f"knobs.{number}"):
                key = choose(knob.key, known)
                if key in self.limits:
                    raise InputError("error.value.twice")
                self.limits[key] = KnobLimits(known[key], knob)

    def _read_solution(self) -> Iterator[tuple[str, Any]]:
        for typed, written in flatten(self.level.solution, lambda key: key in self.limits):
            key = choose(typed, self.limits)
            with located(key):
                held = self.limits[key].read(written)
            yield key, held

    def judge(self, held: Mapping[str, Any]) -> Attempt:
        """Run the setup with these knobs changed. The level's solution plays no part, so any that works is accepted."""
        for key, value in held.items():
            with located(key):
                if key not in self.limits:
                    raise InputError("error.level.not-a-knob")
                self.limits[key].admit(value)
        result = run_setup(changed(self.setup, held))
        facts = Facts(result)
        goals = [Goal(claim, facts.hold(claim.when), facts[claim.when[0].fact]) for claim in self.level.goals]
        return Attempt(result, goals, self._unmet_checks(result))

    def _unmet_checks(self, result: LevelRun) -> dict[str, Check]:
        """The checks that a level names must pass. If a repair level names none, no check may fail."""
        checks = run_checks(result.trace) if result.trace else {}
        if self.level.checks:
            return {name: each for name, each in checks.items() if name in self.level.checks and each.verdict != "pass"}
        return {name: each for name, each in checks.items() if each.verdict == "fail" and self.level.kind == "repair"}

    def deciding_step(self, attempt: Attempt) -> StepResult | None:
        """In a lab, the outcome of the last step that the learner may change."""
        chosen = [int(key.split(".")[1]) for key in self.limits if key.startswith("steps.")]
        return attempt.run.steps[max(chosen) - 1] if chosen else None

    def changes_in(self, setup: Setup) -> dict[str, Any]:
        """Every setting in which a student's own file differs from the level's, whether or not it may be changed."""
        ours, theirs = _held_in(self.setup), _held_in(setup)
        if odd := [key for key in ours | theirs if (key in ours) != (key in theirs)]:
            with located(odd[0].rpartition(".")[0]):
                raise InputError("error.level.fixed-keys")
        changes = {key: held for key, held in theirs.items() if held != ours[key]}
        # A starter file from an earlier release has these values in it. They are not changes that the student made.
        dated = {key: 0 for key, held in ours.items() if held is Omitted.IN_FLIGHT and key not in self.limits}
        if self.level.restored:
            as_written = _held_in(replace(self.level, restored={}).setup())
            dated |= {key: as_written[key] for key in self.level.restored}
        return {key: held for key, held in changes.items() if (key, held) not in dated.items()}


def _held_in(setup: Setup) -> dict[str, Any]:
    return {key: each.held for key, each in settings(setup, in_lists=True).items()}
