"""The notes that each process takes during a run. The app writes each as one line at once, so it survives a SIGKILL."""

import time
from collections.abc import Callable
from enum import IntEnum
from itertools import count

import msgspec
from msgspec import Struct

from sim.real.clock import Clock
from sim.trace.events import Event, EventId, Kind, Recorder
from sim.units import Micros


class Author(IntEnum):
    """Who took a note. Each author has event ids that no other uses, and `tracing` renumbers them all."""

    SUPERVISOR = 0
    APP = 1
    CONSUMERS = 2
    OTHER_POD = 3


class Noted(Struct, tag=True):
    """An event, with the time on the monotonic clock at which it was noted."""

    wall: float  # orders events more finely than their scenario time does, and before time 0
    event: Event


class RequestTimes(Struct, tag=True, omit_defaults=True):
    """What only the app knows of a request."""

    request: str
    accepted_at: Micros | None = None
    started_at: Micros | None = None


class Answered(Struct, tag=True):
    """Why the app ended these requests as it did."""

    requests: list[str]
    cause: EventId


class Late(Struct, tag=True):
    """The app's clock has found a timer later than any before."""

    by: Micros


Entry = Noted | RequestTimes | Answered | Late


def to_line(entry: Entry) -> bytes:
    return msgspec.json.encode(entry) + b"\n"


def from_lines(lines: bytes) -> list[Entry]:
    """Read a journal. A last line that was cut short is left out."""
    return msgspec.json.Decoder(Entry).decode_lines(lines[: lines.rfind(b"\n") + 1])


class Journal(Recorder):
    """A recorder that passes each event to `write`. Any thread may use it."""

    def __init__(self, clock: Clock, author: Author, write: Callable[[Entry], object]) -> None:
        super().__init__(clock.now)
        self._clock, self.write = clock, write
        self._ids = count(author.value, len(Author))

    def record(
        self,
        kind: Kind,
        subject: str,
        cause: EventId | None = None,
        thread: str = "",
        signal: str = "",
        detail: str = "",
        value: int | None = None,
    ) -> EventId:
        wall = time.monotonic()
        event = Event(next(self._ids), self._clock.time_at(wall), kind, subject, cause, thread, signal, detail, value)
        self.write(Noted(wall, event))
        return event.id
