"""Events that a probe can be sure of only after the run.

For example, a listener that vanishes may have been closed by the server, or may have gone with its dying process. Only
the time of the exit tells which. So the watchers keep notes during the run, and make events of them at the end.
"""

from typing import NamedTuple

from sim.real.clock import Clock
from sim.real.journal import Author, Noted
from sim.trace.events import APP, Event, Kind
from sim.units import Micros


class DeferredEvent(NamedTuple):
    at: Micros
    kind: Kind
    subject: str = APP
    detail: str = ""
    value: int | None = None


def as_entries(events: list[DeferredEvent], clock: Clock) -> list[Noted]:
    """Make journal entries, as if the app had written them. Each sorts after all else in its microsecond."""
    return [
        Noted(
            (clock.zero or 0) + clock.on_the_wall(at + 1) - clock.on_the_wall(1) / 2,
            Event(Author.APP + number * len(Author), at, kind, subject, detail=detail, value=value),
        )
        for number, (at, kind, subject, detail, value) in enumerate(events)
    ]
