"""A grid of settings, each cell run on the same seeds."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError, located
from sim.reading.values import Count
from sim.scenario.schema import Scenario
from sim.scenario.settings import change
from sim.whatif.sweep.batches import MAX_RUNS, run_all
from sim.whatif.sweep.cell import Cell, cell_of
from sim.whatif.sweep.grid import refuse_over_limit
from sim.whatif.sweep.totals import Totals

MAX_REPLICAS = 100_000


@dataclass(frozen=True)
class Sweep:
    scenario: Scenario
    axes: dict[str, list[Any]]
    cells: list[Cell]  # From one cell to the next, the last key changes fastest.
    replicas: int | None = None

    @property
    def is_inconclusive(self) -> bool:
        return all(cell.is_inconclusive for cell in self.cells)

    def warnings(self) -> list[tuple[str, str, int]]:
        """Return each thing that is wrong in some cells, with its verdict and the number of those cells."""
        counts = [
            ("killed", "fail", sum(cell.kill_rate.value > 0 for cell in self.cells)),
            ("jobs-lost", "fail", sum(cell.jobs_per_run["lost"].value > 0 for cell in self.cells)),
            ("untested", "inconclusive", sum(cell.is_inconclusive for cell in self.cells)),
        ]
        return [each for each in counts if each[2]]

    def worst_scenario(self, cell: Cell) -> Scenario:
        """Return the scenario of a cell's worst run.

        A kill is worst; then come jobs lost, requests lost, a late exit.
        """
        return change(self.scenario, {**cell.set, "seed": cell.worst_seed})


def sweep(
    scenario: Scenario,
    vary: Mapping[str, Sequence[Any]],
    runs: int = 200,
    *,
    replicas: int | None = None,
    executor: Executor | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Sweep:
    """Run every combination of `vary`, such as `{"pod.grace": ["30s", "60s"]}`, from the scenario's seed upward."""
    with located("runs"):
        runs = Count(1, MAX_RUNS).read(runs)
    with located("replicas"):
        replicas = None if replicas is None else Count(1, MAX_REPLICAS).read(replicas)
    axes = _checked(vary)
    changes = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    # All the scenarios are made first, so that a bad value in the last cell does not waste the runs of the others.
    scenarios = [change(scenario, each) for each in changes]
    done = 0

    def count(more: int) -> None:
        nonlocal done
        done += more
        on_progress(done, runs * len(changes))

    totals = run_all(((each, range(each.seed, each.seed + runs)) for each in scenarios), Totals, executor, count)
    return Sweep(scenario, axes, list(map(cell_of, changes, scenarios, totals)), replicas)


def _checked(vary: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    for key, values in vary.items():
        if isinstance(values, str) or not values:
            with located(key):
                raise InputError("error.sweep.no-values")
    refuse_over_limit(prod(map(len, vary.values())))
    return {key: list(values) for key, values in vary.items()}
