"""The three kinds of link: an event, a fact that no single event states, and a setting."""

from collections.abc import Iterator
from typing import NamedTuple

from sim.analysis.narration import describe
from sim.message import Message
from sim.scenario import settings
from sim.scenario.writing import inline
from sim.trace.events import Event
from sim.trace.state import Moment, moment_of
from sim.trace.trace import Trace


class Link(NamedTuple):
    text: Message
    moment: Moment | None = None
    setting: str | None = None  # a dotted key that could break the chain here


Chain = Iterator[Link]


def happened(event: Event | None) -> Chain:
    """A link for the event, or no link if the event is missing. A real run does not observe every event."""
    if event:
        yield Link(describe(event), moment_of(event))


def fact(key: str, when: Event | Moment | None = None, setting: str | None = None, /, **values: object) -> Link:
    return Link(Message(f"cause.{key}", **values), moment_of(when) if isinstance(when, Event) else when, setting)


def setting(trace: Trace, key: str) -> Link:
    value = inline(settings.setting(trace.scenario, key).written)
    return Link(Message("cause.setting", key=key, value=value if len(value) < 80 else value[:78] + "…"), None, key)
