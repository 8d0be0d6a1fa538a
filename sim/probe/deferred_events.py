"""An event that a probe can be sure of only afterwards: a listener that goes with its process was not closed."""

from typing import NamedTuple

from sim.real.clock import Clock
from sim.real.journal import Author, Seen
from sim.trace.events import APP, Event, Kind
from sim.units import Micros


class DeferredEvent(NamedTuple):
    at: Micros
    kind: Kind
    subject: str = APP
    detail: str = ""
    value: int | None = None


def as_entries(events: list[DeferredEvent], clock: Clock) -> list[Seen]:
    """As the app's own journal would have had them. Each follows whatever else happened in its microsecond."""
    return [
        Seen(
            (clock.zero or 0) + clock.on_the_wall(at + 1) - clock.on_the_wall(1) / 2,
            Event(Author.APP + number * len(Author), at, kind, subject, detail=detail, value=value),
        )
        for number, (at, kind, subject, detail, value) in enumerate(events)
    ]
