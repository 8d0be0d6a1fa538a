"""Processes and threads as they stood after some event, rebuilt from the events alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from sim.trace.events import Event, Kind


@dataclass
class ThreadState:
    mask: set[str] = field(default_factory=set)
    pending: Counter[str] = field(default_factory=Counter)
    call: str = ""
    waits_for: str = ""  # the signals of a sigwait or a signalfd
    stuck_on: str = ""
    handled: int = 0


@dataclass
class ProcessState:
    pid: int | None
    parent: str
    status: Literal["running", "stopped", "zombie", "gone"] = "running"
    exit_code: int | None = None
    killed_by: str = ""
    actions: dict[str, str] = field(default_factory=dict)  # any other signal has its default
    pending: Counter[str] = field(default_factory=Counter)
    threads: dict[str, ThreadState] = field(default_factory=dict)


class ProcessTable(dict[str, ProcessState]):
    """The processes by name, in the order in which they started."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        if event.kind is Kind.PROCESS_STARTED:
            self[event.subject] = ProcessState(event.value, event.detail)
        elif event.kind is Kind.CONTAINER_EXITED and event.subject == "pod":
            for each in self.values():
                if each.status == "zombie" or each.parent:  # a real run may not have seen each of them go
                    each.status = "gone"
        elif process := self.get(event.subject):
            _apply_to_process(process, event)
            if thread := process.threads.get(event.thread):
                _apply_to_thread(thread, event)
            _apply_to_pending(process, event)


def _apply_to_process(process: ProcessState, event: Event) -> None:
    match event.kind:
        case Kind.PROCESS_STOPPED:
            process.status = "stopped"
        case Kind.PROCESS_CONTINUED:
            process.status = "running"
        case Kind.PROCESS_EXITED:
            process.status, process.exit_code, process.killed_by = "zombie", event.value, event.signal
        case Kind.PROCESS_REAPED:
            process.status = "gone"
        case Kind.ACTION_SET:
            process.actions[event.signal] = event.detail
        case Kind.THREAD_STARTED:
            creator = process.threads.get(event.detail)
            process.threads[event.thread] = ThreadState(set(creator.mask) if creator else set())


def _apply_to_thread(thread: ThreadState, event: Event) -> None:
    match event.kind:
        case Kind.SIGNAL_BLOCKED:
            thread.mask.add(event.signal)
        case Kind.SIGNAL_UNBLOCKED:
            thread.mask.discard(event.signal)
        case Kind.CALL_ENTERED:
            thread.call, thread.waits_for = event.detail, event.signal
        case Kind.CALL_RETURNED | Kind.CALL_INTERRUPTED:
            thread.call = thread.waits_for = ""
        case Kind.THREAD_STUCK:
            thread.call, thread.stuck_on = "", event.detail
        case Kind.HANDLER_RAN:
            thread.handled += 1


def _apply_to_pending(process: ProcessState, event: Event) -> None:
    thread = process.threads.get(event.thread)
    if event.kind is Kind.SIGNAL_PENDING:
        (thread or process).pending[event.signal] += 1
    elif event.kind is Kind.SIGNAL_TAKEN:
        owner = thread if thread and event.detail == "thread" else process
        owner.pending -= Counter([event.signal])
    elif event.kind is Kind.SIGNAL_DISCARDED:
        for pending in (process.pending, *(each.pending for each in process.threads.values())):
            del pending[event.signal]
