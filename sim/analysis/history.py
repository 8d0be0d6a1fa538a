"""All that happened to one thing, in order of time."""

from typing import NamedTuple

from sim.analysis.checks import CHECKS
from sim.analysis.narration import describe
from sim.message import Message
from sim.trace.events import Event
from sim.trace.requests import DIRECT, Request
from sim.trace.state import Moment, moment_at, moment_of
from sim.trace.trace import Trace
from sim.units import show_time


class Thread(NamedTuple):
    process: str
    name: str


# A string is the name of a process, a job or a check.
Subject = Request | Event | Thread | str


class Entry(NamedTuple):
    text: Message
    moment: Moment


def history(trace: Trace, subject: Subject) -> list[Entry]:
    """An event's history is its chain of causes. A failed check's history is that of its witness."""
    match subject:
        case Request():
            return _of_request(trace, subject)
        case Event():
            events = _leading_to(trace, subject)
        case Thread(process, name):
            events = [event for event in trace.events if event.subject == process and event.thread == name]
        case _ if subject in CHECKS:
            witness = CHECKS[subject](trace).witness
            return [] if witness is None else history(trace, witness)
        case _:
            events = [event for event in trace.events if event.subject == subject]
    return [Entry(describe(event), moment_of(event)) for event in events]


def _leading_to(trace: Trace, event: Event) -> list[Event]:
    chain = [event]
    while (cause := trace.cause_of(chain[-1])) and cause.id < chain[-1].id:
        chain.append(cause)
    return chain[::-1]


def _of_request(trace: Trace, request: Request) -> list[Entry]:
    sent = Message(f"history.{_way_in(request)}", name=request.name, proxy=request.proxy, work=show_time(request.work))
    entries = [Entry(sent, Moment(0, 0) if request.sent_at == 0 else moment_at(trace, request.sent_at))]
    if request.started_at is not None and request.started_at > request.sent_at + trace.slack:
        waited = show_time(request.started_at - request.sent_at)
        entries.append(Entry(Message("history.started", waited=waited), moment_at(trace, request.started_at)))
    ended = moment_at(trace, request.ended_at)
    entries.append(Entry(Message(f"history.end.{request.end}"), ended))
    if request.end != "completed":
        entries.append(Entry(Message("history.retried" if request.retried else "history.lost"), ended))
    return entries


def _way_in(request: Request) -> str:
    if request.sent_at == 0:
        return "in-flight"
    if request.proxy == DIRECT:
        return "direct"
    return "reused" if request.reused else "routed"
