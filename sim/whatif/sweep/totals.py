"""What many runs add up to. Only whole numbers are kept, so no order of adding changes them, and no run is kept."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil, sqrt
from operator import attrgetter
from typing import NamedTuple, Self, TypeVar

from sim.analysis import outcomes
from sim.model.pod import simulate
from sim.protocol.kubelet import effective_grace
from sim.scenario.schema import Scenario
from sim.trace.events import POD, Kind
from sim.trace.requests import DIRECT, LOSS_OF, LOSSES, Loss, Request
from sim.trace.trace import Trace
from sim.units import MILLISECOND, NEVER, Micros
from sim.whatif.sweep import confidence
from sim.whatif.sweep.confidence import TWO_SIDED, Estimate, Sample

JOB_ENDS = ("lost", "duplicated", "redelivered")
_CLASS = attrgetter("traffic")


@dataclass(slots=True)
class Losses:
    """Runs are independent, and the losses within one are not: a slow proxy or a SIGKILL takes many at once.

    The squares tell how much more the runs differ than independent losses would, and the bounds widen by that.
    """

    lost: int = 0
    sent: int = 0
    lost_squared: int = 0
    sent_squared: int = 0
    lost_by_sent: int = 0
    most: int = 0  # This is the most that one run lost.

    def add(self, lost: int, sent: int = 0) -> None:
        self.merge(Losses(lost, sent, lost * lost, sent * sent, lost * sent, lost))

    def merge(self, other: "Losses") -> None:
        self.lost += other.lost
        self.sent += other.sent
        self.lost_squared += other.lost_squared
        self.sent_squared += other.sent_squared
        self.lost_by_sent += other.lost_by_sent
        self.most = max(self.most, other.most)

    def clumping(self, runs: int) -> float:
        """Return the variance of the losses over their mean. It is 1 where losses come singly.

        One run cannot show that they come singly, so its losses count as one clump.
        """
        if not self.lost or runs == 1:
            return max(1, self.lost)
        return max(1, (runs * self.lost_squared - self.lost**2) / ((runs - 1) * self.lost))

    def _burst(self, clumping: float, runs: int) -> float:
        """Estimate how many requests one more mishap might lose."""
        in_bursts = clumping > 1 + 2 * sqrt(2 / runs)
        return max(clumping, self.most - self.lost / runs) if in_bursts else clumping

    def per_run(self, runs: int, unseen: float = 0) -> Estimate:
        """`unseen` is the size of a burst that is known to be possible, whether or not a run had one."""
        clumping = self.clumping(runs)
        burst = max(unseen, self._burst(clumping, runs))
        return confidence.count(self.lost, clumping, burst).map(lambda total: total / runs)

    def sample(self, runs: int, unseen: float = 0) -> Sample:
        """Return what the runs tell of the share that is lost."""
        lost, sent = self.lost, self.sent
        if not 0 < lost < sent:
            return Sample(lost, sent, burst=max(1, unseen))
        spread = self.lost_squared * sent**2 - 2 * self.lost_by_sent * lost * sent + self.sent_squared * lost**2
        clumping = max(1, spread / (lost * (sent - lost) * sent)) if runs > 1 else lost
        return Sample(lost, sent, clumping, max(unseen, self._burst(clumping, runs)))


class Harm(NamedTuple):
    """The harm of one run. The fields stand in the order that sorts runs from the mildest to the worst."""

    killed: bool
    jobs_lost: int
    lost: int
    exit_at: Micros


@dataclass
class Totals:
    runs: int = 0
    # These hold how many runs had each mishap that `mishaps` names, and the first seed that had it. `first_with` also
    # has the key "class:NAME", for the first seed that lost a request of that class.
    runs_with: Counter[str] = field(default_factory=Counter)
    first_with: dict[str, int] = field(default_factory=dict)
    requests: Losses = field(default_factory=Losses)
    # This counts how the requests of each class were lost.
    ways: Counter[tuple[str, Loss]] = field(default_factory=Counter)
    had_work: bool = False  # Some run accepted a request or fetched a job.
    least_cover: Micros = NEVER  # This is the shortest time from the pod's removal until it took no new connection.
    classes: defaultdict[str, Losses] = field(default_factory=lambda: defaultdict(Losses))
    jobs: defaultdict[str, Losses] = field(default_factory=lambda: defaultdict(Losses))
    exits: Counter[Micros] = field(default_factory=Counter)
    worst: Harm = Harm(False, 0, 0, -1)  # noqa: RUF009
    worst_seed: int = 0

    def add(self, trace: Trace) -> None:
        lost = [request for request in trace.unserved if not request.retried]
        jobs, exit_at = outcomes.count_jobs(trace), trace.time_of(Kind.CONTAINER_EXITED, POD) or 0
        happened = mishaps(trace, lost, jobs["lost"], exit_at)
        self.runs += 1
        self.runs_with.update(happened)
        self.requests.add(len(lost), len(trace.requests))
        self.ways.update([(request.traffic, LOSS_OF[request.end]) for request in lost])
        self.had_work = self.had_work or _had_work(trace)
        self.least_cover = min(self.least_cover, _cover(trace, exit_at))
        lost_in = Counter(map(_CLASS, lost))
        for mishap in [*happened, *(f"class:{name}" for name in lost_in)]:
            self.first_with.setdefault(mishap, trace.scenario.seed)
        for name, sent in Counter(map(_CLASS, trace.requests)).items():
            self.classes[name].add(lost_in[name], sent)
        for end in JOB_ENDS:
            if jobs[end]:
                self.jobs[end].add(jobs[end])
        self.exits[_rounded_up(exit_at)] += 1
        self._keep_worst(Harm("killed" in happened, jobs["lost"], len(lost), exit_at), trace.scenario.seed)

    def merge(self, later: Self) -> None:
        self.runs += later.runs
        self.runs_with.update(later.runs_with)
        self.first_with = later.first_with | self.first_with
        self.requests.merge(later.requests)
        self.ways.update(later.ways)
        self.had_work = self.had_work or later.had_work
        self.least_cover = min(self.least_cover, later.least_cover)
        for mine, theirs in ((self.classes, later.classes), (self.jobs, later.jobs)):
            for name, losses in theirs.items():
                mine[name].merge(losses)
        self.exits.update(later.exits)
        self._keep_worst(later.worst, later.worst_seed)

    def _keep_worst(self, harm: Harm, seed: int) -> None:
        if harm > self.worst:
            self.worst, self.worst_seed = harm, seed

    def sample(self, name: str) -> Sample:
        return self.classes[name].sample(self.runs)

    def ways_lost(self, name: str | None = None) -> dict[Loss, int]:
        """Count each way of losing a request, for one class or for all."""
        names = list(self.classes) if name is None else [name]
        return {way: sum(self.ways[each, way] for each in names) for way in LOSSES}

    def rate(self, mishap: str, miss: float = TWO_SIDED) -> Estimate:
        return confidence.share(self.runs_with[mishap], self.runs, miss)

    def exit_time(self, fraction: float) -> Estimate:
        """Return a percentile of the exit time. Its upper bound is NEVER if the runs are too few to give one."""
        times = sorted(self.exits)
        reached = list(accumulate((self.exits[time] for time in times), initial=0))
        places = (ceil(round(fraction * self.runs, 6)), *confidence.ranks(self.runs, fraction))
        return Estimate(*([0, *times, NEVER][bisect_left(reached, place)] for place in places))


AnyTotals = TypeVar("AnyTotals", bound=Totals)


def total_of(scenario: Scenario, seeds: range, kind: type[AnyTotals]) -> AnyTotals:
    """Run one worker's batch. `kind` may be a subclass of `Totals` that counts more."""
    totals = kind()
    for seed in seeds:
        totals.add(simulate(scenario, seed))
    return totals


