"""Shows that classes of requests lose less than the limit, with as few runs as that takes.

The runs double, and after each doubling every class is looked at: one that is clearly under the limit leaves, and one
that is clearly over it ends the measurement. Only a class that is near the limit gets all the runs. Each look is
another chance to be wrong, so the caller divides its chance of a mistake by LOOKS.
"""

from collections.abc import Callable, Collection, Iterator
from math import inf
from typing import NamedTuple

from sim.scenario.limits import expected_in_flight
from sim.scenario.schema import Scenario
from sim.trace.requests import Loss
from sim.whatif.sweep.batches import overhead_of
from sim.whatif.sweep.confidence import Sample
from sim.whatif.sweep.totals import Totals

MOST_RUNS = 32_768
# A look is one test of the bounds. There is one after each doubling from 32 runs to MOST_RUNS, and one on the ordinary
# runs.
LOOKS = 12
# No class is given up before it has had so many requests that, at the limit, it would have lost this many.
FEWEST = 20


class Effort(NamedTuple):
    """How long to measure a class that is too near the limit to tell.

    Measuring stops once a class at the limit would have lost `ample` requests, or `work` requests have been simulated.
    """

    miss: float  # This is the chance that one look is wrong.
    least_runs: int  # No class passes on fewer runs, since they could not show how much runs differ.
    ample: int
    work: int
    aim: float = 1  # A class may use this part of the limit.
    # If the work runs out with more than this many classes undecided, those that are not clearly over the limit pass.
    crowd: float = inf

    def is_spent(self, runs: int, at_the_limit: float, work: float) -> bool:
        enough = at_the_limit >= self.ample or (at_the_limit >= FEWEST and work >= self.work)
        return runs >= MOST_RUNS or (runs >= 2 * self.least_runs and enough)


class Measured(NamedTuple):
    sample: Sample
    ways_lost: dict[Loss, int]
    is_pessimistic: bool = False  # A worst case stood in for other requests, so the true share may be much lower.


class Unproven(NamedTuple):
    """A class that was not shown to stay under the limit."""

    name: str
    scenario: Scenario  # This is the scenario that was run last.
    totals: Totals


def measure(
    names: Collection[str],
    scenario_for: Callable[[Collection[str]], Scenario],
    run: Callable[[Scenario, range], Totals],
    first_seed: int,
    limit: float,
    effort: Effort,
) -> dict[str, Measured] | Unproven:
    """`scenario_for` makes the scenario that measures the classes which are still left."""
    totals, work, left = Totals(), 0.0, list(names)
    passed: dict[str, Measured] = {}
    stages = doubling(range(first_seed, first_seed + MOST_RUNS))
    while left:
        scenario = scenario_for(left)
        more = run(scenario, next(stages))
        totals.merge(more)
        work += more.runs * overhead_of(scenario) + more.requests.sent
        for name in left:
            sample = totals.sample(name)
            # With none in flight, a class may never reach the pod at all. The caller tells that from its empty sample.
            never_comes = not sample.trials and not expected_in_flight(scenario.traffic[name])
            is_spent = effort.is_spent(totals.runs, sample.trials * limit, work)
            may_pass = totals.runs >= effort.least_runs and (never_comes or sample.is_below(limit, effort.miss))
            if not may_pass and (sample.is_above(limit, effort.miss) or (is_spent and len(left) <= effort.crowd)):
                return Unproven(name, scenario, totals)
            if may_pass or is_spent:
                passed[name] = Measured(sample, totals.ways_lost(name))
        left = [name for name in left if name not in passed]
    return passed


def doubling(seeds: range) -> Iterator[range]:
    """Split the seeds into stages that end at 4 runs, then 32, 64, 128 and so on. Most wrong budgets fail within 4."""
    start, stop = 0, 4
    while start < len(seeds):
        yield seeds[start:stop]
        start, stop = stop, max(32, 2 * stop)
