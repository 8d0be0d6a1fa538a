"""Warnings that a step's result is not one to rely on.

The model always gives one result, but a learner should not take every result for a promise. A habit is what Linux does
where POSIX allows something else. A race is a step that real threads could end in more than one way, depending on which
of them runs first.
"""

from sim import linux
from sim.lab.rules import first
from sim.lab.schema import Step
from sim.message import Message
from sim.model.kernel import IGNORE, Process, Thread
from sim.model.kernel.sending import choose_thread, is_fatal_at_once, kills, reason_to_drop_when_sent
from sim.trace.events import Event, Kind


def habit_in(step: Step, events: list[Event], process: Process) -> Message | None:
    """A note if the step's result rests on something that POSIX leaves open or does not cover."""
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
    if any(event.thread in interrupted and process.actions[event.signal].restart for event in handled[-1:]):
        return Message("lab.habit.restart")
    if first(events, Kind.SIGNAL_MERGED):
        return Message("lab.habit.merge")
    if first(events, Kind.SIGNAL_PENDING) and process.actions.get(step.signal) == IGNORE and not process.stopped:
        return Message("lab.habit.ignored")
    return None


def _had_a_choice(events: list[Event], process: Process) -> bool:
    """Whether the kernel could have given the signal to another thread than the one that it chose."""
    chosen = first(events, Kind.THREAD_CHOSEN)
    if chosen is None or chosen.detail == "addressed" or chosen.signal in linux.UNCATCHABLE:
        return False
    others = [thread for thread in process.threads if thread.name != chosen.thread]
    return any(not thread.blocks(chosen.signal) for thread in others)


def race_in(step: Step, process: Process) -> Message | None:
    """A note if real threads could end this step in another way. Call it before the step is taken.

    The kernel only wakes the thread that it picks for a signal. Any other thread that happens to run may take the
    signal first.
    """
    if step.do != "send" or not process.alive or step.signal == "SIGKILL":
        return None
    if process.stopped:
        return Message("lab.race.continue") if step.signal == "SIGCONT" and _race_on_waking(step, process) else None
    if step.thread or reason_to_drop_when_sent(process, step.signal):
        return None
    chosen = choose_thread(process, step.signal)[0]
    if chosen and is_fatal_at_once(chosen, step.signal):
        return None
    # Every signal wakes every reader of a signalfd.
    running = [thread for thread in process.threads if thread is chosen or _is_in(thread, "signalfd")]
    if sum(_would_take(thread, step.signal) for thread in running) > 1:
        return Message("lab.race.signalfd")
    if chosen and step.signal in chosen.mask and any(_is_easily_woken(each, step.signal) for each in process.threads):
        return Message("lab.race.sigwait")
    return None


def _is_in(thread: Thread, call: str) -> bool:
    return thread.call is not None and thread.call.name == call


def _would_take(thread: Thread, signal: linux.Signal) -> bool:
    return signal not in thread.mask or (thread.call is not None and signal in thread.call.signals)


def _is_easily_woken(thread: Thread, signal: linux.Signal) -> bool:
    return signal not in thread.mask and thread.call is not None and linux.CALLS[thread.call.name] == "always"


def _race_on_waking(step: Step, process: Process) -> bool:
    """Whether SIGCONT starts a race, since all the stopped threads begin to run at once.

    Two of them may be able to take the same signal, or one may end the process while another still has work to do.
    """
    threads = process.threads
    shared = set(process.pending) - linux.STOPPING
    if not (step.thread or reason_to_drop_when_sent(process, "SIGCONT")):
        shared.add("SIGCONT")
    if any(sum(_would_take(thread, signal) for thread in threads) > 1 for signal in shared):
        return True
    due = [(each, signal) for each in threads for signal in {*shared, *each.pending} - each.mask - linux.STOPPING]
    killers = {thread for thread, signal in due if kills(process, signal)}
    busy = {thread for thread, _ in due} | {each for each in threads if each.call or each.name == step.thread}
    return bool(killers) and len(busy) > 1
