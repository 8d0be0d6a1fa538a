"""Blocking calls: entering one, and the ways out of it."""

from sim import linux
from sim.model.kernel.tasks import Action, Call, Thread
from sim.trace.events import EventId, Kind

OK = "ok"
EINTR = "EINTR"


def enter_call(thread: Thread, call: Call) -> None:
    process, thread.call = thread.process, call
    process.record(Kind.CALL_ENTERED, process.name, None, thread.name, " ".join(call.signals), call.name)
    if call.signals and (thread.pending or process.pending):
        thread.make_runnable()  # the signal that it waits for may be pending already


def finish_call(thread: Thread, cause: EventId | None, signal: linux.Signal = "") -> None:
    """Return from the thread's call, because what it was waiting for has come."""
    if call := thread.call:
        process, thread.call = thread.process, None
        returned = process.record(Kind.CALL_RETURNED, process.name, cause, thread.name, signal, call.name)
        call.on_return(signal or OK, returned)


def interrupt_call(thread: Thread, handled: Action | None, cause: EventId) -> None:
    """Fail or restart the call of a thread that a signal has woken.

    `handled` is the action of the first handler that the thread set up, if any. Its SA_RESTART flag is the one that
    counts.
    """
    call, process = thread.call, thread.process
    if call is None:
        return
    if _fails(linux.CALLS[call.name], handled):
        thread.call = None
        call.on_return(EINTR, process.record(Kind.CALL_INTERRUPTED, process.name, cause, thread.name, "", call.name))
    elif handled:
        process.record(Kind.CALL_RESTARTED, process.name, cause, thread.name, "", call.name)


def _fails(rule: linux.Interruption, handled: Action | None) -> bool:
    if rule == "restartable":
        return handled is not None and not handled.restart
    return rule == "always" or (rule == "after-handler" and handled is not None)
