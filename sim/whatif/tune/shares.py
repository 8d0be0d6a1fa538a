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
LOOKS = 12  # from 32 runs to MOST_RUNS, and one at the ordinary runs
# How many requests a class would lose if it were at the limit, in the fewest with which it is ever given up.
FEWEST = 20


class Effort(NamedTuple):
    """A class that is still too near the limit to tell is given up at `ample` or at `work`, whichever comes first."""

    miss: float  # of one look
    least_runs: int  # before a class may pass, so that the runs can show how much they differ
    ample: int  # counted as FEWEST is
    work: int  # in requests, as `work_of` counts
    aim: float = 1  # the part of the limit that a class may use
    crowd: float = inf  # if more classes than this share the work to its end, they pass unless they are clearly over

    def is_spent(self, runs: int, at_the_limit: float, work: float) -> bool:
        enough = at_the_limit >= self.ample or (at_the_limit >= FEWEST and work >= self.work)
        return runs >= MOST_RUNS or (runs >= 2 * self.least_runs and enough)


class Measured(NamedTuple):
    sample: Sample
    ways_lost: dict[Loss, int]


class Doubt(NamedTuple):
    """A class that was not shown to stay under the limit."""

    name: str
    scenario: Scenario  # as it was run last
    totals: Totals


def measure(
    names: Collection[str],
    scenario_for: Callable[[Collection[str]], Scenario],
    run: Callable[[Scenario, range], Totals],
    first_seed: int,
    limit: float,
    effort: Effort,
) -> dict[str, Measured] | Doubt:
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
                return Doubt(name, scenario, totals)
            if may_pass or is_spent:
                passed[name] = Measured(sample, totals.ways_lost(name))
        left = [name for name in left if name not in passed]
    return passed


def doubling(seeds: range) -> Iterator[range]:
    """Up to 4 runs, which is all that most wrong budgets need, and then up to 32, 64, 128 and so on."""
    start, stop = 0, 4
    while start < len(seeds):
        yield seeds[start:stop]
        start, stop = stop, max(32, 2 * stop)
