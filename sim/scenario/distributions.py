"""Durations that vary.

Nothing here draws a random number. The plan draws chances between 0 and 1, and a distribution turns each chance into a
time by its quantile function. So when a figure such as the median is changed, the requests that were the slow ones stay
the slow ones, and two runs can be compared.
"""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate, repeat
from math import exp, log, sqrt
from statistics import NormalDist, _normal_dist_inv_cdf, fmean  # type: ignore[attr-defined]

from msgspec import Struct

from sim.units import SECOND, Micros

LONGEST = 24 * 3600 * SECOND
MAX_SAMPLES = 500_000
Z_99 = NormalDist().inv_cdf(0.99)


class Distribution(Struct, frozen=True):
    def average(self) -> float:
        raise NotImplementedError

    def average_within(self, limit: Micros) -> float:
        """The average if every longer time counted as `limit`. This default is an upper bound on that."""
        return min(self.average(), limit)

    def quantiles(self, chances: Iterable[float]) -> list[Micros]:
        raise NotImplementedError

    def caught_running(self, chances: Iterable[float]) -> list[Micros]:
        """Quantiles of the lengths of the requests that are running at one instant.

        A request is caught running in proportion to its length, so these are longer than the plain quantiles.
        """
        raise NotImplementedError


class LogNormal(Distribution, frozen=True):
    median: Micros
    p99: Micros

    @property
    def sigma(self) -> float:
        return log(self.p99 / self.median) / Z_99

    def average(self) -> float:
        return self.median * exp(self.sigma**2 / 2)

    def average_within(self, limit: Micros) -> float:
        z = log(limit / self.median) / self.sigma
        return self.average() * NormalDist().cdf(z - self.sigma) + limit * NormalDist().cdf(-z)

    def quantiles(self, chances: Iterable[float]) -> list[Micros]:
        # This is `NormalDist.inv_cdf` without its checks, which cost a tenth of a small run.
        logarithms = map(_normal_dist_inv_cdf, chances, repeat(log(self.median)), repeat(self.sigma))
        return list(map(float.__round__, map(exp, logarithms)))

    def caught_running(self, chances: Iterable[float]) -> list[Micros]:
        stretch = exp(self.sigma**2)
        return [round(time * stretch) for time in self.quantiles(chances)]


class Uniform(Distribution, frozen=True):
    min: Micros
    max: Micros

    def average(self) -> float:
        return (self.min + self.max) / 2

    def quantiles(self, chances: Iterable[float]) -> list[Micros]:
        least, width = self.min, self.max - self.min
        return [least + round(width * chance) for chance in chances]

    def caught_running(self, chances: Iterable[float]) -> list[Micros]:
        return [round(sqrt(self.min**2 + (self.max**2 - self.min**2) * chance)) for chance in chances]


class Exponential(Distribution, frozen=True):
    mean: Micros

    def average(self) -> float:
        return self.mean

    def quantiles(self, chances: Iterable[float]) -> list[Micros]:
        mean = self.mean
        return [round(-mean * log(1 - chance)) for chance in chances]

    def caught_running(self, chances: Iterable[float]) -> list[Micros]:
        return [round(self.mean * _erlang_quantile(chance)) for chance in chances]


def _erlang_quantile(chance: float) -> float:
    """Solve (1 + x) / e^x = 1 - chance by Newton's method, since this distribution has no closed inverse."""
    tail = -log(1 - chance)
    x = tail + sqrt(2 * tail)
    for _ in range(4):
        x -= (x - log(1 + x) - tail) * (1 + x) / x
    return x


class Samples(Distribution, frozen=True):
    """Measured durations, in ascending order."""

    samples: tuple[Micros, ...]

    def average(self) -> float:
        return fmean(self.samples)

    def average_within(self, limit: Micros) -> float:
        shorter = bisect(self.samples, limit)
        return (sum(self.samples[:shorter]) + limit * (len(self.samples) - shorter)) / len(self.samples)

    def quantiles(self, chances: Iterable[float]) -> list[Micros]:
        samples, count = self.samples, len(self.samples)
        return [samples[int(chance * count)] for chance in chances]

    def caught_running(self, chances: Iterable[float]) -> list[Micros]:
        totals = list(accumulate(self.samples))
        return [self.samples[bisect(totals, chance * totals[-1], hi=len(totals) - 1)] for chance in chances]


# A fixed time, or one that is drawn.
Drawn = Micros | Distribution


def average(duration: Drawn) -> float:
    return duration if isinstance(duration, int) else duration.average()


def quantile(duration: Drawn, chance: float) -> Micros:
    return duration if isinstance(duration, int) else duration.quantiles([chance])[0]
