"""The smallest safe grace budget, with the evidence for it. `search` explains how it is found."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from sim.analysis.causes import Link
from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError, located
from sim.message import Message
from sim.reading.names import quote
from sim.reading.values import Count, as_number
from sim.scenario.distributions import average
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting
from sim.units import NEVER, Micros
from sim.whatif.sweep.batches import MAX_RUNS
from sim.whatif.tune import advice
from sim.whatif.tune.budgets import DRAIN, GRACE, KEEP_SERVING, Budgets
from sim.whatif.tune.search import Found, Search
from sim.whatif.tune.smaller import Smaller, smaller_graces
from sim.whatif.tune.trials import Confirmation, Objection, Trials, default_runs
from sim.whatif.tune.worst_case import exit_at_limits, slowest_exit, spending

LEAST_LOSS = 0.0001

# "lossy" means that the budget keeps its promise, but its runs lost something or failed a check.
Verdict = Literal["pass", "lossy", "inconclusive", "fail"]


@dataclass(frozen=True)
class Answer:
    scenario: Scenario
    set: dict[str, Any]  # The keys are dotted, as `--set` takes them.
    least_grace: Micros  # This is enough for the slowest exit, if neither a child nor the flush hangs.
    spending: dict[str, Micros]  # This is how the slowest exit spends the grace.
    reserve: Micros  # The exit takes this much longer if every step runs to its own limit.
    confirmation: Confirmation
    smaller: list[Smaller]
    cautions: list[Message]
    untested: list[Message]  # Any of these makes the tuning inconclusive.


@dataclass(frozen=True)
class Tuning:
    """An answer, or an obstacle and its causes. With both, the answer is a stopgap for an app that dies at once."""

    given: Scenario
    max_loss: float
    held: list[str]
    assumptions: list[Message]
    verdict: Verdict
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
    on_progress: OnProgress = ignore_progress,
) -> Tuning:
    """Find a budget under which nothing is killed, no job is lost, no request is lost to routing lag, and each class
    loses less than `max_loss`.

    `runs` is how many unused seeds confirm that. The default is 1,000, or down to 100 for a large scenario.
    """
    with located("max-loss"):
        limit = read_share(max_loss)
    with located("hold"):
        held = list(dict.fromkeys(setting(scenario, key).key for key in ([hold] if isinstance(hold, str) else hold)))
    with located("runs"):
        confirming = default_runs(scenario) if runs is None else Count(20, MAX_RUNS).read(runs)
    done = 0

    def count(more: int) -> None:
        nonlocal done
        done += more
        # How long a search takes is known only at its end, so the total is a guess that grows.
        on_progress(done, max(2000 + 2 * confirming, done + confirming))

    found = _search(scenario, held, limit, confirming, Trials(limit, held, executor, count))
    if isinstance(found, Answer):
        verdict: Verdict = "inconclusive" if found.untested else "pass" if found.confirmation.is_spotless else "lossy"
        return Tuning(scenario, limit, held, list(advice.assumptions(scenario, found.scenario, held)), verdict, found)
    stopgap = None
    if found.kind == "no-shutdown" and not found.totals.runs_with["killed"]:
        # The app dies at the signal. That is a fault, but a long enough sleep lets its requests end first.
        unused = [*held, KEEP_SERVING, DRAIN]
        trials = Trials(limit, unused, executor, count, needs_shutdown=False)
        sleeping = _search(scenario, unused, limit, confirming, trials)
        stopgap = sleeping if isinstance(sleeping, Answer) and not sleeping.untested else None
    assumed = list(advice.assumptions(scenario, scenario, held))
    verdict = "fail" if found.is_final else "inconclusive"
    return Tuning(scenario, limit, held, assumed, verdict, stopgap, advice.obstacle(found), advice.causes(found))


def _search(scenario: Scenario, held: list[str], limit: float, runs: int, trials: Trials) -> Answer | Objection:
    search = Search(scenario, held, limit, trials)
    found = search.run(runs)
    return found if isinstance(found, Objection) else _answer(found, search.budgets, trials)


def _answer(found: Found, budgets: Budgets, trials: Trials) -> Answer:
    candidate, confirmation = found
    tuned = budgets.recommended(candidate)
    spent = {part: time for part, time in spending(slowest_exit(tuned)).items() if time}
    return Answer(
        scenario=tuned,
        set=budgets.changes_of(tuned),
        least_grace=min(budgets.tightest(candidate).pod.grace, tuned.pod.grace),
        spending=spent,
        reserve=0 if GRACE in budgets.held else max(0, exit_at_limits(tuned) - sum(spent.values())),
        confirmation=confirmation,
        smaller=smaller_graces(budgets, trials, candidate, confirmation.seeds),
        cautions=list(advice.cautions(tuned, candidate, confirmation)),
        untested=[*advice.untested(tuned, confirmation), *_with_requests_in_flight(tuned, trials)],
    )


def _with_requests_in_flight(tuned: Scenario, trials: Trials) -> Iterator[Message]:
    """A scenario may state a rate and yet nothing in flight. No real pod is like that, so the budget must suit both."""
    steady = {
        name: replace(each, in_flight="steady")
        for name, each in tuned.traffic.items()
        if each.in_flight == 0 and each.rate and average(each.duration) < NEVER
    }
    if objection := trials.strictly_against_losses(replace(tuned, traffic=tuned.traffic | steady), steady):
        yield advice.unsafe_if_steady(objection)


def read_share(written: float | str) -> float:
    """Read a share such as "1%" or 0.01. A bare 1 could mean either 1% or everything, and is refused."""
    text = str(written).strip().replace("％", "%")
    number = as_number(text.removesuffix("%"))
    share = None if number is None else number / (100 if text.endswith("%") else 1)
    if share == 0:
        raise InputError("error.tune.no-loss")
    if share is None or not LEAST_LOSS <= share < 1:
        raise InputError("error.tune.bad-share", value=quote(written))
    if isinstance(written, str) and not text.endswith("%") and share >= 0.1:
        raise InputError("error.tune.no-percent-sign", typed=quote(written))
    return share
