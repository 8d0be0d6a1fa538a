"""Judges one budget by running it: quickly during a search, and strictly, on unused seeds, to confirm the answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from sim.scenario.schema import Scenario
from sim.units import NEVER, Micros
from sim.whatif.sweep.batches import run_all
from sim.whatif.sweep.confidence import Estimate
from sim.whatif.sweep.totals import Totals
from sim.whatif.tune.rare_classes import evened, narrowed, requests_per_run
from sim.whatif.tune.worst_case import slowest_proxy

# An answer that fails is raised and tried again. Each try is held to 99%, so that all five together keep 95%.
TRIES = 5
MISS = 0.05 / TRIES
SEEDS_APART = 10_000_000

# The search is stricter than the confirmation, so that its answer is seldom turned down.
_SEARCH_MISS = 0.001
_SEARCH_RUNS = 500
_MOST_RUNS = 20_000
# How many requests a class would lose in all runs if it were at the limit: for a close answer, and for any at all.
_AMPLE, _FEWEST = 1000, 20
_REQUESTS_PER_RUN = 2000  # of all classes together, if that leaves each its fewest


class Objection(NamedTuple):
    """Why a budget will not do. `kind` is a mishap, or "class", or "too-rare"."""

    kind: str
    scenario: Scenario
    totals: Totals
    traffic: str = ""
    needs: Micros = 0  # the grace that the search had proposed, if a shorter one was held


class ClassProof(NamedTuple):
    sent: int
    lost: int
    share: Estimate
    own_runs: bool  # it was too rare for the ordinary runs, and was measured in further ones


class Proof(NamedTuple):
    seeds: range
    totals: Totals
    classes: dict[str, ClassProof]


class Trials:
    def __init__(self, max_loss: float, executor: Executor | None, on_runs: Callable[[int], None]) -> None:
        self._max_loss, self._executor, self._on_runs = max_loss, executor, on_runs

    def totals(self, scenarios: Iterable[Scenario], seeds: range) -> list[Totals]:
        return list(run_all(((each, seeds) for each in scenarios), self._executor, self._on_runs))

    def _until_mishap(self, scenario: Scenario, seeds: range, banned: Sequence[str]) -> Totals | Objection:
        totals = Totals()
        for stage in _stages(seeds):
            totals.merge(*self.totals([scenario], stage))
            if kind := next((kind for kind in banned if totals.runs_with[kind]), None):
                return Objection(kind, scenario, totals)
        return totals

    def _evened(self, scenario: Scenario) -> tuple[Scenario, int]:
        """The scenario on which the classes are measured, and how many runs its rarest needs."""
        fewest, ample = _FEWEST / self._max_loss, _AMPLE / self._max_loss
        room = max(_REQUESTS_PER_RUN / max(1, len(scenario.traffic)), 2 * fewest / _SEARCH_RUNS)
        even = evened(scenario, min(ample / _SEARCH_RUNS, room))
        rarest = min(filter(None, _sizes(even).values()), default=ample)
        return even, ceil(max(32, min(ample / rarest, _SEARCH_RUNS), fewest / rarest))

    def against_wait(self, scenario: Scenario) -> Objection | None:
        """With every proxy as slow as the slowest can be, so that a rare delay does not have to be drawn."""
        even, runs = self._evened(
            replace(scenario, routing=replace(scenario.routing, propagation=slowest_proxy(scenario)))
        )
        result = self._until_mishap(even, _search_seeds(scenario, min(runs, 128)), ("no-shutdown", "lag"))
        return result if isinstance(result, Objection) else None

    def against_losses(self, scenario: Scenario) -> Objection | None:
        even, runs = self._evened(scenario)
        sizes = {name: size for name, size in _sizes(even).items() if size}
        if runs > _MOST_RUNS:
            return Objection("too-rare", scenario, Totals(), min(sizes, key=lambda name: sizes[name]))
        totals, unsettled = Totals(), list(sizes)
        for seeds in _stages(_search_seeds(scenario, runs)):
            if not unsettled:
                break
            totals.merge(*self.totals([narrowed(even, unsettled)], seeds))
            for name in unsettled:
                share = totals.lost_share(name, _SEARCH_MISS)
                if (share.high if totals.runs == runs else share.low) >= self._max_loss:
                    return Objection("class", even, totals, name)
            if totals.runs >= 32:
                unsettled = [name for name in unsettled if totals.lost_share(name, 1e-5).high >= self._max_loss]
        return None

    def confirm(self, scenario: Scenario, runs: int, attempt: int) -> Proof | Objection:
        first = scenario.seed + attempt * SEEDS_APART
        seeds, never_exits = range(first, first + runs), scenario.sidecar.exit_takes >= NEVER
        banned = ["no-shutdown", "killed", "overran", "lag", "job-lost", *([] if never_exits else ["sidecar-killed"])]
        totals = self._until_mishap(scenario, seeds, banned)
        if isinstance(totals, Objection):
            return totals
        even, search_runs = self._evened(scenario)
        own_runs, sizes = 2 * min(search_runs, _MOST_RUNS), _sizes(scenario)
        # Which runs measure a class is settled by their size, never by what they show.
        rare = [name for name, size in _sizes(even).items() if size * search_runs > sizes[name] * runs]
        [further] = self.totals([narrowed(even, rare)], range(first, first + own_runs)) if rare else [totals]
        classes = {}
        for name, size in sizes.items():
            source, counted = (even, further) if name in rare else (scenario, totals)
            losses = counted.classes[name]
            classes[name] = ClassProof(losses.sent, losses.lost, counted.lost_share(name, MISS), name in rare)
            if (size or losses.sent) and classes[name].share.high >= self._max_loss:
                return Objection("class", source, counted, name)
        return Proof(seeds, totals, classes)


def _sizes(scenario: Scenario) -> dict[str, float]:
    return {name: requests_per_run(scenario, traffic) for name, traffic in scenario.traffic.items()}


def _search_seeds(scenario: Scenario, runs: int) -> range:
    return range(scenario.seed, scenario.seed + runs)


def _stages(seeds: range) -> Iterator[range]:
    """Up to 2, 8, 32, ... runs, since most budgets fail long before the last."""
    start, stop = 0, 2
    while start < len(seeds):
        yield seeds[start:stop]
        start, stop = stop, 4 * stop