def mishaps(trace: Trace, lost: list[Request], jobs_lost: int, exit_at: Micros) -> list[str]:
    happened = {
        "no-shutdown": not trace.first(Kind.SHUTDOWN_BEGAN),
        "killed": outcomes.was_killed(trace),
        "overran": exit_at >= effective_grace(trace.scenario.pod.grace),
        "sidecar-killed": outcomes.sidecar_was_killed(trace),
        "lag": any(map(lost_to_lag, lost)),
        "job-lost": jobs_lost,
        "flush-lost": outcomes.flush_was_lost(trace),
        "loss": lost,
    }
    return [name for name, did in happened.items() if did]


def lost_to_lag(request: Request) -> bool:
    """Routing steers only a proxy's new connections. Waiting for it saves no direct or pooled request."""
    return request.accepted_at is None and request.lost and request.proxy != DIRECT and not request.reused


def _had_work(trace: Trace) -> bool:
    return bool(trace.first(Kind.JOB_FETCHED)) or any(each.accepted_at is not None for each in trace.requests)


def _cover(trace: Trace, exit_at: Micros) -> Micros:
    closed, removed = trace.time_of(Kind.ADMISSION_CLOSED), trace.time_of(Kind.ENDPOINT_REMOVED)
    return (exit_at if closed is None else closed) - (removed or 0)


def _rounded_up(time: Micros) -> Micros:
    """Round up to 10 ms, or to four digits from 100 s on, so that the number of different times has a limit."""
    step: int = max(10 * MILLISECOND, 10 ** (len(str(time)) - 4))
    return -(-time // step) * step
