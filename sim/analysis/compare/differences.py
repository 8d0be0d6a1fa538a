"""What can differ between two runs, and how each difference is found."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sim.analysis.compare.pairs import Pair
from sim.analysis.outcomes import child_ends, exit_code, job_outcomes
from sim.analysis.vantage import vantage_of
from sim.trace.events import POD, Event, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import NEVER, Micros

# The times of the milestones are compared. If either run is a probe's, only those that show from outside are.
_FROM_OUTSIDE = (Kind.HOOK_ENDED, Kind.STOP_SIGNAL_SENT, Kind.SIGKILL_SENT, Kind.CONTAINER_EXITED)
_MILESTONES = (
    *_FROM_OUTSIDE,
    *(Kind.PROXY_CAUGHT_UP, Kind.SHUTDOWN_BEGAN, Kind.SIGNAL_REPEATED, Kind.READINESS_FAILED, Kind.ADMISSION_CLOSED),
    *(Kind.DEADLINE_REACHED, Kind.DRAINED, Kind.CHILDREN_TIMED_OUT, Kind.DEPENDENCIES_CLOSED, Kind.FLUSH_ENDED),
    *(Kind.CLOSE_ANNOUNCED, Kind.IDLE_CONNECTIONS_CLOSED, Kind.STREAMS_ENDED),
)

Topic = Literal["event", "request", "job", "child", "exit-code", "check"]


class Side(NamedTuple):
    """What one run has to say on a subject."""

    end: str  # an outcome, a verdict or an exit code; empty for an event
    at: Micros | None = None
    event: Event | None = None
    retried: bool = False


class Difference(NamedTuple):
    topic: Topic
    subject: str
    a: Side | None  # None if the thing never happened in that run
    b: Side | None
    at: Micros  # when the difference first shows; NEVER for what is judged after the run


def parts_at(pair: Pair) -> Micros:
    return min(pair.a.ended_at, pair.b.ended_at) if pair.a and pair.b else pair.request.sent_at


def difference_of(pair: Pair) -> Difference:
    def side(request: Request | None) -> Side | None:
        return Side(request.end or "", request.ended_at, retried=request.retried) if request else None

    return Difference("request", pair.request.name, side(pair.a), side(pair.b), parts_at(pair))


def exit_codes(a: Trace, b: Trace) -> Iterator[Difference]:
    codes = exit_code(a), exit_code(b)
    if codes[0] != codes[1]:
        ours, theirs = (None if code is None else Side(str(code)) for code in codes)
        yield Difference("exit-code", POD, ours, theirs, NEVER)


class Times:
    """Compares what has an end and a time: events, jobs and children.

    `drain_moved` says that a close call made one drain longer. What follows is then timed from each drain's end.
    """

    def __init__(self, a: Trace, b: Trace, tolerance: Micros, slack: Micros, drain_moved: bool) -> None:
        self._runs, self._tolerance, self._slack, self._drain_moved = (a, b), tolerance, slack, drain_moved
        self._from_outside = not (vantage_of(a).sees_inside and vantage_of(b).sees_inside)
        self._drained = [run.time_of(Kind.DRAINED) or 0 for run in self._runs]

    def events(self) -> Iterator[Difference]:
        ours, theirs = (self._milestones(run) for run in self._runs)
        for key in ours | theirs:
            a, b = ours.get(key), theirs.get(key)
            if not self._same(a, b) and not self._just_missed(a, b):
                yield _difference("event", key[0], a, b)

    def _milestones(self, run: Trace) -> dict[tuple[str, str, str, int], Side]:
        seen: Counter[tuple[str, str, str]] = Counter()
        sides = {}
        kinds = _FROM_OUTSIDE if self._from_outside else _MILESTONES
        for event in (event for event in run.events if event.kind in kinds):
            key = (str(event.kind), event.subject, event.detail)
            seen[key] += 1
            sides[*key, seen[key]] = Side("", event.at, event)
        return sides

    def _just_missed(self, a: Side | None, b: Side | None) -> bool:
        """Whether only one run has the event, because the other's drain or container ended at nearly that moment."""
        event = (a or b or Side("")).event
        if (a and b) or event is None or event.kind is Kind.SIGKILL_SENT or not self._slack:
            return False
        other = self._runs[1 if a else 0]
        ends = [other.time_of(Kind.CONTAINER_EXITED, POD)]
        if event.kind is Kind.DEADLINE_REACHED:
            ends.append(event.at if self._drain_moved else other.time_of(Kind.DRAINED))
        return any(end is not None and abs(end - event.at) <= self._slack for end in ends)

    def jobs(self) -> Iterator[Difference]:
        return self._ends("job", *map(_job_sides, self._runs))

    def children(self) -> Iterator[Difference]:
        return self._ends("child", *map(_child_sides, self._runs))

    def _ends(self, topic: Topic, ours: dict[str, Side], theirs: dict[str, Side]) -> Iterator[Difference]:
        for name in ours | theirs:
            a, b = ours.get(name), theirs.get(name)
            if not self._same(a, b) and not (self._from_outside and None in (a, b)):
                yield _difference(topic, name, a, b)

    def _same(self, a: Side | None, b: Side | None) -> bool:
        if a is None or b is None or a.end != b.end:
            return False
        if a.at is None or b.at is None or abs(a.at - b.at) <= self._tolerance:
            return True
        after_ours, after_theirs = a.at - self._drained[0], b.at - self._drained[1]
        after_the_drain = self._drain_moved and min(after_ours, after_theirs) >= 0
        return after_the_drain and abs(after_ours - after_theirs) <= self._tolerance


def _job_sides(run: Trace) -> dict[str, Side]:
    last = {event.subject: event for event in run.events if event.kind in (Kind.JOB_ACKED, Kind.JOB_LOST)}
    return {job: Side(outcome.end, last[job].at if job in last else None) for job, outcome in job_outcomes(run).items()}


def _child_sides(run: Trace) -> dict[str, Side]:
    return {child: Side(end, run.time_of(Kind.PROCESS_EXITED, child)) for child, end in child_ends(run).items()}


def _difference(topic: Topic, subject: str, a: Side | None, b: Side | None) -> Difference:
    at = min((side.at for side in (a, b) if side and side.at is not None), default=NEVER)
    return Difference(topic, subject, a, b, at)
