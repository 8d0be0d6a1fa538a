"""What a grace shorter than the recommended one would cost."""

from typing import NamedTuple

from sim.scenario.schema import Scenario
from sim.units import SECOND, Micros
from sim.whatif.sweep.batches import work_of
from sim.whatif.sweep.cell import Cell, cell_of
from sim.whatif.tune.budgets import Budgets, Candidate, longest_hook, with_grace
from sim.whatif.tune.trials import Trials

_WORK_OF_A_ROW = 100_000  # Each figure in the table may cost about this many requests.


class Smaller(NamedTuple):
    """One row of the table. A pod that the API would refuse has no cell, but every row has at least one."""

    grace: Micros
    same_deadline: Cell | None
    cut_deadline: Cell | None  # This is also None if the deadline is held, or cannot be cut further.


def smaller_graces(budgets: Budgets, trials: Trials, candidate: Candidate, seeds: range) -> list[Smaller]:
    """Price each grace below the least one twice: with nothing else changed, and with the deadline cut by as much."""
    tuned = budgets.recommended(candidate)
    least = min(tuned.pod.grace, budgets.tightest(candidate).pod.grace) // SECOND
    seeds = seeds[: min(len(seeds) // 10, max(10, int(_WORK_OF_A_ROW / work_of(tuned))))]

    def priced(scenario: Scenario) -> Cell | None:
        if longest_hook(scenario) > scenario.pod.grace:
            return None
        return cell_of(budgets.changes_of(scenario), scenario, trials.run(scenario, seeds))

    rows = []
    for seconds in sorted({least - 1, least * 3 // 4, least // 2, budgets.given.pod.grace // SECOND}, reverse=True):
        if 1 <= seconds < least:
            drain = candidate.drain - (least - seconds)
            same = with_grace(tuned, seconds)
            cut = with_grace(budgets.limits_of(candidate._replace(drain=drain)), seconds) if drain >= 1 else same
            rows.append(Smaller(seconds * SECOND, priced(same), None if cut == same else priced(cut)))
    return [row for row in rows if row.same_deadline or row.cut_deadline]
