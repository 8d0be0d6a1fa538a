"""The Trace Event Format, which ui.perfetto.dev and chrome://tracing open. Its times are microseconds, as ours are."""

from collections.abc import Iterator
from typing import Any

from msgspec.json import encode

from sim.analysis.lanes import Lane, timeline_of
from sim.analysis.narration import describe
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import Micros
from tui.text import say

Row = dict[str, Any]

_LANES, _REQUESTS = 1, 2  # shown as two processes
_GAUGE_STEPS = 2_000
_REQUESTS_AT_ONCE = 5_000


def perfetto(trace: Trace) -> Iterator[bytes]:
    """Yield the file in pieces, so that a million requests need not be in memory twice."""
    about = {"scenario": trace.scenario.name, "source": trace.source, "seed": trace.scenario.seed}
    yield b'{"displayTimeUnit":"ms","otherData":' + encode(about) + b',"traceEvents":['
    yield encode(list(_overview(trace)))[1:-1]
    for start in range(0, len(trace.requests), _REQUESTS_AT_ONCE):
        batch = enumerate(trace.requests[start : start + _REQUESTS_AT_ONCE], start + 1)
        yield b",\n" + encode([row for number, request in batch for row in _begin_and_end(number, request)])[1:-1]
    yield b"]}\n"


def _overview(trace: Trace) -> Iterator[Row]:
    timeline = timeline_of(trace)
    yield _about("process_name", _LANES, 0, name=trace.scenario.name)
    yield _about("process_name", _REQUESTS, 0, name=say("word.requests"))
    events = {"pid": _LANES, "tid": 10}  # Perfetto takes a thread whose id is its process's for the main one
    yield _about("thread_name", *events.values(), name=say("export.events"))
    for event in trace.events:
        details = {"kind": event.kind, "subject": event.subject, "id": event.id}
        details |= {} if event.cause is None else {"cause": event.cause}
        yield {"ph": "i", "s": "t", "ts": event.at, "name": say(describe(event)), "args": details, **events}
    for thread, lane in enumerate(timeline.lanes, events["tid"] + 1):
        yield from _lane(lane, thread, timeline.end)


def _about(name: str, process: int, thread: int, /, **values: object) -> Row:
    return {"ph": "M", "name": name, "pid": process, "tid": thread, "args": values}


def _lane(lane: Lane, thread: int, end: Micros) -> Iterator[Row]:
    name, place = say(lane.label), {"pid": _LANES, "tid": thread}
    if lane.gauge:
        before = None
        for at in (end * step // _GAUGE_STEPS for step in range(_GAUGE_STEPS + 1)):
            if (count := lane.gauge.at(at)) != before:
                yield {"ph": "C", "ts": at, "name": name, "args": {"count": count}, **place}
            before = count
        return
    yield _about("thread_name", _LANES, thread, name=name)
    yield _about("thread_sort_index", _LANES, thread, sort_index=thread)
    for period in lane.periods:
        yield {"ph": "X", "ts": period.start, "dur": period.end - period.start, "name": say(period.label), **place}
    for point in lane.points:
        yield {"ph": "i", "s": "t", "ts": point.at, "name": say(point.label), "args": {"count": point.times}, **place}


def _begin_and_end(number: int, request: Request) -> tuple[Row, Row]:
    """Requests of one class share a name, and so a track."""
    both = {"cat": "request", "name": request.traffic, "id": number, "pid": _REQUESTS, "tid": _REQUESTS}
    details = {"request": request.name, "proxy": request.proxy, "end": request.end, "retried": request.retried}
    return {"ph": "b", "ts": request.sent_at, "args": details, **both}, {"ph": "e", "ts": request.ended_at, **both}
