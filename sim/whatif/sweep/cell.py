"""The figures for one choice of settings, each with its interval."""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from sim.scenario.distributions import quantile
from sim.scenario.schema import Scenario
from sim.trace.requests import Loss
from sim.whatif.sweep.confidence import Estimate
from sim.whatif.sweep.slow_proxies import unseen_bursts, without_upper_bound
from sim.whatif.sweep.totals import JOB_ENDS, Totals

PERCENTILES = (50, 95, 99)


class ClassLoss(NamedTuple):
    sent: int  # This is the total over all runs.
    lost_per_run: Estimate
    lost_share: Estimate


class Rollout(NamedTuple):
    """What a rollout loses if each replica shuts down once, independently of the others."""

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
    sent: int  # This and `ways_lost` are totals over all runs.
    ways_lost: dict[Loss, int]
    clumping: float
    loss_rate: Estimate
    lag_rate: Estimate
    kill_rate: Estimate
    sidecar_kill_rate: Estimate
    exit_at: dict[int, Estimate]  # The keys are percentiles, and the times are in microseconds.
    jobs_per_run: dict[str, Estimate]
    classes: dict[str, ClassLoss]
    worst_seed: int
    worst_lost: int
    had_work: bool  # Some run accepted a request or fetched a job.
    hook_over_grace: bool  # The API refuses a sleep of that length, so the hook can only be a command.

    @property
    def is_inconclusive(self) -> bool:
        """Tell whether the runs had no work to lose, so that losing nothing proves nothing."""
        return not (self.had_work or self.loss_rate.value or self.kill_rate.value)

    def rollout(self, replicas: int) -> Rollout:
        lost, kills, jobs_lost = (
            each.map(lambda one: one * replicas)
            for each in (self.lost_per_run, self.kill_rate, self.jobs_per_run["lost"])
        )
        return Rollout(lost, kills, self.kill_rate.map(lambda one: 1 - (1 - one) ** replicas), jobs_lost)


def cell_of(changes: dict[str, Any], scenario: Scenario, totals: Totals) -> Cell:
    runs, bursts, unbounded = totals.runs, unseen_bursts(scenario, totals), without_upper_bound(scenario, totals)
    lost = totals.requests.per_run(runs, sum(bursts.values()))
    hooks = [quantile(scenario.pod.pre_stop, 0.5), 0 if scenario.sidecar.kind == "none" else scenario.sidecar.pre_stop]
    return Cell(
        set=changes,
        runs=runs,
        lost_per_run=lost._replace(high=inf) if unbounded else lost,
        sent=totals.requests.sent,
        ways_lost=totals.ways_lost(),
        clumping=totals.requests.clumping(runs),
        loss_rate=totals.rate("loss"),
        lag_rate=totals.rate("lag"),
        kill_rate=totals.rate("killed"),
        sidecar_kill_rate=totals.rate("sidecar-killed"),
        exit_at={percent: totals.exit_time(percent / 100) for percent in PERCENTILES},
        jobs_per_run={end: totals.jobs[end].per_run(runs) for end in JOB_ENDS},
        classes={name: _class_loss(totals, name, bursts.get(name, 0), name in unbounded) for name in scenario.traffic},
        worst_seed=totals.worst_seed,
        worst_lost=totals.worst.lost,
        had_work=totals.had_work,
        hook_over_grace=max(hooks) > scenario.pod.grace,
    )


def _class_loss(totals: Totals, name: str, burst: float, unbounded: bool) -> ClassLoss:
    losses = totals.classes[name]
    both = losses.per_run(totals.runs, burst), losses.sample(totals.runs, burst).share()
    return ClassLoss(losses.sent, *(each._replace(high=inf) if unbounded else each for each in both))
