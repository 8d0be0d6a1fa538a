"""A trace as lanes on one time axis. The screen, the printed comparison and the exports all draw these.

A lane holds periods (something lasts), points (something happens) or a gauge (a count rises and falls). Limits, such as
the drain deadline, cross all lanes. Glyphs and colours are left to whoever draws them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from sim.analysis.gauge import Gauge
from sim.analysis.outcomes import child_ends, job_outcomes
from sim.message import Message
from sim.trace.events import APP, POD, SIDECAR, Event, Kind
from sim.trace.trace import Trace
from sim.units import SECOND, Micros

Group = Literal["kubelet", "routing", "service", "in-flight", "unserved", "sidecar", "job", "child"]
PeriodKind = Literal[
    "hook",
    "grace",  # from the stop signal until the container exits
    "running",
    "quiescing",
    "draining",
    "finalizing",
    "stuck",
    "stopping",  # a sidecar or a child that was told to stop
    "zombie",
    "working",
    "acking",
    "leased",  # the queue waits for a pod that has dropped the job
    "elsewhere",  # another pod works on the job
]

_MOST_STEPS = 600  # requests that end alike within one such step of the axis share a point
_FAR = 4  # the axis does not stretch to a limit that lies this many times beyond the end of the run


class Period(NamedTuple):
    start: Micros
    end: Micros
    kind: PeriodKind
    event: Event | None  # the event that began the period

    @property
    def label(self) -> Message:
        return Message(f"lane.period.{self.kind}")


class Point(NamedTuple):
    at: Micros
    kind: str  # signal, sigkill, dropped, exit, fault, effect, or how a request, a job or a child ended
    label: Message  # a word or two; `describe(event)` says more
    event: Event | None
    times: int = 1  # how many requests the point stands for


class Lane(NamedTuple):
    group: Group
    label: Message
    periods: Sequence[Period] = ()  # in order of time, and none overlaps another
    points: Sequence[Point] = ()  # in order of time
    gauge: Gauge | None = None  # routing: proxies that still send; in-flight: requests
    number: int = 0  # of a consumer or a child


class Limit(NamedTuple):
    """A limit that crosses all lanes. It may lie beyond the axis."""

    kind: Literal["deadline", "sigkill"]
    at: Micros
    reached: bool
    event: Event  # the event that set the limit

    @property
    def label(self) -> Message:
        return Message(f"lane.limit.{self.kind}")


class Timeline(NamedTuple):
    lanes: list[Lane]  # a lane of which the trace knows nothing is left out
    limits: list[Limit]
    end: Micros  # of the axis, which starts at 0


def timeline_of(trace: Trace) -> Timeline:
    limits = list(_limits(trace))
    last = max(trace.end, SECOND)
    end = max([last, *(limit.at for limit in limits if limit.at <= _FAR * last)])
    about: defaultdict[str, list[Event]] = defaultdict(list)
    for event in trace.events:
        about[event.subject].append(event)
    lanes = [
        _kubelet(trace, about[POD]),
        _routing(trace),
        _service(trace, about[APP]),
        *_requests(trace, end),
        _sidecar(trace, about[SIDECAR]),
        *_consumers(trace, about),
        *(_child(trace, n, about[name], how) for n, (name, how) in enumerate(child_ends(trace).items(), 1)),
    ]
    return Timeline([lane for lane in lanes if lane.periods or lane.points or lane.gauge], limits, end)


def ticks(end: Micros, most: int) -> range:
    """At most `most` round times from 0 to `end`."""
    steps = (digit * 10**power for power in range(3, 18) for digit in (1, 2, 5))
    return range(0, end + 1, next(step for step in steps if end // step < max(1, most)))


def _limits(trace: Trace) -> Iterator[Limit]:
    candidates: list[tuple[Literal["deadline", "sigkill"], Event | None, Event | None]] = [
        ("deadline", next(reversed(trace.all(Kind.SHUTDOWN_BEGAN)), None), trace.first(Kind.DEADLINE_REACHED)),
        ("sigkill", trace.first(Kind.STOP_SIGNAL_SENT, POD), trace.first(Kind.SIGKILL_SENT, POD)),
    ]
    for kind, set_by, reached in candidates:
        if reached:
            yield Limit(kind, reached.at, True, set_by or reached)
        elif set_by and set_by.value is not None:
            yield Limit(kind, set_by.value, False, set_by)


# From the event on (None is time 0), the lane shows a period of the kind (None is a gap).
Change = tuple[Event | None, PeriodKind | None]


def _periods(changes: Iterable[Change], until: Micros) -> list[Period]:
    timed = [(event.at if event else 0, kind, event) for event, kind in changes]
    ends = [*(start for start, _, _ in timed[1:]), until]
    return [
        Period(start, min(end, until), kind, event)
        for (start, kind, event), end in zip(timed, ends, strict=False)
        if kind and start < min(end, until)
    ]


def _point(event: Event, kind: str) -> Point:
    return Point(event.at, kind, Message(f"lane.point.{kind}", signal=event.signal, code=event.value), event)


def _outcome(event: Event, outcome: str) -> Point:
    return Point(event.at, outcome, Message(f"word.{outcome}"), event)


def _exit_of(trace: Trace, container: str) -> Micros:
    exited = trace.time_of(Kind.CONTAINER_EXITED, container)
    return trace.end if exited is None else exited


def _kubelet_points(events: list[Event]) -> list[Point]:
    sent = (Kind.STOP_SIGNAL_SENT, Kind.EXTRA_SIGNAL_SENT, Kind.SIGKILL_SENT)
    return [_point(e, "signal" if e.signal not in ("", "SIGKILL") else "sigkill") for e in events if e.kind in sent]


def _kubelet(trace: Trace, events: list[Event]) -> Lane:
    shows: dict[Kind, PeriodKind | None] = {
        Kind.HOOK_STARTED: "hook",
        Kind.HOOK_ENDED: None,
        Kind.STOP_SIGNAL_SENT: "grace",
    }
    periods = _periods([(event, shows[event.kind]) for event in events if event.kind in shows], _exit_of(trace, POD))
    return Lane("kubelet", Message("lane.kubelet"), periods, _kubelet_points(events))


def _routing(trace: Trace) -> Lane:
    caught_up = [event.at for event in trace.all(Kind.PROXY_CAUGHT_UP)]
    gauge = Gauge([0] * len(caught_up), caught_up) if any(caught_up) else None
    return Lane("routing", Message("lane.routing"), gauge=gauge)


def _service(trace: Trace, events: list[Event]) -> Lane:
    states: dict[str, PeriodKind] = {"QUIESCING": "quiescing", "DRAINING": "draining", "FINALIZING": "finalizing"}
    changes: list[Change] = [(None, "running")]
    points = [_point(event, "dropped") for event in trace.all(Kind.SIGNAL_DROPPED) if event.signal != "SIGCHLD"]
    for event in events:
        if event.kind is Kind.STATE_ENTERED:
            changes.append((event, states.get(event.detail)))
        elif event.kind is Kind.THREAD_STUCK:
            changes.append((event, "stuck"))
        elif event.kind is Kind.PROCESS_EXITED:
            changes.append((event, None))
        elif event.kind is Kind.FAULT:
            points.append(_point(event, "fault"))
    points += _exit_points(trace, POD)
    points.sort(key=lambda point: point.at)
    return Lane("service", Message("lane.service"), _periods(changes, _exit_of(trace, POD)), points)


def _exit_points(trace: Trace, container: str) -> list[Point]:
    return [_point(event, "exit") for event in trace.all(Kind.CONTAINER_EXITED, container)]


def _requests(trace: Trace, end: Micros) -> Iterator[Lane]:
    if not trace.requests:
        return
    gauge = Gauge([each.sent_at for each in trace.requests], [each.ended_at for each in trace.requests])
    yield Lane("in-flight", Message("lane.in-flight"), gauge=gauge)
    steps = [(r.ended_at * _MOST_STEPS // end, "retried" if r.retried else r.end or "reset") for r in trace.unserved]
    examples = dict(zip(steps, trace.unserved, strict=True))
    points = [
        Point(examples[step].ended_at, step[1], Message(f"word.{step[1]}"), trace.cause_of(examples[step]), times)
        for step, times in Counter(steps).items()
    ]
    yield Lane("unserved", Message("lane.unserved"), points=sorted(points, key=lambda point: point.at))


def _sidecar(trace: Trace, events: list[Event]) -> Lane:
    shows: dict[Kind, PeriodKind] = {
        Kind.HOOK_STARTED: "hook",
        Kind.HOOK_ENDED: "running",
        Kind.STOP_SIGNAL_SENT: "stopping",
    }
    changes: list[Change] = [(None, "running"), *((e, shows[e.kind]) for e in events if e.kind in shows)]
    periods = _periods(changes, _exit_of(trace, SIDECAR)) if events else []
    return Lane("sidecar", Message("lane.sidecar"), periods, _kubelet_points(events) + _exit_points(trace, SIDECAR))


def _consumers(trace: Trace, about: dict[str, list[Event]]) -> Iterator[Lane]:
    """One lane for each consumer. A job that moves to another pod is drawn until the consumer fetches its next."""
    outcomes = job_outcomes(trace)
    held: defaultdict[int, list[Event]] = defaultdict(list)
    for fetched in trace.all(Kind.JOB_FETCHED):
        held[fetched.value or 1].append(fetched)
    for number, jobs in sorted(held.items()):
        periods: list[Period] = []
        points: list[Point] = []
        for fetched, until in zip(jobs, [*(each.at for each in jobs[1:]), trace.end], strict=True):
            events = about[fetched.subject]
            periods += _periods(_job_changes(events), min(until, events[-1].at))
            points += _job_points(events, outcomes[fetched.subject].end)
        label = Message("lane.job") if len(held) == 1 else Message("lane.consumer", number=number)
        yield Lane("job", label, periods, sorted(points, key=lambda point: point.at), number=number)


def _job_changes(events: list[Event]) -> Iterator[Change]:
    held = True  # while this pod works on the job, the lane shows its work, whatever another pod does
    after: PeriodKind = "leased"
    for event in events:
        here = event.detail == "here"
        if event.kind is Kind.JOB_FETCHED:
            yield event, "working"
        elif event.kind in (Kind.JOB_EFFECT, Kind.JOB_EFFECT_SKIPPED) and here:
            held = False
            yield event, "acking" if after == "leased" else after
        elif event.kind in (Kind.JOB_DROPPED, Kind.JOB_RELEASED):
            held = False
            yield event, after
        elif event.kind is Kind.JOB_REDELIVERED:
            after = "elsewhere"
            if not held:
                yield event, after


def _job_points(events: list[Event], end: str) -> list[Point]:
    points = [_outcome(event, "redelivered") for event in events if event.kind is Kind.JOB_REDELIVERED]
    if end != "completed":
        points += [_point(event, "effect") for event in events if event.kind is Kind.JOB_EFFECT][:1]
    points.append(_outcome(events[-1], "completed" if end == "redelivered" else end))
    return points


def _child(trace: Trace, number: int, events: list[Event], end: str) -> Lane:
    changes: list[Change] = [(None, "running")]
    points = []
    last = trace.first(Kind.CONTAINER_EXITED, POD)
    for event in events:
        if event.kind is Kind.SIGNAL_SENT and event.signal != "SIGKILL":
            changes.append((event, "stopping"))
            points.append(_point(event, "signal"))
        elif event.kind is Kind.FAULT:
            points.append(_point(event, "fault"))
        elif event.kind in (Kind.PROCESS_EXITED, Kind.PROCESS_REAPED):
            waits_to_be_reaped = event.kind is Kind.PROCESS_EXITED and end != "killed"
            changes.append((event, "zombie" if waits_to_be_reaped else None))
            last = event
    points += [_outcome(last, end)] if last else []
    periods = _periods(changes, _exit_of(trace, POD))
    label = Message("lane.child", number=number)
    return Lane("child", label, periods, sorted(points, key=lambda point: point.at), number=number)
