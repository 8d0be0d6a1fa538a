"""Repair and break: the learner changes settings within limits, and the model's run is the verdict."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sim.analysis.checks import Check, run_checks
from sim.analysis.outcomes import count_requests
from sim.course.claims import Claim, Facts
from sim.course.level import Level
from sim.course.limits import Limit
from sim.course.setups import Run, Setup, changed, leaves, run
from sim.errors import InputError, located
from sim.lab.running import Outcome
from sim.reading.names import choose, quote
from sim.trace.events import APP, POD, Kind
from sim.trace.trace import Trace


class Goal(NamedTuple):
    claim: Claim
    met: bool
    measured: object  # the fact of its first condition


class Attempt(NamedTuple):
    run: Run
    goals: list[Goal]
    unmet_checks: dict[str, Check]

    @property
    def solved(self) -> bool:
        return not self.unmet_checks and all(goal.met for goal in self.goals)


def _served_until_killed(trace: Trace) -> bool:
    return bool(trace.first(Kind.SIGKILL_SENT, POD)) and not trace.first(Kind.DRAINED, APP)


class Challenge:
    """Values here are those that a setup holds, such as microseconds. `Limit.read` makes them from typed text."""

    def __init__(self, level: Level) -> None:
        self.level, self.setup = level, level.setup()
        self.limits: dict[str, Limit] = {}
        self._read_knobs()
        self.start = {key: limit.setting.held for key, limit in self.limits.items()}
        with located("solution"):
            self.solution = dict(self._read_solution(level.solution, ""))
        with located("goals"):
            self.as_shipped = self.judge({})

    def _read_knobs(self) -> None:
        settings = leaves(self.setup)
        for number, knob in enumerate(self.level.knobs, 1):
            with located(f"knobs.{number}"):
                key = choose(knob.key, settings)
                if key in self.limits:
                    raise InputError("is given twice")
                self.limits[key] = Limit(settings[key], knob)

    def _read_solution(self, written: Any, prefix: str) -> Iterator[tuple[str, Any]]:
        """TOML reads `pod.grace = "45s"` as a table in a table."""
        if not isinstance(written, dict):
            raise InputError("expected a table of keys, not {value}", value=quote(written))
        for name, value in written.items():
            if isinstance(value, dict) and prefix + name not in self.limits:
                yield from self._read_solution(value, f"{prefix}{name}.")
                continue
            key = choose(prefix + name, self.limits)
            with located(key):
                held = self.limits[key].read(value)
            yield key, held

    def judge(self, held: Mapping[str, Any]) -> Attempt:
        """The solution plays no part in this, so any that works is accepted."""
        for key, value in held.items():
            with located(key):
                if key not in self.limits:
                    raise InputError("may not be changed in this level")
                self.limits[key].admit(value)
        result = run(changed(self.setup, held))
        facts = Facts(result)
        goals = [Goal(claim, facts.hold(claim.when), facts[claim.when[0].fact]) for claim in self.level.goals]
        return Attempt(result, goals, self._unmet_checks(result))

    def _unmet_checks(self, result: Run) -> dict[str, Check]:
        """The checks that a level names must pass. A repair that names none must have none that fails."""
        checks = run_checks(result.trace) if result.trace else {}
        if self.level.checks:
            return {name: each for name, each in checks.items() if name in self.level.checks and each.verdict != "pass"}
        return {name: each for name, each in checks.items() if each.verdict == "fail" and self.level.kind == "repair"}

    def flattering_loss(self, attempt: Attempt) -> int | None:
        """Before and after, one run served on until SIGKILL. What it lost, if that is no more than the other did."""
        traces = [each.run.trace for each in (self.as_shipped, attempt) if each.run.trace]
        lost = {_served_until_killed(trace): count_requests(trace)["lost"] for trace in traces}
        return lost[True] if len(lost) == 2 and lost[True] <= lost[False] else None

    def deciding_step(self, attempt: Attempt) -> Outcome | None:
        """In a lab, what came of the last step in which the learner has a say."""
        chosen = [int(key.split(".")[1]) for key in self.limits if key.startswith("steps.")]
        return attempt.run.steps[max(chosen) - 1] if chosen else None

    def changes_in(self, setup: Setup) -> dict[str, Any]:
        """Everything in which a student's own file differs from the level's, allowed or not."""
        ours, theirs = ({key: leaf.held for key, leaf in leaves(each).items()} for each in (self.setup, setup))
        if odd := [key for key in ours | theirs if (key in ours) != (key in theirs)]:
            with located(odd[0].rpartition(".")[0]):
                raise InputError("may not be added or removed in this level")
        return {key: held for key, held in theirs.items() if held != ours[key]}
