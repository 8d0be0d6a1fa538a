"""The requests of a trace as they stood at one moment."""

from bisect import bisect_right
from operator import attrgetter
from typing import Literal, NamedTuple

from sim.trace.events import Event, EventId
from sim.trace.requests import ENDS, LOSS_OF, LOSSES, End, Loss, Request
from sim.trace.trace import Trace
from sim.units import Micros

RequestState = Literal["unsent", "waiting", "running"] | End


class Moment(NamedTuple):
    """A time, and the last event that has happened. One instant can hold many events."""

    at: Micros
    event: EventId


def moment_of(event: Event) -> Moment:
    return Moment(event.at, event.id)


def moment_at(trace: Trace, time: Micros) -> Moment:
    """The moment after everything that happens at `time`."""
    return Moment(time, bisect_right(trace.events, time, key=attrgetter("at")) - 1)


def state_of(request: Request, moment: Moment) -> RequestState:
    if request.sent_at > moment.at:
        return "unsent"
    if request.end and (request.ended_at, request.cause or 0) <= moment:
        return request.end
    return "running" if request.started_at is not None and request.started_at <= moment.at else "waiting"


class Tally:
    """Counts of requests at any moment, in a time that does not grow with their number."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._span = span = len(trace.events) + 1
        self._sent = [request.sent_at for request in trace.requests]
        # The moment of each end is packed into one number, which sorts as the Moment would.
        self._ends: dict[str, list[int]] = {name: [] for name in (*ENDS, "retried")}
        self._losses: dict[Loss, list[int]] = {loss: [] for loss in LOSSES}
        for request in trace.requests:
            order = request.ended_at * span + (request.cause or 0)
            self._ends[request.end or "reset"].append(order)
            if request.retried:
                self._ends["retried"].append(order)
            elif request.end != "completed":
                self._losses[LOSS_OF[request.end]].append(order)
        for orders in (*self._ends.values(), *self._losses.values()):
            orders.sort()

    def at(self, moment: Moment) -> dict[str, int]:
        """The count of each of the six ends so far, and of `sent`, `in_flight`, `retried` and `lost`."""
        order = moment.at * self._span + moment.event
        counts = {name: bisect_right(orders, order) for name, orders in self._ends.items()}
        sent, ended = bisect_right(self._sent, moment.at), sum(counts[end] for end in ENDS)
        lost = ended - counts["completed"] - counts["retried"]
        return counts | {"sent": sent, "in_flight": sent - ended, "lost": lost}

    def losses_at(self, moment: Moment) -> dict[Loss, int]:
        order = moment.at * self._span + moment.event
        return {loss: bisect_right(orders, order) for loss, orders in self._losses.items()}
