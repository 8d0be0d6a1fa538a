"""One whole run: its scenario, its events and its requests."""

from collections import defaultdict
from functools import cached_property
from typing import Literal

from msgspec import Struct

from sim.scenario.schema import Scenario
from sim.trace.events import Event, Kind
from sim.trace.requests import Request
from sim.units import MILLISECOND, Micros

Source = Literal["model", "real", "probe"]
CLOSE_ON_THE_WALL = 10 * MILLISECOND


class Measurement(Struct, omit_defaults=True):
    """How a run on real processes was taken."""

    speed: float = 1  # scenario seconds in one second on the wall
    lateness: Micros = 0  # the worst delay of any timer, in scenario time
    system: str = ""  # the kernel that it ran on
    recording: bool = False  # shipped with gracelab, not run on this machine


class Trace(Struct, dict=True):
    source: Source
    scenario: Scenario
    events: list[Event]  # in order of time
    requests: list[Request]  # in order of sending
    measurement: Measurement | None = None

    @cached_property
    def _by_kind(self) -> dict[tuple[Kind, str | None], list[Event]]:
        index: defaultdict[tuple[Kind, str | None], list[Event]] = defaultdict(list)
        for event in self.events:
            index[event.kind, None].append(event)
            index[event.kind, event.subject].append(event)
        return index

    def all(self, kind: Kind, subject: str | None = None) -> list[Event]:
        return self._by_kind.get((kind, subject), [])

    def first(self, kind: Kind, subject: str | None = None) -> Event | None:
        return next(iter(self.all(kind, subject)), None)

    def time_of(self, kind: Kind, subject: str | None = None) -> Micros | None:
        event = self.first(kind, subject)
        return event.at if event else None

    def cause_of(self, effect: Event | Request) -> Event | None:
        return None if effect.cause is None else self.events[effect.cause]

    @cached_property
    def unserved(self) -> list[Request]:
        """The requests that did not complete."""
        return [request for request in self.requests if request.end != "completed"]

    @property
    def slack(self) -> Micros:
        """How far apart two times must be before their order means anything. It is 0 for the model, which is exact."""
        taken = self.measurement
        return round(CLOSE_ON_THE_WALL * taken.speed) + taken.lateness if taken else 0

    @cached_property
    def end(self) -> Micros:
        """When the last thing happened."""
        last_request = max((request.ended_at for request in self.requests), default=0)
        return max(last_request, self.events[-1].at if self.events else 0)
