"""How often a sweep's 95% interval holds the true mean loss: `python -m tests.whatif.interval_coverage [SWEEPS]`.

In each case the only requests that are lost come after the preStop sleep, from a proxy that has not caught up. So the
true mean is the rate times the mean time by which the lag exceeds the sleep, which is an integral and needs no run.
"""

import sys
from math import inf
from statistics import fmean, median
from typing import NamedTuple

import sim
from sim.scenario.schema import Scenario
from sim.units import SECOND
from sim.whatif.sweep import sweep

RATE = 20
TAIL = {"median": "500ms", "p99": "6s"}
CASES = {
    "log-normal, 1.6% of runs late": (TAIL, 1, "5s"),
    "log-normal, 4.7% late": (TAIL, 1, "3s"),
    "log-normal, 10% late": (TAIL, 1, "2s"),
    "log-normal, 5 proxies, 8% late": (TAIL, 5, "5s"),
    "a very heavy log-normal, 12% late": ({"median": "100ms", "p99": "10s"}, 1, "1s"),
    "exponential, 5% late": ({"mean": "1s"}, 1, "3s"),
    "uniform, 1% late": ({"min": "0s", "max": "5050ms"}, 1, "5s"),
    "samples, 0.5% at 30 s": ({"samples": ["500ms"] * 199 + ["30s"]}, 1, "2s"),
}


class Coverage(NamedTuple):
    truth: float
    held: int
    bounded: int  # sweeps that gave an upper bound
    bounded_held: int
    usual_high: float  # the median of those


def scenario_of(lag, proxies, hook):
    traffic = {"rate": RATE, "duration": "100ms"}
    changes = {"routing.propagation": lag, "routing.proxies": proxies, "pod.pre_stop": hook, "traffic.api": traffic}
    return sim.change(Scenario(), changes)


def true_mean(scenario, steps=200_000):
    lag = scenario.routing.propagation
    lags = lag.quantiles((step + 0.5) / steps for step in range(steps))
    return RATE * fmean(max(0, each - scenario.pod.pre_stop) for each in lags) / SECOND


def coverage(scenario, sweeps, runs=200):
    truth, seeds = true_mean(scenario), [100_001 + number * runs for number in range(sweeps)]
    estimates = [cell.lost_per_run for cell in sweep(scenario, {"seed": seeds}, runs).cells]
    held = [each for each in estimates if each.low <= truth <= each.high]
    highs = [each.high for each in estimates if each.high < inf]
    return Coverage(truth, len(held), len(highs), sum(each.high < inf for each in held), median(highs or [inf]))


def main(sweeps=300):
    results = []
    for title, case in CASES.items():
        results.append(found := coverage(scenario_of(*case), sweeps))
        print(
            f"{title}: true mean {found.truth:.3g}, held in {found.held} of {sweeps}; in {found.bounded_held} of the "
            f"{found.bounded} with an upper bound, whose median is {found.usual_high:.3g}",
            flush=True,
        )
    return int(any(found.held < 0.93 * sweeps for found in results))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
