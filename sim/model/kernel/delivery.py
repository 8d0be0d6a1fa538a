"""What a woken thread does about its signals, as in Linux's `get_signal`."""

from collections.abc import Callable

from sim import linux
from sim.linux import Signal
from sim.model.kernel.calls import finish_call, interrupt_call
from sim.model.kernel.sending import die, offer, reason_to_drop
from sim.model.kernel.tasks import DEFAULT, Action, Kernel, Thread
from sim.trace.events import EventId, Kind


def settle(kernel: Kernel) -> None:
    """Let every woken thread run, until none is left."""
    while kernel.runnable:
        thread = kernel.runnable.popleft()
        if _can_run(thread):
            _run(thread)
            _hand_on(thread)


def _can_run(thread: Thread) -> bool:
    return thread.process.alive and not thread.process.stopped


def _run(thread: Thread) -> None:
    """Let one thread take its signals, and then settle what becomes of its blocking call."""
    woken_by, thread.woken_by = thread.woken_by, None
    was_stopped, thread.was_stopped = thread.was_stopped, False
    call = thread.call
    if not was_stopped:  # a stop takes a thread out of its call, so on SIGCONT its handlers come first
        _leave_sigwait(thread, woken_by)
        _receive(thread)
    if woken_by is None or not _can_run(thread):
        return
    handled, last = _deliver(thread, woken_by)
    if _can_run(thread) and thread.call is call:
        interrupt_call(thread, handled, last)
        _receive(thread)


def _leave_sigwait(thread: Thread, woken_by: EventId | None) -> None:
    """Copy a quirk of Linux's sigwait, which restores the thread's mask before it takes the signal.

    For that moment the signal is pending and blocked, so Linux wakes the next thread that does not block it. That
    thread then finds nothing to take.
    """
    call, threads = thread.call, thread.process.threads
    if woken_by is None or call is None or call.name != "sigwait":
        return
    after = threads.index(thread) + 1
    for signal in thread.mask.intersection(call.signals, thread.process.pending):
        heir = next((other for other in threads[after:] + threads[: after - 1] if not other.blocks(signal)), None)
        if heir and heir.woken_by is None:
            heir.wake(woken_by)


def _receive(thread: Thread) -> None:
    """End a sigwait or a read of a signalfd if its signal is pending. These calls take a signal as data."""
    call = thread.call
    if call and call.signals and (taken := _take(thread, call.signals.__contains__)):
        finish_call(thread, taken[1], taken[0])


def _deliver(thread: Thread, last: EventId) -> tuple[Action | None, EventId]:
    """Act on every signal that the thread does not block. Returns the first handler, and the last event."""
    first = None
    while _can_run(thread) and (taken := _take(thread, lambda signal: signal not in thread.mask)):
        signal, last = taken
        action = thread.process.actions.get(signal, DEFAULT)
        if action.kind == "handler":
            first = first or action
            last = _run_handler(thread, signal, action, last)
        else:
            _act_without_handler(thread, signal, last)
    return first, last


def _take(thread: Thread, wanted: Callable[[Signal], bool]) -> tuple[Signal, EventId] | None:
    """Take one pending signal. The thread's own come before the process's; in each set, faults and then low numbers."""
    process = thread.process
    for pending, owner in ((thread.pending, "thread"), (process.pending, "process")):
        if pending and (signals := list(filter(wanted, pending))):
            signal = min(signals, key=lambda each: (each not in linux.FAULTS, linux.NUMBERS[each]))
            queued = pending[signal].popleft()
            if not pending[signal]:
                del pending[signal]
            return signal, process.record(Kind.SIGNAL_TAKEN, process.name, queued, thread.name, signal, owner)
    return None


def _run_handler(thread: Thread, signal: Signal, action: Action, taken: EventId) -> EventId:
    process, was_stuck = thread.process, thread.stuck
    thread.mask.add(signal)
    # Linux stacks a frame for every other signal before any handler runs, so the last one taken runs first.
    _deliver(thread, taken)
    if not process.alive or thread.stuck != was_stuck:
        return taken
    ran = process.record(Kind.HANDLER_RAN, process.name, taken, thread.name, signal)
    if action.handler:
        action.handler(thread, ran)
    if thread.stuck == was_stuck:
        thread.mask.discard(signal)
    return ran


def _act_without_handler(thread: Thread, signal: Signal, taken: EventId) -> None:
    process = thread.process
    if reason := reason_to_drop(process, signal):
        process.record(Kind.SIGNAL_DROPPED, process.name, taken, thread.name, signal, reason)
    elif signal in linux.STOPPING:
        process.stopped = True
        process.record(Kind.PROCESS_STOPPED, process.name, taken, "", signal)
    else:
        die(process, signal, taken)


def _hand_on(thread: Thread) -> None:
    """Offer each signal that is still pending for the process to another thread, unless one is already woken for it."""
    process = thread.process
    for signal, queued in list(process.pending.items()):
        on_its_way = any(other.woken_by is not None and not other.blocks(signal) for other in process.threads)
        if process.alive and not on_its_way:
            offer(process, signal, queued[0])


def get_stuck(thread: Thread, waiting_for: str, cause: EventId) -> None:
    """Note that the thread's handler never returns.

    Its signal stays blocked, and the interrupted call never resumes.
    """
    thread.stuck, thread.call = True, None
    thread.process.record(Kind.THREAD_STUCK, thread.process.name, cause, thread.name, "", waiting_for)
