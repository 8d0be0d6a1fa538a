"""Merges the notes of all processes into one trace, with one order, one set of ids, and causes across processes."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec.structs import replace

from sim.protocol.retry import is_retried
from sim.protocol.runtimes import LAUNCHER_EXIT_CODE, LAUNCHER_LINGERS
from sim.real.journal import Answered, Entry, Late, Noted, RequestTimes
from sim.scenario.schema import Scenario
from sim.trace.events import APP, POD, SIDECAR, Event, EventId, Kind
from sim.trace.requests import Request
from sim.trace.trace import Source, Trace
from sim.units import Micros

_MAIN_STARTED = (Kind.THREAD_STARTED, "main")


def assemble(source: Source, scenario: Scenario, entries: list[Entry], requests: list[Request]) -> Trace:
    seen = sorted((entry for entry in entries if isinstance(entry, Noted)), key=_order)
    events, new_ids = _renumber(each.event for each in seen)
    _link_signals(events)
    trace = Trace(source, scenario, events, sorted(requests, key=attrgetter("sent_at")))
    by_name = {request.name: request for request in requests}
    for entry in entries:
        if isinstance(entry, RequestTimes):
            _add_progress(by_name[entry.request], entry)
        elif isinstance(entry, Answered):
            for name in entry.requests:
                by_name[name].cause = new_ids[entry.cause]
    for request in trace.unserved:
        if request.cause is None and (cause := _what_cut(trace, request)):
            request.cause = cause.id
        request.retried = is_retried(scenario, request)
    return trace


def _order(seen: Noted) -> tuple[bool, float]:
    """Sort by time, but with the processes that were found at time 0 first.

    A process is found some time after it has started, and may have noted events of its own before that.
    """
    event = seen.event
    found = event.at == 0 and (event.kind is Kind.PROCESS_STARTED or (event.kind, event.thread) == _MAIN_STARTED)
    return not found, seen.wall


def _renumber(noted: Iterable[Event]) -> tuple[list[Event], dict[EventId | None, EventId]]:
    """Number the events in order, and return the new id for each old one.

    An exit can be seen twice, from outside and by the parent. The two become one event, with the earlier time and
    whichever status is known.
    """
    events: list[Event] = []
    new_ids: dict[EventId | None, EventId] = {}
    exits: dict[str, Event] = {}
    for old in noted:
        event = replace(old, id=len(events), cause=new_ids.get(old.cause))
        first = exits.setdefault(event.subject, event) if event.kind is Kind.PROCESS_EXITED else event
        new_ids[old.id] = first.id
        if first is event:
            events.append(event)
        elif first.value is None:
            first.value, first.signal = event.value, event.signal
    return events, new_ids


def _link_signals(events: list[Event]) -> None:
    """Name the last signal of the same kind as the cause of a signal's effect. The receiver cannot know that id."""
    sent: dict[str, EventId] = {}
    for event in events:
        if event.kind is Kind.SIGNAL_SENT:
            sent[event.signal] = event.id
        elif event.cause is None and event.kind in (Kind.SIGNAL_TAKEN, Kind.PROCESS_EXITED):
            event.cause = sent.get(event.signal)
        elif event.cause is None and event.kind is Kind.CALL_RETURNED:  # a handler on another thread woke it
            event.cause = max(sent.values(), default=None)


def _add_progress(request: Request, progress: RequestTimes) -> None:
    def within_its_life(time: Micros) -> Micros:
        return min(max(time, request.sent_at), request.ended_at)

    if progress.accepted_at is not None:
        request.accepted_at = within_its_life(progress.accepted_at)
    if progress.started_at is not None:
        request.started_at = within_its_life(progress.started_at)


def _what_cut(trace: Trace, request: Request) -> Event | None:
    """Find the cause for a request that the app named none for: a closed socket, or a sidecar that was gone."""
    if request.end == "failed":
        return trace.first(Kind.CONTAINER_EXITED, SIDECAR)
    if request.end not in ("refused", "reset"):
        return None
    closed = trace.first(Kind.IDLE_CONNECTIONS_CLOSED if request.reused else Kind.ADMISSION_CLOSED)
    if request.accepted_at is None and closed and closed.detail in ("", "close") and closed.at <= request.ended_at:
        return closed
    return trace.first(Kind.PROCESS_EXITED, APP) or trace.first(Kind.CONTAINER_EXITED, POD)


def delays(trace: Trace, entries: list[Entry]) -> Iterator[Micros]:
    """How late the app's timers were, how long signals took to reach its code, and how long its exit took."""
    kills = (sent for sent in trace.all(Kind.SIGNAL_SENT) if (sent.signal, sent.detail) == ("SIGKILL", "kubelet"))
    ended = next(kills, None) or trace.first(Kind.PROCESS_EXITED, APP)
    if ended and trace.source == "real":
        # npm lingers on purpose before it gives up, and that wait is not the machine's.
        exited = trace.first(Kind.CONTAINER_EXITED, POD) or ended
        yield exited.at - ended.at - (LAUNCHER_LINGERS if exited.value == LAUNCHER_EXIT_CODE else 0)
    yield from (entry.by for entry in entries if isinstance(entry, Late))
    for acted in [*trace.all(Kind.SHUTDOWN_BEGAN), *trace.all(Kind.SIGNAL_REPEATED)]:
        event: Event | None = acted
        while event and event.kind is not Kind.SIGNAL_SENT:
            event = trace.cause_of(event)
        if event:
            yield acted.at - event.at
