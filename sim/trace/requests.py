"""Requests. There can be millions, so each is one row that holds its whole life."""

from typing import Literal, get_args

from msgspec import Struct

from sim.trace.events import EventId
from sim.units import Micros

End = Literal[
    "completed",
    "cancelled",  # a defined answer at the drain deadline
    "failed",  # an error answer
    "rejected",  # 503 at admission
    "refused",  # no connection
    "reset",  # connected, and cut off with no whole answer
]
ENDS: tuple[End, ...] = get_args(End)

# How a request was lost. A client that is cut off cannot know whether its work was done; one with an answer can.
Loss = Literal["cut_off", "cancelled", "failed", "turned_away"]
LOSSES: tuple[Loss, ...] = get_args(Loss)
LOSS_OF: dict[End | None, Loss] = {
    "reset": "cut_off",
    "cancelled": "cancelled",
    "failed": "failed",
    "rejected": "turned_away",
    "refused": "turned_away",
}

DIRECT = 0  # the `proxy` of a request that came through none; proxies are numbered from 1


class Request(Struct, gc=False, omit_defaults=True, tag="request"):
    # From the plan. `traffic` and `number` name the same request in every run of one seed.
    traffic: str
    number: int
    proxy: int
    sent_at: Micros  # 0 if it was already in flight
    work: Micros  # how long it asks the service to work

    # From the run. In a trace, every request has ended.
    accepted_at: Micros | None = None  # the app took it on; a request in the backlog is not accepted
    started_at: Micros | None = None  # it got a worker
    ended_at: Micros = -1
    end: End | None = None
    cause: EventId | None = None  # the event that ended the request, unless it simply finished
    retried: bool = False  # the proxy then sent it to another pod
    reused: bool = False  # it came on a connection that was already open

    @property
    def name(self) -> str:
        return f"{self.traffic}-{self.number}"

    @property
    def lost(self) -> bool:
        return self.end != "completed" and not self.retried
