"""The smallest safe grace budget, with the evidence for it."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sim.analysis.causes import Link
from sim.errors import InputError, located
from sim.message import Message
from sim.reading.names import quote
from sim.reading.values import Count, as_number
from sim.scenario.distributions import average
from sim.scenario.schema import Scenario
from sim.scenario.settings import change, setting
from sim.units import NEVER, SECOND, Micros
from sim.whatif.sweep import Cell, cell_of
from sim.whatif.sweep.batches import MAX_RUNS, Progress, work_of
from sim.whatif.tune import advice
from sim.whatif.tune.rare_classes import requests_per_run
from sim.whatif.tune.search import DRAIN, GRACE, KEEP_SERVING, PRE_STOP, SIDECAR_HOOK, Candidate, Search, with_grace
from sim.whatif.tune.trials import Objection, Proof, Trials
from sim.whatif.tune.worst_case import ceiling, slowest_exit, spending

LEAST_LOSS = 0.0001
_CONFIRMING_WORK = 5_000_000  # requests


class Smaller(NamedTuple):
    grace: Micros
    same_deadline: Cell
    cut_deadline: Cell | None  # None if the deadline is held, or has nothing left to give


@dataclass(frozen=True)
class Answer:
    scenario: Scenario
    set: dict[str, Any]  # dotted keys, as `--set` takes them
    spending: dict[str, Micros]  # of the grace, in the slowest exit
    proof: Proof
    smaller: list[Smaller]
    cautions: list[Message]


@dataclass(frozen=True)
class Tuning:
    """Either an answer, or an obstacle and its causes."""

    given: Scenario
    max_loss: float
    held: list[str]
    assumptions: list[Message]
    answer: Answer | None = None
    obstacle: Message | None = None
    causes: list[Link] = field(default_factory=list)

    @property
    def set(self) -> dict[str, Any] | None:
        return self.answer.set if self.answer else None


def tune(
    scenario: Scenario,
    max_loss: float | str = 0.01,
    hold: Iterable[str] = (),
    *,
    runs: int | None = None,
    executor: Executor | None = None,
    on_progress: Progress = lambda done, total: None,
) -> Tuning:
    """Nothing is killed, nothing is lost to routing lag, no job is lost, and each class loses less than `max_loss`.

    `runs` is how many unused seeds confirm that: 1,000, or down to 100 for a large scenario.
    """
    with located("max-loss"):
        limit = read_share(max_loss)
    with located("hold"):
        held = list(dict.fromkeys(setting(scenario, key).key for key in ([hold] if isinstance(hold, str) else hold)))
    with located("runs"):
        confirming = _default_runs(scenario) if runs is None else Count(20, MAX_RUNS).read(runs)
    done = 0

    def count(more: int) -> None:
        nonlocal done
        done += more
        # How long a search takes is known only at its end.
        on_progress(done, max(2000 + 2 * confirming, done + confirming))

    trials = Trials(limit, executor, count)
    search = Search(scenario, held, limit, trials)
    found = search.run(confirming)
    if isinstance(found, Objection):
        assumed = list(advice.assumptions(scenario, scenario, held))
        return Tuning(scenario, limit, held, assumed, None, advice.obstacle(found), advice.causes(found))
    tuned, seeds = search.final(found.candidate), found.proof.seeds
    if unserved := _never_served(tuned):
        steady = change(scenario, {f"traffic.{name}.in_flight": "steady" for name in unserved})
        again = tune(steady, limit, held, runs=runs, executor=executor, on_progress=on_progress)
        assumed = [Message("budget.assumed.steady", names=", ".join(unserved)), *again.assumptions]
        return replace(again, assumptions=assumed)
    answer = Answer(
        tuned,
        _changes(scenario, tuned),
        {part: time for part, time in spending(slowest_exit(tuned)).items() if time},
        found.proof,
        _smaller(search, trials, found.candidate, scenario, seeds[: len(seeds) // 10]),
        list(advice.cautions(tuned, found.candidate, seeds[: min(20, 1 + len(seeds) // 50)])),
    )
    return Tuning(scenario, limit, held, list(advice.assumptions(scenario, tuned, held)), answer)


def _never_served(tuned: Scenario) -> list[str]:
    """Classes with a rate of which no run accepts one request, so that any deadline would pass for safe."""
    serves_on = tuned.pod.pre_stop != 0 or tuned.service.keep_serving > 0
    return [
        name
        for name, each in tuned.traffic.items()
        if each.in_flight == 0 and each.rate and average(each.duration) < NEVER
        if not (serves_on and requests_per_run(tuned, each))
    ]


def read_share(written: float | str) -> float:
    """Such as "1%" or 0.01. A bare 1 could mean either 1% or everything, and is refused."""
    text = str(written).strip().replace("％", "%")
    number = as_number(text.removesuffix("%"))
    share = None if number is None else number / (100 if text.endswith("%") else 1)
    if share == 0:
        raise InputError("no number of runs can show a loss of 0; the least is 0.01%")
    if share is None or not LEAST_LOSS <= share < 1:
        raise InputError("expected a share from 0.01% to below 100%, such as 1%, not {value}", value=quote(written))
    if isinstance(written, str) and not text.endswith("%") and share >= 0.1:
        raise InputError("{typed} may be meant in percent; write it with a % sign", typed=quote(written))
    return share


def _default_runs(scenario: Scenario) -> int:
    return max(100, min(1000, int(_CONFIRMING_WORK / work_of(scenario)) // 100 * 100))


def _changes(given: Scenario, tuned: Scenario) -> dict[str, Any]:
    serving = [KEEP_SERVING] if tuned.service.keep_serving or given.service.keep_serving else []
    sidecar = [SIDECAR_HOOK] if tuned.sidecar.kind == "ordinary" else []
    written = {key: setting(tuned, key).written for key in (PRE_STOP, *serving, DRAIN, GRACE, *sidecar)}
    return {key: value for key, value in written.items() if isinstance(value, str)}  # a distribution was held


def _smaller(search: Search, trials: Trials, candidate: Candidate, given: Scenario, seeds: range) -> list[Smaller]:
    """Each smaller grace twice: with nothing else changed, and with the deadline cut by as much."""
    tuned = search.final(candidate)
    grace = tuned.pod.grace // SECOND
    # The API refuses a sleep that is longer than the grace.
    least = max(SECOND, ceiling(tuned.pod.pre_stop)) / SECOND
    rows = []
    for seconds in sorted({grace - 1, grace * 3 // 4, grace // 2, given.pod.grace // SECOND}, reverse=True):
        if least <= seconds < grace:
            drain = candidate.drain - (grace - seconds)
            same = with_grace(tuned, seconds)
            cut = with_grace(search.limits_of(candidate._replace(drain=drain)), seconds) if drain >= 1 else same
            both = [same] if cut == same else [same, cut]
            changes = [_changes(given, each) for each in both]
            cells = list(map(cell_of, changes, both, trials.totals(both, seeds)))
            rows.append(Smaller(seconds * SECOND, cells[0], cells[1] if len(cells) > 1 else None))
    return rows
