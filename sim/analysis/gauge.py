"""A count that rises and falls over time, such as the requests in flight."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import count, pairwise, repeat
from operator import sub

from sim.units import Micros


class Gauge:
    def __init__(self, rises: list[Micros], falls: list[Micros]) -> None:
        self._rises, self._falls = sorted(rises), sorted(falls)

    def at(self, time: Micros) -> int:
        """The count after everything that happens at `time`."""
        return bisect_right(self._rises, time) - bisect_right(self._falls, time)

    @cached_property
    def _after_each_rise(self) -> list[int]:
        return list(map(sub, count(1), map(bisect_right, repeat(self._falls), self._rises)))

    @cached_property
    def peak(self) -> int:
        return max(0, max(self._after_each_rise, default=0))

    def peak_between(self, start: Micros, end: Micros) -> int:
        rises = self._after_each_rise[bisect_left(self._rises, start) : bisect_left(self._rises, end)]
        return max(self.at(start), max(rises, default=0))

    def peaks(self, end: Micros, columns: int) -> list[int]:
        """The highest count in each of `columns` equal steps from 0 to `end`, so that no short burst is missed."""
        return [self.peak_between(*step) for step in pairwise(end * n // columns for n in range(columns + 1))]
