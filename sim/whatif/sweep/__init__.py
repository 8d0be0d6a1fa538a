"""A grid of settings, each cell run on the same seeds."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

from sim.errors import InputError, located
from sim.model.pod import simulate
from sim.reading.values import Count
from sim.scenario.schema import Scenario
from sim.scenario.settings import change
from sim.trace.trace import Trace
from sim.whatif.sweep.batches import MAX_RUNS, Progress, run_all
from sim.whatif.sweep.confidence import Estimate
from sim.whatif.sweep.grid import refuse_over_limit
from sim.whatif.sweep.totals import JOB_ENDS, Totals

PERCENTILES = (50, 95, 99)
MAX_REPLICAS = 100_000


class ClassLoss(NamedTuple):
    sent: int  # in all runs
    lost_per_run: Estimate
    lost_share: Estimate


class Rollout(NamedTuple):
    """Every replica ends once, each with luck of its own."""

    lost: Estimate
    kills: Estimate
    any_kill: Estimate
    jobs_lost: Estimate


@dataclass(frozen=True)
class Cell:
    """Each estimate has a 95% interval. A rate is a share of the runs."""

    set: dict[str, Any]
    runs: int
    lost_per_run: Estimate
    clumping: float
    loss_rate: Estimate
    lag_rate: Estimate
    kill_rate: Estimate
    sidecar_kill_rate: Estimate
    exit_at: dict[int, Estimate]  # by percentile, in microseconds
    jobs_per_run: dict[str, Estimate]
    classes: dict[str, ClassLoss]
    worst_seed: int
    worst_lost: int

    def rollout(self, replicas: int) -> Rollout:
        lost, kills, jobs_lost = (
            each.map(lambda one: one * replicas)
            for each in (self.lost_per_run, self.kill_rate, self.jobs_per_run["lost"])
        )
        return Rollout(lost, kills, self.kill_rate.map(lambda one: 1 - (1 - one) ** replicas), jobs_lost)


@dataclass(frozen=True)
class Sweep:
    scenario: Scenario
    axes: dict[str, list[Any]]
    cells: list[Cell]  # the last key changes fastest
    replicas: int | None = None

    def worst_run(self, cell: Cell) -> Trace:
        """Killed before not killed; then by jobs lost, requests lost and exit time."""
        return simulate(change(self.scenario, cell.set), cell.worst_seed)


def sweep(
    scenario: Scenario,
    vary: Mapping[str, Sequence[Any]],
    runs: int = 200,
    *,
    replicas: int | None = None,
    executor: Executor | None = None,
    on_progress: Progress = lambda done, total: None,
) -> Sweep:
    """Run every combination of `vary`, such as `{"pod.grace": ["30s", "60s"]}`, from the scenario's seed upward."""
    with located("runs"):
        runs = Count(1, MAX_RUNS).read(runs)
    with located("replicas"):
        replicas = None if replicas is None else Count(1, MAX_REPLICAS).read(replicas)
    axes = _checked(vary)
    changes = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    # All are made first, so that a bad value in the last cell does not waste the runs of the others.
    scenarios = [change(scenario, each) for each in changes]
    done = 0

    def count(more: int) -> None:
        nonlocal done
        done += more
        on_progress(done, runs * len(changes))

    totals = run_all(((each, range(each.seed, each.seed + runs)) for each in scenarios), executor, count)
    return Sweep(scenario, axes, list(map(cell_of, changes, scenarios, totals)), replicas)


def _checked(vary: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    for key, values in vary.items():
        if isinstance(values, str) or not values:
            with located(key):
                raise InputError("needs a list of one or more values")
    refuse_over_limit(prod(map(len, vary.values())))
    return {key: list(values) for key, values in vary.items()}


def cell_of(changes: dict[str, Any], scenario: Scenario, totals: Totals) -> Cell:
    runs, classes = totals.runs, {name: totals.classes[name] for name in scenario.traffic}
    return Cell(
        set=changes,
        runs=runs,
        lost_per_run=totals.requests.per_run(runs),
        clumping=totals.requests.clumping(runs),
        loss_rate=totals.rate("loss"),
        lag_rate=totals.rate("lag"),
        kill_rate=totals.rate("killed"),
        sidecar_kill_rate=totals.rate("sidecar-killed"),
        exit_at={percent: totals.exit_time(percent / 100) for percent in PERCENTILES},
        jobs_per_run={end: totals.jobs[end].per_run(runs) for end in JOB_ENDS},
        classes={name: ClassLoss(each.sent, each.per_run(runs), each.share(runs)) for name, each in classes.items()},
        worst_seed=totals.worst_seed,
        worst_lost=totals.worst.lost,
    )
