"""Two runs side by side: whether they agree, and where they part. Start with `compare`, at the end of this file.

`pairs.py` matches the requests. `close_calls.py` and `drain.py` excuse those that an inexact clock can account for.
`differences.py` and `checks.py` collect what is left. Finding no difference is not yet agreement: `doubts.py` lists the
reasons for which a comparison may have shown too little. `Comparison.verdict` puts the two together, and nothing else
decides it again.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sim.analysis.compare.checks import Verdicts, differing_checks, is_unseen, verdicts_of, verdicts_without_close_calls
from sim.analysis.compare.close_calls import excuse_close_calls
from sim.analysis.compare.differences import Difference, Times, difference_of, exit_codes, parts_at
from sim.analysis.compare.doubts import Doubt, find_doubts
from sim.analysis.compare.drain import excuse_longer_drain
from sim.analysis.compare.pairs import Pair, Status, pair_up
from sim.analysis.outcomes import count_requests
from sim.trace.trace import Trace
from sim.units import MILLISECOND, SECOND, Micros

SAME_TIME_ON_THE_WALL = 50 * MILLISECOND

Agreement = Literal["agree", "differ", "inconclusive"]


@dataclass(frozen=True)
class Comparison:
    a: Trace
    b: Trace
    tolerance: Micros  # two times that are no further apart are the same
    slack: Micros  # a request that is no further from a boundary is too close to call
    pairs: list[Pair]  # every request of either run, in order of sending
    counts: Counter[Status]
    verdicts: Verdicts  # without the requests that are too close to call
    others: list[Difference]  # the differences in anything but a request, in order of time
    drain_moved: bool  # a close call made one drain longer

    @property
    def verdict(self) -> Agreement:
        if self.doubts:
            return "inconclusive"
        return "differ" if self.difference_count else "agree"

    @property
    def agree(self) -> bool:
        return self.verdict == "agree"

    @cached_property
    def doubts(self) -> list[Doubt]:
        """List why the verdict is inconclusive. Once a difference is found, only a late machine counts as a reason."""
        if self.overloaded:
            return [Doubt("late")]
        return [] if self.difference_count else list(find_doubts(self))

    @cached_property
    def own_verdicts(self) -> Verdicts:
        """Each run's checks with all of its requests, as `run` prints them."""
        return verdicts_of(self.a, self.b) if self.slack else self.verdicts

    @property
    def tipped_checks(self) -> list[str]:
        """The checks that fail in one run only, and would not without the close calls."""
        one_sided = (name for name, both in self.own_verdicts.items() if both.count("fail") == 1)
        return [name for name in one_sided if self.verdicts[name].count("fail") != 1]

    def check_status(self, name: str) -> Status | Literal["unseen"]:
        """How a check's two verdicts relate. They are "close" if only close calls set them apart."""
        if any(each.topic == "check" and each.subject == name for each in self.others):
            return "differs"
        both = self.own_verdicts[name]
        if both[0] == both[1]:
            return "same"
        return "unseen" if is_unseen(self.a, self.b, both) else "close"

    @cached_property
    def request_status(self) -> Status:
        """How the two runs' counts of requests relate."""
        if count_requests(self.a) == count_requests(self.b):
            return "same"
        return "differs" if self.counts["differs"] else "close"

    @property
    def difference_count(self) -> int:
        return len(self.others) + self.counts["differs"] + self.counts["late"]

    @property
    def too_close(self) -> int:
        return self.counts["close"] + self.counts["follows"]

    @property
    def overloaded(self) -> bool:
        """Whether a timer was later than the tolerance, or than a second. The machine may then have shaped the run."""
        return self.lateness > min(self.tolerance, SECOND)

    @property
    def lateness(self) -> Micros:
        return max((run.measurement.lateness for run in (self.a, self.b) if run.measurement), default=0)

    @cached_property
    def _in_order(self) -> list[Difference | Pair]:
        found: list[Difference | Pair] = [*self.others, *(p for p in self.pairs if p.status in ("differs", "late"))]
        return sorted(found, key=lambda each: parts_at(each) if isinstance(each, Pair) else each.at)

    def difference(self, index: int) -> Difference:
        """The difference at this index, in order of time."""
        found = self._in_order[index]
        return difference_of(found) if isinstance(found, Pair) else found

    def differences(self) -> Iterator[Difference]:
        return map(self.difference, range(self.difference_count))

    @property
    def first(self) -> Difference | None:
        """The first point where the runs part."""
        return next(self.differences(), None)


def compare(a: Trace, b: Trace) -> Comparison:
    speed = max((run.measurement.speed for run in (a, b) if run.measurement), default=1)
    tolerance, slack = round(SAME_TIME_ON_THE_WALL * speed), max(a.slack, b.slack)
    pairs, drain_moved = pair_up(a, b, tolerance), False
    if slack:
        excuse_close_calls(a, b, pairs, slack, tolerance)
        drain_moved = excuse_longer_drain(a, b, pairs, slack, tolerance)
    verdicts, times = verdicts_without_close_calls(a, b, pairs), Times(a, b, tolerance, slack, drain_moved)
    others = [*times.events(), *times.jobs(), *times.children(), *exit_codes(a, b), *differing_checks(a, b, verdicts)]
    others.sort(key=lambda difference: difference.at)
    counts = Counter([pair.status for pair in pairs])
    return Comparison(a, b, tolerance, slack, pairs, counts, verdicts, others, drain_moved)
