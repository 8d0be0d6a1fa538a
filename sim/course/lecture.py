"""Where a presentation pauses, so that the class can predict the next thing that decides how the run ends."""

from itertools import pairwise

from sim.message import Message
from sim.trace.events import APP, POD, Event, Kind
from sim.trace.state import Tally, moment_of
from sim.units import SECOND

_AFTER = {
    Kind.HOOK_STARTED: "hook",
    Kind.STOP_SIGNAL_SENT: "signal",
    Kind.SHUTDOWN_BEGAN: "first-step",
    Kind.DRAINED: "last-steps",
}
_ENDS_A_WAIT = (Kind.DEADLINE_REACHED, Kind.DRAINED, Kind.SIGKILL_SENT)
_SHORTEST_WAIT = SECOND


def questions_after(key_events: list[Event], tally: Tally) -> dict[int, Message]:
    """The questions for the class, by the id of the event after which each is asked.

    No question is asked twice, and none hints at its answer.
    """
    asked: dict[str, tuple[int, Message]] = {}
    for event, following in pairwise(key_events):
        in_flight = tally.at(moment_of(event))["in_flight"]
        if topic := _topic(event, following, in_flight):
            asked.setdefault(topic, (event.id, Message(f"whatif.ask.{topic}", signal=event.signal, count=in_flight)))
    return dict(asked.values())


def _topic(event: Event, following: Event, in_flight: int) -> str:
    if event.kind in _AFTER and event.subject in (APP, POD):
        return _AFTER[event.kind]
    if following.kind in _ENDS_A_WAIT and following.subject in (APP, POD) and following.at - event.at >= _SHORTEST_WAIT:
        return "in-flight" if in_flight else "waiting"
    return ""
