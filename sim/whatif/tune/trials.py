"""Judges one budget by running it: quickly during a search, and strictly, on unused seeds, to confirm the answer."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple, Self

from msgspec.structs import replace

from sim.analysis.checks import failed_checks
from sim.scenario.limits import expected_in_flight, expected_requests
from sim.scenario.schema import MAX_REQUESTS, Scenario
from sim.trace.requests import Loss
from sim.trace.trace import Trace
from sim.units import NEVER, Micros
from sim.whatif.sweep.batches import run_all, work_of
from sim.whatif.sweep.confidence import Estimate
from sim.whatif.sweep.totals import AnyTotals, Totals
from sim.whatif.tune import worst_case
from sim.whatif.tune.budgets import DRAIN, SIDECAR_HOOK
from sim.whatif.tune.rare_classes import (
    Queueing,
    apart,
    comes_until_exit,
    feels_others,
    requests_per_run,
    share_on_stale_connections,
    with_soundings,
    without_hurry,
)
from sim.whatif.tune.shares import FEWEST, LOOKS, MOST_RUNS, Effort, Measured, Unproven, doubling, measure

# An answer that fails is raised and tried again. Each try is held to 99%, so that all five together keep 95%.
TRIES = 5
MISS = 0.05 / TRIES
SEEDS_APART = 10_000_000

# The search is stricter than the confirmation and has fewer requests, so that its answer is seldom turned down.
_SEARCHING = Effort(miss=0.0002, least_runs=32, ample=1000, work=200_000, crowd=4)
_CONFIRMING = Effort(miss=MISS / LOOKS, least_runs=256, ample=4000, work=1_500_000)
_ORDINARY_WORK = 2_000_000
_REQUESTS_APART = 1600  # A run that measures classes apart has about this many requests in all.


class Objection(NamedTuple):
    """Why a budget will not do."""

    kind: str  # This is a mishap, or "class", "too-rare", "too-large", "queue", "cancels" or "refused".
    scenario: Scenario
    totals: Totals
    traffic: str = ""
    ran: Scenario | None = None  # If a class was measured apart, `totals` came from this scenario.
    is_certain: bool = True  # False means only that the budget could not be shown to be safe.
    needs: Micros = 0  # If a shorter grace was held, this is the one that the search had proposed.
    gave_up: bool = False  # A longer budget might have done, but could not be tried.

    @property
    def is_final(self) -> bool:
        return self.is_certain and not self.gave_up


@dataclass
class Checked(Totals):
    """Also counts the runs that fail each of the checks of `gracelab run`."""

    failed_checks: Counter[str] = field(default_factory=Counter)
    first_failing: dict[str, int] = field(default_factory=dict)  # This is the first seed that fails each check.

    def add(self, trace: Trace) -> None:
        super().add(trace)
        for check in failed_checks(trace):
            self.failed_checks[check] += 1
            self.first_failing.setdefault(check, trace.scenario.seed)

    def merge(self, later: Self) -> None:
        super().merge(later)
        self.failed_checks.update(later.failed_checks)
        self.first_failing = later.first_failing | self.first_failing


class ConfirmedClass(NamedTuple):
    sent: int
    lost: int
    share: Estimate
    ways_lost: dict[Loss, int]
    own_runs: bool  # The ordinary runs had too few of this class, so it was measured in further ones.
    is_pessimistic: bool  # Those further runs were harsher than the scenario, so only the upper bound means anything.


class Confirmation(NamedTuple):
    seeds: range
    totals: Checked
    classes: dict[str, ConfirmedClass]

    @property
    def is_spotless(self) -> bool:
        mishaps = [self.totals.runs_with[mishap] for mishap in ("loss", "flush-lost", "sidecar-killed")]
        return not (any(mishaps) or self.totals.failed_checks or any(each.lost for each in self.classes.values()))


def default_runs(scenario: Scenario) -> int:
    return max(100, min(1000, int(_ORDINARY_WORK / work_of(scenario)) // 100 * 100))


class Trials:
    def __init__(
        self,
        max_loss: float,
        held: Collection[str],
        executor: Executor | None,
        on_runs: Callable[[int], None],
        *,
        needs_shutdown: bool = True,
    ) -> None:
        self.needs_shutdown = needs_shutdown
        self._max_loss, self._held, self._executor, self._on_runs = max_loss, held, executor, on_runs
        self._queues: list[tuple[Scenario, Micros]] = []

    def run(self, scenario: Scenario, seeds: range) -> Totals:
        return self._run_as(Totals, scenario, seeds)

    def _run_as(self, kind: type[AnyTotals], scenario: Scenario, seeds: range) -> AnyTotals:
        [totals] = run_all([(scenario, seeds)], kind, self._executor, self._on_runs)
        return totals

    def _until_mishap(
        self, kind: type[AnyTotals], scenario: Scenario, seeds: range, banned: Sequence[str]
    ) -> AnyTotals | Objection:
        totals, banned = kind(), ["no-shutdown", *banned] if self.needs_shutdown else banned
        for stage in doubling(seeds):
            totals.merge(self._run_as(kind, scenario, stage))
            if mishap := next((mishap for mishap in banned if totals.runs_with[mishap]), None):
                return Objection(mishap, scenario, totals)
        return totals

    def against_wait(self, scenario: Scenario) -> Objection | None:
        """Try the wait with every proxy as slow as the slowest can be, so that no rare delay has to be drawn."""
        slow = replace(scenario, routing=replace(scenario.routing, propagation=worst_case.slowest_proxy(scenario)))
        # An eviction may lose requests only in the moment before the exit, which few runs of sparse traffic meet.
        seeds = _quick_seeds(slow, 1000, 400_000) if scenario.routing.removed_by == "exit" else _quick_seeds(slow)
        result = self._until_mishap(Totals, slow, seeds, ["lag"])
        return result if isinstance(result, Objection) else None

    def against_cancelling(self, scenario: Scenario) -> Objection | None:
        """Object to a deadline that gives up much of the work, which retries or a large `max_loss` would allow."""
        totals = self._run_as(Checked, scenario, _quick_seeds(scenario))
        often = totals.failed_checks["drain-sufficed"] > totals.runs / 10
        return Objection("cancels", scenario, totals) if often else None

    def against_losses(self, scenario: Scenario, names: Collection[str], aim: float = 1) -> Objection | None:
        """`aim` is the part of the limit that these classes may use."""
        result = self._measure(scenario, names, scenario.seed, _SEARCHING._replace(aim=aim))
        return result if isinstance(result, Objection) else None

    def strictly_against_losses(self, scenario: Scenario, names: Collection[str]) -> Objection | None:
        result = self._measure(scenario, names, scenario.seed + (TRIES + 1) * SEEDS_APART, _CONFIRMING)
        return result if isinstance(result, Objection) else None

    def confirm(self, scenario: Scenario, runs: int, attempt: int) -> Confirmation | Objection:
        first = scenario.seed + attempt * SEEDS_APART
        seeds, never_exits = range(first, first + runs), scenario.sidecar.exit_takes >= NEVER
        banned = ["killed", "overran", "lag", "job-lost", *([] if never_exits else ["sidecar-killed"])]
        totals = self._until_mishap(Checked, scenario, seeds, banned)
        if isinstance(totals, Objection):
            return totals
        limit, miss = self._max_loss, _CONFIRMING.miss
        samples = {name: totals.sample(name) for name in scenario.traffic}
        if over := next((name for name, sample in samples.items() if sample.is_above(limit, miss)), None):
            return Objection("class", scenario, totals, over)
        unsettled = [name for name, sample in samples.items() if not sample.is_below(limit, miss)]
        effort = _CONFIRMING._replace(least_runs=min(_CONFIRMING.least_runs, max(32, runs // 2)))
        further = self._measure(scenario, unsettled, seeds.stop, effort)
        if isinstance(further, Objection):
            return further
        ordinary = {name: Measured(sample, totals.ways_lost(name)) for name, sample in samples.items()}
        classes = {
            name: ConfirmedClass(sample.trials, sample.hits, sample.share(miss), ways_lost, name in further, harsh)
            for name, (sample, ways_lost, harsh) in (ordinary | further).items()
        }
        return Confirmation(seeds, totals, classes)

    def _measure(
        self, scenario: Scenario, names: Collection[str], seed: int, effort: Effort
    ) -> dict[str, Measured] | Objection:
        """Measure each class apart from the others, unless they affect it and it can be measured among them."""
        names = [name for name in names if scenario.traffic[name].rate or expected_in_flight(scenario.traffic[name])]
        if names and expected_requests(scenario) > MAX_REQUESTS:
            return Objection("too-large", scenario, Totals(), names[0], is_certain=False)
        alone = [name for name in names if not self._stays_among_others(scenario, name)]
        wait = self._longest_wait(scenario) if alone and scenario.service.concurrency else 0
        if wait >= NEVER:
            alone = []
        first = self._measure_apart(scenario, alone, wait, seed, effort) if alone else {}
        if isinstance(first, Objection):
            return first
        rest = self._measure_together(scenario, [name for name in names if name not in alone], seed, effort)
        return rest if isinstance(rest, Objection) else first | rest

    def _runs_needed(self, scenario: Scenario, name: str) -> float:
        size = requests_per_run(scenario, scenario.traffic[name])
        return FEWEST / self._max_loss / size if size else 0

    def _stays_among_others(self, scenario: Scenario, name: str) -> bool:
        traffic, runs = scenario.traffic[name], self._runs_needed(scenario, name)
        if comes_until_exit(scenario, traffic):
            return runs <= MOST_RUNS  # Its losses depend on how long the other classes keep the pod alive.
        is_cheap = runs <= _SEARCHING.least_runs or 2 * runs * work_of(scenario) <= _SEARCHING.work
        return is_cheap and feels_others(scenario, traffic)

    def _measure_together(
        self, scenario: Scenario, names: Collection[str], seed: int, effort: Effort
    ) -> dict[str, Measured] | Objection:
        if rare := next((name for name in names if self._runs_needed(scenario, name) > MOST_RUNS), None):
            return Objection("too-rare", scenario, Totals(), rare, is_certain=False)
        result = measure(names, lambda _: scenario, self.run, seed, effort.aim * self._max_loss, effort)
        return self._objection(scenario, result) if isinstance(result, Unproven) else result

    def _measure_apart(
        self, scenario: Scenario, names: Sequence[str], wait: Micros, seed: int, effort: Effort
    ) -> dict[str, Measured] | Objection:
        service = scenario.service
        drain = service.drain_deadline - (service.keep_serving if service.keep_serving < NEVER else 0)
        if wait and wait >= drain:
            return Objection("queue", scenario, Totals(), names[0], is_certain=False)

        def scenario_for(left: Collection[str]) -> Scenario:
            # The lower the limit, the more requests a class needs. Several classes share the requests of a run.
            wanted = max(0.25 / self._max_loss, min(2 / self._max_loss, _REQUESTS_APART / len(left)))
            return apart(scenario, left, wanted, wait, self._max_loss)

        for name in names:
            if self._runs_needed(scenario_for([name]), name) > MOST_RUNS:
                return Objection("too-rare", scenario, Totals(), name, is_certain=False)
        result = measure(names, scenario_for, self.run, seed, effort.aim * self._max_loss, effort)
        if not isinstance(result, Unproven):
            ran = scenario_for(names)
            return {
                name: each._replace(is_pessimistic=wait > 0 or feels_others(ran, ran.traffic[name]))
                for name, each in result.items()
            }
        # The other requests were replaced by their worst case, which may itself have caused the failure.
        own, scaled = scenario.traffic[result.name], result.scenario.traffic[result.name]
        added = share_on_stale_connections(scenario, scaled) - share_on_stale_connections(scenario, own)
        lost = result.totals.sample(result.name).share().value
        is_fair = wait < drain / 10 and added <= lost / 10 and not comes_until_exit(scenario, own)
        objection = self._objection(scenario, result)
        return objection._replace(is_certain=objection.is_certain and is_fair)

    def _objection(self, scenario: Scenario, unproven: Unproven) -> Objection:
        is_over = unproven.totals.sample(unproven.name).is_above(self._max_loss, MISS)
        return Objection("class", scenario, unproven.totals, unproven.name, unproven.scenario, is_over)

    def _longest_wait(self, scenario: Scenario) -> Micros:
        """Return the longest wait for a worker, in runs that no deadline cuts short.

        Return NEVER if an earlier deadline cannot stand in for that wait.
        """
        unhurried = without_hurry(scenario)
        if unhurried is None:
            return NEVER
        wait = next((wait for known, wait in self._queues if known == unhurried), None)
        if wait is None:
            # With so many runs, a queue that forms in `max_loss` of them is missed one time in twenty.
            runs = min(max(32, ceil(3 / self._max_loss)), default_runs(scenario))
            seeds = range(scenario.seed, scenario.seed + runs)
            wait = self._run_as(Queueing, with_soundings(unhurried), seeds).longest_wait
            self._queues.append((unhurried, wait))
        is_free = DRAIN not in self._held and SIDECAR_HOOK not in self._held
        return wait if not wait or (is_free and worst_case.lasts_until_deadline(scenario)) else NEVER


def _quick_seeds(scenario: Scenario, runs: int = 64, work: int = 80_000) -> range:
    return range(scenario.seed, scenario.seed + max(8, min(runs, int(work / work_of(scenario)))))
