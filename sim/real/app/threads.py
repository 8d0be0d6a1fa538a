"""The app's threads, each asleep in a real call, and the main loop. `handlers` adds each style's signal code."""

import ctypes
import os
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack

from sim import linux
from sim.real import proc
from sim.real.app.runtime import start_runtime
from sim.real.app.signalfd import RECORD, open_signalfd
from sim.real.app.world import World
from sim.real.lab.subject import Call
from sim.trace.events import APP, EventId, Kind

OnSignal = Callable[[EventId | None], None]


class _CallOn(Call):
    """The lab's blocking calls, which go straight to the C library: Python's own would hide EINTR."""

    def __init__(self, pipe: int) -> None:
        super().__init__(0, ExitStack())
        self._given, self.wakers = pipe, (pipe,)

    def _pipe(self) -> int:
        return self._given


class NoHandler:
    """The threads and the main loop, which all styles share.

    It must be made on the main thread, before the app opens anything that a child process could inherit.
    """

    threads: tuple[str, ...] = ("worker-1", "worker-2")
    last_handled: EventId | None = None

    def __init__(self, world: World, on_signal: OnSignal) -> None:
        self.world, self.on_signal, self.record = world, on_signal, world.record
        self.service = world.scenario.service
        self.signal, self.number = self.service.graceful_signal, linux.NUMBERS[self.service.graceful_signal]
        self.waits_in = self.choose_call()
        self.silent_pipe, _ = os.pipe()
        self._calls: list[Call] = []  # kept so that their sockets stay open
        self.enter = self.call_on(self.silent_pipe)
        self.tasks: dict[str, str] = {}  # each thread's place in /proc, once it has set itself up
        start_runtime(world)
        if self.service.fast_signal != "none":
            world.loop.add_reader(fast := open_signalfd(self.service.fast_signal), self._leave_at_once, fast)
        for name in self.threads:
            self.record(Kind.THREAD_STARTED, APP, thread=name, detail="main")
            threading.Thread(target=self._run_thread, args=[name], name=name).start()
        if not self.service.handler_delay:
            self.set_up("main")

    def choose_call(self) -> str:
        return self.service.waits_in

    def call_on(self, pipe: int) -> Callable[[], int]:
        self._calls.append(call := _CallOn(pipe))
        enter: Callable[[], int] = getattr(call, self.waits_in.replace("-", "_"))()
        return enter

    def is_ready(self) -> bool:
        """Whether every thread is inside its call, where a signal at time 0 must find it.

        A late handler is not awaited.
        """
        if self.service.handler_delay:
            return True
        return all(name in self.tasks and self.is_waiting(name) for name in ("main", *self.threads))

    def is_waiting(self, thread: str) -> bool:
        return proc.is_parked(self.tasks[thread])

    def set_up(self, thread: str) -> None:
        """Set up signals for the calling thread. Each thread calls this once, since each has a mask of its own."""
        if self.service.fast_signal != "none":
            signal.pthread_sigmask(signal.SIG_BLOCK, [linux.NUMBERS[self.service.fast_signal]])

    def block(self, thread: str) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [self.number])
        self.record(Kind.SIGNAL_BLOCKED, APP, thread=thread, signal=self.signal)

    def _leave_at_once(self, fast: int) -> None:
        os.read(fast, RECORD)
        self.world.exit(self.taken(self.service.fast_signal, ""))

    def taken(self, name: linux.Signal, thread: str) -> EventId:
        return self.record(Kind.SIGNAL_TAKEN, APP, thread=thread, signal=name, detail="process")

    def _arrive(self, thread: str) -> None:
        if delay := self.service.handler_delay:
            self.world.sleep_until(delay)
        if delay or thread != "main":
            self.set_up(thread)
        self.tasks[thread] = proc.this_thread()

    def _run_thread(self, name: str) -> None:
        self._arrive(name)
        while True:
            self.wait_as(name)

    def wait_as(self, thread: str) -> None:
        proc.libc.pause()  # it returns only when a handler has run on this very thread
        self.handled_on(thread)

    def handled_on(self, thread: str) -> None:
        """React to a handler that has run on `thread`. With no handler there is nothing to do."""

    def run_main_thread(self) -> None:
        self._arrive("main")
        while True:
            self.wait_as_main()

    def wait_as_main(self) -> None:
        self.record(Kind.CALL_ENTERED, APP, thread="main", detail=self.waits_in)
        interrupted = self.enter() < 0
        ctypes.pythonapi.PyErr_CheckSignals()  # Python's half of a handler runs only now
        kind = Kind.CALL_INTERRUPTED if interrupted else Kind.CALL_RETURNED
        cause = None if self.service.main_blocks_signal else self.last_handled  # a worker may not have noted it yet
        returned = self.record(kind, APP, cause, "main", detail=self.waits_in)
        if interrupted and self.service.retries_eintr:
            self.record(Kind.EINTR_RETRIED, APP, returned, "main", detail=self.waits_in)
        else:
            self.loop_once(returned)

    def loop_once(self, cause: EventId) -> None:
        """Go round the main loop once. This happens each time that the main thread's call returns."""
