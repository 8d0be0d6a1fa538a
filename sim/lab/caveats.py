"""Where a step's result is less than a promise: Linux's habit, or the luck of a race."""

from sim import linux
from sim.lab.rules import first
from sim.lab.schema import Step
from sim.message import Message
from sim.model.kernel import IGNORE, Process
from sim.trace.events import Event, Kind


def habit_in(step: Step, events: list[Event], process: Process) -> Message | None:
    """What POSIX leaves open, or does not know of."""
    if step.do not in ("send", "unblock"):
        return None
    handled = [event for event in events if event.kind is Kind.HANDLER_RAN]
    interrupted = {event.thread for event in events if event.kind is Kind.CALL_INTERRUPTED}
    if any(event.kind is Kind.SIGNAL_DROPPED and event.detail == "pid-1" for event in events):
        return Message("lab.habit.pid-1")
    if interrupted - {event.thread for event in handled}:
        return Message("lab.habit.eintr")
    if _had_a_choice(events, process):
        return Message("lab.habit.choice")
    if len({event.signal for event in handled}) > 1:
        return Message("lab.habit.order")
    if first(events, Kind.SIGNAL_MERGED):
        return Message("lab.habit.merge")
    if first(events, Kind.SIGNAL_PENDING) and process.actions.get(step.signal) == IGNORE and not process.stopped:
        return Message("lab.habit.ignored")
    return None


def _had_a_choice(events: list[Event], process: Process) -> bool:
    chosen = first(events, Kind.THREAD_CHOSEN)
    if chosen is None or chosen.detail == "addressed" or chosen.signal in linux.UNCATCHABLE:
        return False
    others = [thread for thread in process.threads if thread.name != chosen.thread]
    return any(not thread.blocks(chosen.signal) for thread in others)


def race_in(events: list[Event], process: Process) -> Message | None:
    return None
