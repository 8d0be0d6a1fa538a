"""Confidence bounds. `miss` is the chance that one side of a bound is wrong, so 0.025 gives a 95% interval."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from math import exp, lgamma, log, log1p, sqrt
from typing import NamedTuple

TWO_SIDED = 0.025


class Estimate(NamedTuple):
    value: float
    low: float
    high: float  # This is infinite where the runs cannot give an upper bound.

    def map(self, rising: Callable[[float], float]) -> "Estimate":
        return Estimate(*map(rising, self))


@lru_cache(maxsize=4096)
def share(hits: float, trials: float, miss: float = TWO_SIDED) -> Estimate:
    """Return Clopper and Pearson's exact bounds for independent trials. With no trials, they are 0 and 1."""
    rest = trials - hits
    low = _solve(lambda chance: _beta(hits, rest + 1, chance), miss, 1) if hits else 0
    high = _solve(lambda chance: _beta(hits + 1, rest, chance), 1 - miss, 1) if rest else 1
    return Estimate(hits / trials if trials else 0, low, high)


class Sample(NamedTuple):
    """Hits among trials, where the hits may come in bursts.

    Such trials tell less than independent ones, so their number is divided by `clumping` (Korn and Graubard). `burst`
    is the size of one more burst, which the upper bound allows for.
    """

    hits: int
    trials: int
    clumping: float = 1
    burst: float = 1

    def share(self, miss: float = TWO_SIDED) -> Estimate:
        value, low, _ = share(self.hits / self.clumping, self.trials / self.clumping, miss)
        return Estimate(value, low, share(*self._with_burst(), miss).high)

    def is_below(self, limit: float, miss: float) -> bool:
        """Tell whether the upper bound is under `limit`. This is fifty times quicker than finding the bound."""
        hits, trials = self._with_burst()
        return hits < trials and _beta(hits + 1, trials - hits, limit) > 1 - miss

    def is_above(self, limit: float, miss: float) -> bool:
        hits, trials = self.hits / self.clumping, self.trials / self.clumping
        return hits > 0 and _beta(hits, trials - hits + 1, limit) < miss

    def _with_burst(self) -> tuple[float, float]:
        clumping = (self.hits * self.clumping + self.burst**2) / (self.hits + self.burst)
        # The upper bound of `share` itself allows for one more hit.
        hits = min((self.hits + self.burst) / clumping - 1, self.trials / clumping)
        return max(0, hits), self.trials / clumping


def count(total: int, clumping: float = 1, burst: float = 1, miss: float = TWO_SIDED) -> Estimate:
    """Exact Poisson bounds, or Fay and Feuer's wider ones if the variance is `clumping` times a Poisson count's.

    Their upper bound allows for one more `burst` than was seen.
    """
    variance = total * clumping
    low = _gamma_quantile(total, variance, miss) if total else 0
    return Estimate(total, low, _gamma_quantile(total + burst, variance + burst**2, 1 - miss))


@lru_cache(maxsize=64)
def ranks(runs: int, fraction: float) -> tuple[int, int]:
    """Return the ranks, from 1, of the sorted runs that enclose a percentile.

    A rank of 0 or of `runs + 1` means that there are too few runs to bound that side.
    """

    def at_least(many: int) -> float:
        return _beta(many, runs - many + 1, fraction)

    places = range(1, runs + 1)
    low = bisect_left(places, True, key=lambda many: at_least(many) < 1 - TWO_SIDED)
    return low, 1 + bisect_left(places, True, key=lambda many: at_least(many) <= TWO_SIDED)


def _solve(rising: Callable[[float], float], wanted: float, most: float) -> float:
    low, high = 0.0, most
    while high - low > 1e-7 * high > 1e-30:
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < wanted else (low, middle)
    return (low + high) / 2


@lru_cache(maxsize=4096)
def _gamma_quantile(mean: float, variance: float, chance: float) -> float:
    shape = mean**2 / variance
    return variance / mean * _solve(lambda x: _gamma(shape, x), chance, shape + 8 * sqrt(shape) + 20)


# SciPy has the two functions below, but would take longer to import than most sweeps take to run.


def _gamma(shape: float, x: float) -> float:
    """The regularised incomplete gamma function: the chance that a Poisson count of mean x reaches `shape`."""
    term = total = exp(shape * log(x) - x - lgamma(shape + 1))
    while term > 1e-12 * total:
        shape += 1
        term *= x / shape
        total += term
    return total


def _beta(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function, as a continued fraction by Lentz's method."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_below_mean(b, a, 1 - x) if x < 1 else 1
    return _beta_below_mean(a, b, x)


def _beta_below_mean(a: float, b: float, x: float) -> float:
    above, below = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction, m = below, 0
    while not m or abs(above * below - 1) > 1e-10:
        m += 1
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for step in (even, odd):
            above, below = 1 + step / above, 1 / (1 + step * below)
            fraction *= above * below
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) * fraction / a
