"""What the kernel keeps: dispositions for each process, a mask for each thread, and pending signals for both."""

from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

from sim.linux import Signal
from sim.trace.events import EventId, Recorder

# Each waiting signal, with the events that queued it. Only a real-time signal can have more than one.
Pending = dict[Signal, deque[EventId]]


class Action(NamedTuple):
    """A disposition: what a process has asked to happen when it gets a signal."""

    kind: Literal["default", "ignore", "handler"]
    restart: bool = False  # SA_RESTART
    handler: Callable[["Thread", EventId], None] | None = None


DEFAULT = Action("default")
IGNORE = Action("ignore")


class Call(NamedTuple):
    """A blocking call. It returns OK, EINTR, or one of the `signals` that sigwait or signalfd waits for."""

    name: str
    on_return: Callable[[str, EventId], None]
    signals: tuple[Signal, ...] = ()
    child: "Process | None" = None  # the process whose exit ends a waitpid


class Kernel:
    """One PID namespace. `on_wake` asks the owner to call `settle`; signals sent before that can merge."""

    def __init__(self, recorder: Recorder, on_wake: Callable[[], None] = lambda: None) -> None:
        self.record = recorder.record
        self.on_wake = on_wake
        self.processes: list[Process] = []
        self.runnable: deque[Thread] = deque()


class Process:
    def __init__(self, kernel: Kernel, name: str, pid: int, parent: "Process | None") -> None:
        self.kernel, self.name, self.pid, self.parent = kernel, name, pid, parent
        self.record = kernel.record
        self.actions: dict[Signal, Action] = {}
        self.pending: Pending = {}
        self.threads: list[Thread] = []
        self.last_target = 0  # the kernel's `curr_target`, as an index into `threads`
        self.stopped = False
        self.alive = True
        self.exit_code: int | None = None
        self.killed_by: Signal = ""
        self.zombies: deque[Process] = deque()  # children that have exited, until they are reaped
        self.on_exit: list[Callable[[EventId], None]] = []

    @property
    def main(self) -> "Thread":
        return self.threads[0]


class Thread:
    def __init__(self, process: Process, name: str, mask: set[Signal]) -> None:
        self.process, self.name, self.mask = process, name, mask
        self.pending: Pending = {}
        self.call: Call | None = None
        self.woken_by: EventId | None = None  # set from when a signal wakes the thread until it runs
        self.was_stopped = False  # the process was stopped and continued, and this thread has not run since
        self.stuck = False  # inside a handler that will never return

    def blocks(self, signal: Signal) -> bool:
        """sigwait lifts the mask for the signals that it waits for. signalfd does not."""
        call = self.call
        return signal in self.mask and not (call and call.name == "sigwait" and signal in call.signals)

    def make_runnable(self) -> None:
        kernel = self.process.kernel
        kernel.runnable.append(self)
        kernel.on_wake()

    def wake(self, cause: EventId) -> None:
        self.woken_by = cause
        self.make_runnable()
