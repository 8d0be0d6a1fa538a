"""From `kill` to a woken thread, as in Linux's `send_signal` and `complete_signal`. An exit sends signals too."""

from collections import deque
from collections.abc import Collection

from sim import linux
from sim.linux import Signal
from sim.model.kernel.calls import finish_call
from sim.model.kernel.tasks import DEFAULT, Action, Process, Thread
from sim.trace.events import EventId, Kind


def send(process: Process, signal: Signal, sender: str, cause: EventId | None, thread: Thread | None = None) -> None:
    """Send a signal to the process, or with `thread` to that thread alone.

    SIGKILL kills even PID 1, because whoever sends it there is outside the namespace.
    """
    if not process.alive:
        return
    addressed = thread.name if thread else ""
    sent = process.record(Kind.SIGNAL_SENT, process.name, cause, addressed, signal, sender)
    if signal == "SIGKILL":
        die(process, signal, sent)
        return
    _stop_or_continue(process, signal, sent)
    if reason := reason_to_drop_when_sent(process, signal, thread):
        process.record(Kind.SIGNAL_DROPPED, process.name, sent, "", signal, reason)
        return
    pending = (thread or process).pending
    if signal in pending and signal not in linux.REAL_TIME:
        process.record(Kind.SIGNAL_MERGED, process.name, sent, addressed, signal)
        return
    queued = process.record(Kind.SIGNAL_PENDING, process.name, sent, addressed, signal)
    pending.setdefault(signal, deque()).append(queued)
    offer(process, signal, queued, thread)
    for reader in process.threads:
        if reader.call and reader.call.name == "signalfd":
            reader.make_runnable()


def reason_to_drop(process: Process, signal: Signal) -> str | None:
    """Why the signal would have no effect on this process, or None if it would have one."""
    kind = process.actions.get(signal, DEFAULT).kind
    if kind != "default":
        return "ignored" if kind == "ignore" else None
    if signal in linux.HARMLESS:
        return "harmless"
    return "pid-1" if process.pid == 1 and signal not in linux.UNCATCHABLE else None


def reason_to_drop_when_sent(process: Process, signal: Signal, addressed: Thread | None = None) -> str | None:
    """A blocked signal is kept even if it is ignored: the disposition may change before it is unblocked."""
    return None if signal in (addressed or process.main).mask else reason_to_drop(process, signal)


def kills(process: Process, signal: Signal) -> bool:
    by_default = process.actions.get(signal, DEFAULT).kind == "default" and not reason_to_drop(process, signal)
    return by_default and signal not in linux.STOPPING


def offer(process: Process, signal: Signal, cause: EventId, addressed: Thread | None = None) -> None:
    """Wake one thread for a pending signal, if there is a thread that can take it now."""
    if addressed:
        thread, why = (addressed if _wants(addressed, signal) else None), "addressed"
    else:
        thread, why = choose_thread(process, signal)
    if thread is None:
        return
    if why == "next":
        process.last_target = process.threads.index(thread)
    chosen = process.record(Kind.THREAD_CHOSEN, process.name, cause, thread.name, signal, why)
    if is_fatal_at_once(thread, signal):
        die(process, signal, chosen)
    else:
        thread.wake(chosen)


def choose_thread(process: Process, signal: Signal) -> tuple[Thread | None, str]:
    """Choose the thread for a signal to the process, and say why.

    POSIX allows any thread that does not block the signal. Linux tries the main thread, and then searches onward from
    the thread that it chose last.
    """
    threads = process.threads
    if _wants(threads[0], signal):
        return threads[0], "main"
    for step in range(len(threads)):
        index = (process.last_target + step) % len(threads)
        if _wants(threads[index], signal):
            return threads[index], "next" if step else "same-as-last"
    return None, ""


def _wants(thread: Thread, signal: Signal) -> bool:
    return not thread.blocks(signal) and not thread.process.stopped and thread.woken_by is None


def is_fatal_at_once(thread: Thread, signal: Signal) -> bool:
    """Whether the signal kills without any thread running. If so, not even a signalfd reader can take it first."""
    return kills(thread.process, signal) and signal not in linux.DUMPING_CORE and signal not in thread.mask


def _stop_or_continue(process: Process, signal: Signal, sent: EventId) -> None:
    """Apply what stop signals and SIGCONT do as they are sent, whatever the mask and the disposition are."""
    if signal in linux.STOPPING:
        _discard(process, ["SIGCONT"], sent)
    elif signal == "SIGCONT":
        _discard(process, sorted(linux.STOPPING), sent)
        if process.stopped:
            process.stopped = False
            continued = process.record(Kind.PROCESS_CONTINUED, process.name, sent)
            for thread in process.threads:
                thread.was_stopped = True
                thread.wake(continued)


def _discard(process: Process, signals: Collection[Signal], cause: EventId) -> None:
    sets = [process.pending, *(thread.pending for thread in process.threads)]
    for signal in signals:
        if [pending.pop(signal) for pending in sets if signal in pending]:
            process.record(Kind.SIGNAL_DISCARDED, process.name, cause, "", signal)


def set_action(process: Process, signal: Signal, action: Action) -> None:
    process.actions[signal] = action
    detail = "handler-restart" if action.kind == "handler" and action.restart else action.kind
    changed = process.record(Kind.ACTION_SET, process.name, None, "", signal, detail)
    if reason_to_drop(process, signal) in ("ignored", "harmless"):
        _discard(process, [signal], changed)


def block(thread: Thread, signal: Signal) -> None:
    """As in Linux, asking to block SIGKILL or SIGSTOP does nothing."""
    if signal not in linux.UNCATCHABLE:
        thread.mask.add(signal)
        thread.process.record(Kind.SIGNAL_BLOCKED, thread.process.name, None, thread.name, signal)


def unblock(thread: Thread, signal: Signal) -> None:
    process = thread.process
    thread.mask.discard(signal)
    unblocked = process.record(Kind.SIGNAL_UNBLOCKED, process.name, None, thread.name, signal)
    if signal in thread.pending or signal in process.pending:
        thread.wake(unblocked)


def die(process: Process, signal: Signal, cause: EventId) -> None:
    exit_process(process, linux.exit_code(signal), cause, signal)


def exit_process(process: Process, code: int, cause: EventId, signal: Signal = "") -> None:
    """End every thread. The process stays a zombie until its parent reaps it."""
    process.alive, process.exit_code, process.killed_by = False, code, signal
    exited = process.record(Kind.PROCESS_EXITED, process.name, cause, "", signal, "", code)
    everyone = process.kernel.processes
    if process.pid == 1:
        kill_all(everyone, "kernel", exited)
    for listener in process.on_exit:
        listener(exited)
    parent = process.parent if process.parent is None or process.parent.alive else everyone[0]  # PID 1 adopts orphans
    if parent and parent.alive:
        _tell_parent(parent, process, exited)


def kill_all(processes: list[Process], sender: str, cause: EventId) -> None:
    """Send SIGKILL to each process. Parents come before their children, so no parent reacts to a child's death."""
    for process in processes:
        send(process, "SIGKILL", sender, cause)


def _tell_parent(parent: Process, child: Process, exited: EventId) -> None:
    parent.zombies.append(child)
    if parent.main.call and parent.main.call.child is child:
        finish_call(parent.main, exited)
    else:
        send(parent, "SIGCHLD", child.name, exited)
