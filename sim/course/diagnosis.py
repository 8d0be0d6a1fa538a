"""Diagnose levels: the learner sees only what production would show, and names the cause."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sim.course.claims import Facts, the_one_that_holds
from sim.course.level import Level
from sim.course.setups import run_setup
from sim.course.suspects import SUSPECTS
from sim.errors import located
from sim.message import Message
from sim.protocol.kubelet import effective_grace
from sim.trace.events import APP, POD, Event, Kind
from sim.trace.state import Tally, moment_at, moment_of
from sim.trace.trace import Trace
from sim.units import SECOND, Micros

STATS_EVERY = 12 * SECOND
MOST_OF_A_KIND = 4

# The events that an ordinary app writes to its log. It cannot log a signal that it never got, or being killed.
_LOGGED = {
    *(Kind.SHUTDOWN_BEGAN, Kind.ADMISSION_CLOSED, Kind.DEADLINE_REACHED, Kind.DRAINED, Kind.CHILDREN_TIMED_OUT),
    *(Kind.DEPENDENCIES_CLOSED, Kind.FLUSH_STARTED, Kind.FLUSH_ENDED),
}


class Clue(NamedTuple):
    at: Micros
    text: Message


class Clues(NamedTuple):
    """What production shows of a run, from its three sources."""

    pod: list[Clue]  # what kubectl shows
    log: list[Clue]
    clients: list[Clue]


class Diagnosis:
    def __init__(self, level: Level) -> None:
        self.level, result = level, run_setup(level.setup())
        assert result.trace, "a diagnose level is refused unless it has a scenario"
        self.trace = result.trace
        with located("suspects"):
            self.right = the_one_that_holds(Facts(result), [SUSPECTS[name] for name in level.suspects])


def clues_in(trace: Trace) -> Clues:
    return Clues(_in_order(_pod_record(trace)), _in_order(_app_log(trace)), _in_order(_client_errors(trace)))


def _in_order(clues: Iterator[Clue]) -> list[Clue]:
    return sorted(clues, key=lambda clue: clue.at)


def _pod_record(trace: Trace) -> Iterator[Clue]:
    """What kubectl shows. Kubernetes records neither the stop signal nor SIGKILL.

    Its Killing event comes before the preStop hook, and deletionTimestamp is the end of the grace period.
    """
    yield Clue(0, Message("course.clue.killing"))
    yield Clue(effective_grace(trace.scenario.pod.grace), Message("course.clue.deadline"))
    for ended in trace.all(Kind.HOOK_ENDED, POD):
        if ended.detail == "failed":
            yield Clue(ended.at, Message("course.clue.hook-failed"))
    for exited in trace.all(Kind.CONTAINER_EXITED, POD):
        reason = "Error" if exited.value else "Completed"
        yield Clue(exited.at, Message("course.clue.exit", code=exited.value, reason=reason))


def _app_log(trace: Trace) -> Iterator[Clue]:
    tally, written = Tally(trace), defaultdict[str, int](int)
    died = trace.time_of(Kind.CONTAINER_EXITED, POD) or 0
    for at in range(STATS_EVERY, died, STATS_EVERY)[:MOST_OF_A_KIND]:
        yield Clue(at, Message("course.log.stats", **tally.at(moment_at(trace, at))))
    for event in trace.events:
        if (line := _line_for(event)) and written[line] < (1 if line == "children-told" else MOST_OF_A_KIND):
            written[line] += 1
            figures = tally.at(moment_of(event)) | {"children": trace.scenario.children.count}
            yield Clue(event.at, Message(f"course.log.{line}", subject=event.subject, **figures))


def _line_for(event: Event) -> str:
    """The name of the log line that the app writes for an event, or an empty string if it writes none."""
    if event.kind in _LOGGED:
        return event.kind
    if event.kind is Kind.PROCESS_EXITED and event.subject == APP and not event.signal:
        return "exiting"
    if event.detail == APP and event.kind is Kind.SIGNAL_SENT and event.signal == "SIGTERM":
        return "children-told"
    return "child-reaped" if event.detail == APP and event.kind is Kind.PROCESS_REAPED else ""


def _client_errors(trace: Trace) -> Iterator[Clue]:
    """One clue for each way in which requests were lost. A client never sees a failure that a proxy retried."""
    times = defaultdict(list)
    for request in trace.unserved:
        if request.lost:
            times[request.end].append(request.ended_at)
    for end, ended in times.items():
        span = (max(ended) - min(ended)) / SECOND
        errors = Message(f"course.error.{end}", count=len(ended))
        yield Clue(min(ended), Message("course.error.over", errors=errors, span=span) if span >= 0.1 else errors)
