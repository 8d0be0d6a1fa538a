from math import comb, exp, factorial, log
from random import Random

import pytest

from sim.whatif.sweep import confidence
from sim.whatif.sweep.confidence import Sample
from sim.whatif.sweep.totals import Losses


def binomial(trials, chance, counts):
    return sum(comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in counts)


def poisson(mean, counts):
    return sum(exp(-mean) * mean**k / factorial(k) for k in counts)


def test_no_kill_in_200_runs_is_not_a_rate_of_0():
    assert confidence.share(0, 200) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 200)))
    assert confidence.count(0) == pytest.approx((0, 0, -log(0.025)))
    assert confidence.share(0, 0) == (0, 0, 1)


@pytest.mark.parametrize(("hits", "trials"), [(1, 2), (5, 20), (1, 1000), (199, 200), (400, 1000)])
def test_a_share_leaves_exactly_its_miss_on_each_side(hits, trials):
    _, low, high = confidence.share(hits, trials)
    assert binomial(trials, low, range(hits, trials + 1)) == pytest.approx(0.025, rel=1e-3)
    assert binomial(trials, high, range(hits + 1)) == pytest.approx(0.025, rel=1e-3)


@pytest.mark.parametrize("total", [1, 10, 100])
def test_a_count_leaves_exactly_its_miss_on_each_side(total):
    _, low, high = confidence.count(total)
    assert poisson(low, range(total)) == pytest.approx(0.975)
    assert poisson(high, range(total + 1)) == pytest.approx(0.025, rel=1e-4)


@pytest.mark.parametrize("sample", [Sample(0, 500), Sample(7, 900), Sample(300, 20_000, 12, 40), Sample(5, 5)])
def test_the_quick_questions_agree_with_the_bounds(sample):
    _, low, high = sample.share(0.01)
    assert not sample.is_below(0.999 * high, 0.01) and (high == 1 or sample.is_below(1.001 * high, 0.01))
    assert not sample.is_above(1.001 * low + 1e-9, 0.01) and (low == 0 or sample.is_above(0.999 * low, 0.01))


def test_percentiles_have_the_textbook_ranks_or_none():
    assert confidence.ranks(100, 0.5) == (40, 61)
    assert confidence.ranks(200, 0.99)[1] == 201  # 200 runs cannot bound a p99 from above


@pytest.mark.parametrize("chance", [0.03, 0.1, 0.5])
def test_bounds_hold_when_one_slow_proxy_loses_many_requests_at_once(chance):
    random, mean, held, naive = Random(1), chance * 40, [], []
    for _ in range(150):
        losses = Losses()
        for _ in range(200):
            losses.add(round(random.expovariate(1 / 40)) if random.random() < chance else 0, 1000)
        estimate, share, plain = losses.per_run(200), losses.sample(200).share(), confidence.count(losses.lost)
        held.append((estimate.low <= mean <= estimate.high, share.low <= mean / 1000 <= share.high))
        naive.append(plain.low <= 200 * mean <= plain.high)
    assert min(map(sum, zip(*held, strict=True))) >= 0.92 * 150
    assert sum(naive) < 0.5 * 150
