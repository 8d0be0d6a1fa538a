"""`in_flight = "steady"` against the closed forms of the M/G/∞ queue.

For durations S at rate λ, the number in flight is Poisson with mean λ E[S]. The time R that one has left has
P(R ≤ t) = E[min(S, t)] / E[S], and so the mean E[S²] / 2 E[S].
"""

from bisect import bisect
from math import exp, log, sqrt
from statistics import NormalDist, fmean, variance

import pytest

import sim
from sim.plan import Plan
from sim.scenario.schema import Scenario
from sim.scenario.writing import to_toml
from sim.units import SECOND

PHI = NormalDist().cdf
SIGMA = log(10) / NormalDist().inv_cdf(0.99)


def capped_log_normal(t):
    return exp(SIGMA**2 / 2) * PHI(log(t) / SIGMA - SIGMA) + t * (1 - PHI(log(t) / SIGMA))


# The duration, E[S], E[S²], E[S³] and E[min(S, t)], in seconds.
SHAPES = {
    "fixed": ("2s", 2, 4, 8, lambda t: min(t, 2)),
    "uniform": ({"min": 1, "max": 3}, 2, 13 / 3, 10, lambda t: min(t, 3) - max(min(t, 3) - 1, 0) ** 2 / 4),
    "exponential": ({"mean": 2}, 2, 8, 48, lambda t: 2 * (1 - exp(-t / 2))),
    "log-normal": ({"median": 1, "p99": 10}, *(exp((n * SIGMA) ** 2 / 2) for n in (1, 2, 3)), capped_log_normal),
    "samples": ({"samples": [0, 1, 1, 10]}, 3, 25.5, 250.5, lambda t: (2 * min(t, 1) + min(t, 10)) / 4),
}


def steady(duration, rate, seed=1):
    changes = {"seed": seed, "traffic.api": {"in_flight": "steady", "rate": rate, "duration": duration}}
    return sim.change(Scenario(), changes)


def time_left(scenario):
    return sorted(request.work / SECOND for request in Plan(scenario).arrivals().in_flight())


@pytest.mark.parametrize("shape", SHAPES)
def test_the_number_and_the_time_left_follow_the_closed_forms(shape):
    duration, mean, second, third, capped = SHAPES[shape]
    left = time_left(steady(duration, rate=10_000))
    many = len(left)
    assert many == pytest.approx(10_000 * mean, abs=4 * sqrt(10_000 * mean))

    expected = second / (2 * mean)
    spread = sqrt(third / (3 * mean) - expected**2)
    assert fmean(left) == pytest.approx(expected, abs=4 * spread / sqrt(many))

    distance = max(abs(bisect(left, t) / many - capped(t) / mean) for t in (step / 20 for step in range(1, 400)))
    assert distance < 1.95 / sqrt(many)  # Kolmogorov's bound at 99.9%


def test_the_number_in_flight_varies_as_a_poisson_count_does():
    counts = [len(time_left(steady("2s", rate=2, seed=seed))) for seed in range(1000)]
    assert fmean(counts) == pytest.approx(4, abs=4 * sqrt(4 / 1000))
    assert variance(counts) == pytest.approx(4, abs=4 * sqrt((4 + 2 * 4**2) / 1000))


def test_a_rare_long_request_is_common_among_those_that_the_deadline_cancels():
    # One in 100 takes 100 s, and 75 s of that lie past the deadline: 0.75 are cancelled for each request a second.
    scenario = steady({"samples": [0.1] * 99 + [100]}, rate=2000)
    assert sim.summarize(sim.simulate(scenario))["requests"]["cancelled"] == pytest.approx(1500, abs=4 * sqrt(1500))


@pytest.mark.parametrize(("duration", "rate"), [("2s", 0), ({"samples": [0]}, 50), ({"mean": 0}, 50)])
def test_no_work_means_nothing_in_flight(duration, rate):
    assert time_left(steady(duration, rate)) == []


def test_a_class_that_says_nothing_of_what_is_in_flight_is_steady():
    omitted = sim.change(Scenario(), {"traffic.api": {"rate": 20, "duration": "2s"}})
    assert time_left(omitted) == time_left(steady("2s", rate=20)) != []


@pytest.mark.parametrize("traffic", [{"in_flight": 0}, {"duration": "never"}])
def test_an_explicit_0_and_a_class_that_never_ends_stay_at_0_also_when_saved(tmp_path, traffic):
    scenario = sim.change(Scenario(), {"traffic.api": {"rate": 20, **traffic}})
    (tmp_path / "saved.toml").write_text(to_toml(scenario))
    sim.save_trace(sim.simulate(scenario), tmp_path / "saved.jsonl")
    for each in (scenario, sim.load(tmp_path / "saved.toml"), sim.load_trace(tmp_path / "saved.jsonl").scenario):
        assert (each.traffic["api"].in_flight, time_left(each)) == (0, [])


@pytest.mark.parametrize("duration", ["never", "24h"])
def test_an_omitted_in_flight_is_steady_again_once_it_can_be(duration):
    scenario = sim.change(Scenario(), {"traffic.api": {"rate": 100, "duration": duration}})
    assert time_left(scenario) == []
    assert len(time_left(sim.change(scenario, {"traffic.api.duration": "2s"}))) > 100
