"""How each style of handler gets from a real signal to `on_signal`.

The handler that the kernel runs is CPython's own, in C: it sets a flag and writes a byte to the wake-up pipe. The
Python function follows on the main thread, once that thread's call has returned.
"""

import ctypes
import os
import signal
import threading
from contextlib import suppress

from sim.real import proc
from sim.real.app.signalfd import RECORD, open_signalfd
from sim.real.app.threads import NoHandler
from sim.real.clock import POLL
from sim.trace.events import APP, EventId, Kind
from sim.units import NEVER


class Handler(NoHandler):
    """What the styles with a signal handler share."""

    def install(self, *, restart: bool) -> None:
        signal.signal(self.number, lambda *_: self.on_main())
        signal.siginterrupt(self.number, not restart)
        self.record(Kind.ACTION_SET, APP, signal=self.signal, detail="handler-restart" if restart else "handler")
        if self.service.main_blocks_signal:
            self.block("main")

    def on_main(self) -> None:
        """The Python half of the handler. It always runs on the main thread, whichever thread took the signal."""
        if not self.service.main_blocks_signal:
            self.handled_on("main")

    def handled_on(self, thread: str) -> None:
        self.last_handled = self.record(Kind.HANDLER_RAN, APP, self.taken(self.signal, thread), thread, self.signal)


class Flag(Handler):
    """The handler sets a flag, which the loop sees only if its call returns."""

    flag = False
    returns = 0  # how often the main thread came back to Python after the handler

    def set_up(self, thread: str) -> None:
        super().set_up(thread)
        if thread == "main":
            self.woken, self.wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
            signal.set_wakeup_fd(self.wake, warn_on_full_buffer=False)
            self.use_pipe()
            self.install(restart=self.service.sa_restart)

    def use_pipe(self) -> None:
        """Let the event loop watch the wake-up pipe. In this style the pipe is only there to observe the handler."""
        if not self.service.main_blocks_signal:
            self.world.loop.call_soon_threadsafe(self.world.loop.add_reader, self.woken, self._witness)

    def _witness(self) -> None:
        """Record a handler after which the kernel restarted the call.

        The main thread does not come back to Python then, so the byte in the wake-up pipe is the only evidence.
        """
        if "main" not in self.tasks or not self.is_waiting("main"):
            return  # the byte stays in the pipe, so the event loop calls this again
        os.read(self.woken, 4096)
        if not self.returns:
            self.handled_on("main")
            self.record(Kind.CALL_RESTARTED, APP, self.last_handled, "main", detail=self.waits_in)
        self.returns = 0

    def on_main(self) -> None:
        super().on_main()
        self.flag = True
        self.returns += 1

    def loop_once(self, cause: EventId) -> None:
        if self.flag:
            self.flag = False
            self.on_signal(cause)


class SelfPipe(Flag):
    """The loop watches the pipe, so its call always returns."""

    def choose_call(self) -> str:
        return self.service.waits_in if self.service.waits_in in ("epoll_wait", "poll", "select") else "poll"

    def use_pipe(self) -> None:
        self.watching = self.call_on(self.woken)
        # A loop that watched a full pipe would empty it at once. So this loop starts watching only after the signal.
        self.full = self.service.pipe_full and not self.service.main_blocks_signal
        if self.full:
            with suppress(BlockingIOError):
                while os.write(self.wake, bytes(4096)):
                    pass
        else:
            self.enter = self.watching
        os.set_blocking(self.wake, self.service.pipe_blocks)
        if self.full and self.service.pipe_blocks:
            self.world.loop.call_soon_threadsafe(self._watch_for_a_stuck_handler)

    def _watch_for_a_stuck_handler(self) -> None:
        """Poll for a main thread that is asleep inside the handler.

        The kernel blocks a signal while its handler runs. So a sleeping thread that has the signal blocked, though it
        never blocked it, is stuck there.
        """
        seen = proc.status(self.tasks["main"]) if "main" in self.tasks else None
        if seen and seen.state == "S" and self.signal in seen.blocked:
            self.handled_on("main")
            self.record(Kind.THREAD_STUCK, APP, self.last_handled, "main", detail="pipe")
        else:
            self.world.loop.call_later(4 * POLL, self._watch_for_a_stuck_handler)

    def on_main(self) -> None:
        super().on_main()
        self.enter = self.watching

    def loop_once(self, cause: EventId) -> None:
        drained = b""
        with suppress(BlockingIOError):
            drained = os.read(self.woken, 1 << 20)
        ctypes.pythonapi.PyErr_CheckSignals()  # run the Python handler of a signal whose byte was just read
        if self.flag and drained and self.number not in drained:
            self.record(Kind.WAKE_BYTE_LOST, APP, self.last_handled)
        super().loop_once(cause)


class Unsafe(Handler):
    """The handler runs the shutdown code itself, which takes a lock, as a logger does."""

    lock = threading.Lock()
    holding = False
    released: EventId | None = None

    def choose_call(self) -> str:
        return "nanosleep"

    def set_up(self, thread: str) -> None:
        super().set_up(thread)
        if thread == "main":
            self.install(restart=False)  # with SA_RESTART, the Python half of the handler might never run

    def is_ready(self) -> bool:
        return super().is_ready() and (bool(self.service.lock_taken_at or self.service.handler_delay) or self.holding)

    def is_waiting(self, thread: str) -> bool:
        return thread == "main" or super().is_waiting(thread)

    def wait_as_main(self) -> None:
        if taken_at := self.service.lock_taken_at:
            self.world.sleep_until(taken_at)
        with self.lock:
            self.holding = True
            self.record(Kind.LOCK_TAKEN, APP, thread="main")
            self.world.sleep_until(taken_at + self.service.lock_held_for)
            self.released = self.record(Kind.LOCK_RELEASED, APP, thread="main")
            self.holding = False
        self.world.sleep_until(NEVER)

    def handled_on(self, thread: str) -> None:
        super().handled_on(thread)
        waits = self.holding
        if waits and thread == "main":  # the handler has interrupted the very code that would unlock
            self.record(Kind.THREAD_STUCK, APP, self.last_handled, thread, detail="lock")
        with self.lock:
            self.on_signal(self.released if waits else self.last_handled)


class WaitingThread(NoHandler):
    """No handler: every thread blocks the signal, and one of them takes it with sigwait or from a signalfd."""

    threads = ("worker-1", "signals", "worker-2")

    def set_up(self, thread: str) -> None:
        super().set_up(thread)
        if thread != self.service.forgot_to_block:
            self.block(thread)
        if thread == "signals":
            self.signalfd = open_signalfd(self.signal)

    def wait_as(self, thread: str) -> None:
        if thread != "signals":
            return super().wait_as(thread)
        call = self.service.handler
        self.record(Kind.CALL_ENTERED, APP, None, thread, self.signal, call)
        if call == "sigwait":
            signal.sigwait([self.number])
        else:
            os.read(self.signalfd, RECORD)
        return self.on_signal(
            self.record(Kind.CALL_RETURNED, APP, self.taken(self.signal, thread), thread, self.signal, call)
        )


STYLES: dict[str, type[NoHandler]] = {
    "none": NoHandler,
    "flag": Flag,
    "self-pipe": SelfPipe,
    "unsafe": Unsafe,
    "sigwait": WaitingThread,
    "signalfd": WaitingThread,
}
