"""The app's threads and signal code: how each style of handler gets from a signal to `on_signal`.

Each style is a class. `NoHandler` has the threads and the main loop, and the others add their signal code to it. The
classes only make the calls that such a program would make. Whether the signal is lost, or a thread gets stuck, follows
from the kernel's rules.
"""

from collections.abc import Callable
from functools import partial

from sim.model import kernel
from sim.model.clock import COMPLETION
from sim.model.kernel import Action, Call, Process, Thread
from sim.model.world import World
from sim.protocol import runtimes
from sim.trace.events import APP, EventId, Kind

OnSignal = Callable[[EventId], None]

_WATCH_A_PIPE = ("epoll_wait", "poll", "select")


def set_up_signals(world: World, app: Process, on_signal: OnSignal) -> None:
    _start_runtime(world, app)
    style = _STYLES[world.scenario.service.handler](world, app, on_signal)
    style.start_threads()
    if delay := world.scenario.service.handler_delay:
        world.later(app, delay, COMPLETION, style.install)
    else:
        style.install()
    style.wait()


def _start_runtime(world: World, app: Process) -> None:
    """A runtime installs its handlers before any of the app's code runs."""

    def leave(signal: str, reaction: runtimes.Reaction, _: Thread, cause: EventId) -> None:
        if reaction == "raise" and app.pid != 1:
            kernel.die(app, signal, cause)
        else:
            kernel.exit_process(app, runtimes.exit_code(world.scenario, signal), cause)

    for signal, reaction in runtimes.reactions(world.scenario).items():
        if signal == "SIGINT" and signal in app.actions:
            continue  # Go and the JVM both leave SIGINT ignored if they were started with it ignored.
        handler = Action("handler", True, partial(leave, signal, reaction))
        kernel.set_action(app, signal, kernel.IGNORE if reaction == "ignore" else handler)


class NoHandler:
    """The main loop, which all styles share. Workers serve the requests, and the main thread waits in one call."""

    threads: tuple[str, ...] = ("worker-1", "worker-2")

    def __init__(self, world: World, app: Process, on_signal: OnSignal) -> None:
        self.world, self.app, self.on_signal = world, app, on_signal
        self.service = world.scenario.service
        self.waits_in = self.service.waits_in

    def start_threads(self) -> None:
        for name in self.threads:
            kernel.start_thread(self.app.main, name)

    def install(self) -> None:
        if self.service.fast_signal != "none":
            leave = Action("handler", handler=lambda _, cause: kernel.exit_process(self.app, 0, cause))
            kernel.set_action(self.app, self.service.fast_signal, leave)

    def wait(self) -> None:
        if self.app.alive:
            kernel.enter_call(self.app.main, Call(self.waits_in, self._returned))

    def _returned(self, result: str, cause: EventId) -> None:
        if result == kernel.EINTR and self.service.retries_eintr:
            self.retry(self.world.record(Kind.EINTR_RETRIED, APP, cause, "main", detail=self.waits_in))
        else:
            self.loop_once(cause)
            self.wait()

    def retry(self, cause: EventId) -> None:
        """Enter the call again after EINTR, without going round the loop."""
        self.wait()

    def loop_once(self, cause: EventId) -> None:
        """Go round the main loop once. This happens each time that the main thread's call returns."""


class Flag(NoHandler):
    """The handler sets a flag, which the loop sees only if its call returns."""

    flag = False

    def install(self) -> None:
        super().install()
        signal = self.service.graceful_signal
        kernel.set_action(self.app, signal, Action("handler", self.service.sa_restart, self.handle))
        if self.service.main_blocks_signal:
            kernel.block(self.app.main, signal)

    def handle(self, thread: Thread, cause: EventId) -> None:
        self.flag = True

    def loop_once(self, cause: EventId) -> None:
        if self.flag:
            self.flag = False
            self.on_signal(cause)


class SelfPipe(Flag):
    """The handler also writes a byte to a pipe that the loop watches, so the call always returns."""

    def __init__(self, world: World, app: Process, on_signal: OnSignal) -> None:
        super().__init__(world, app, on_signal)
        self.full = self.service.pipe_full
        if self.waits_in not in _WATCH_A_PIPE:
            self.waits_in = "poll"

    def handle(self, thread: Thread, cause: EventId) -> None:
        self.flag = True
        main = self.app.main
        if self.full and not self.service.pipe_blocks:
            self.world.record(Kind.WAKE_BYTE_LOST, APP, cause)  # no harm: a full pipe is readable anyway
        elif self.full and (thread is main or main.stuck):
            kernel.get_stuck(thread, "pipe", cause)  # only the main thread could empty the pipe
            return
        self.full = False
        if thread is not main:
            kernel.finish_call(main, cause)

    def retry(self, cause: EventId) -> None:
        self.wait()
        if self.flag:
            kernel.finish_call(self.app.main, cause)


class Unsafe(Flag):
    """The handler runs the shutdown code itself, which takes a lock, as a logger does."""

    locked = False

    def start_threads(self) -> None:
        super().start_threads()
        self.waiting: list[EventId] = []
        self.world.later(self.app, self.service.lock_taken_at, COMPLETION, self._take_lock)

    def _take_lock(self) -> None:
        self.locked = True
        self.world.record(Kind.LOCK_TAKEN, APP, thread="main")
        self.world.later(self.app, self.service.lock_held_for, COMPLETION, self._release_lock)

    def _release_lock(self) -> None:
        if not self.app.main.stuck:
            self.locked = False
            self.world.record(Kind.LOCK_RELEASED, APP, thread="main")
            for cause in self.waiting:
                self.on_signal(cause)

    def handle(self, thread: Thread, cause: EventId) -> None:
        if not self.locked:
            self.on_signal(cause)
        elif thread is self.app.main or self.app.main.stuck:
            kernel.get_stuck(thread, "lock", cause)  # the thread that holds the lock can never run on to release it
        else:
            self.waiting.append(cause)


class WaitingThread(NoHandler):
    """No handler: every thread blocks the signal, and one of them takes it with sigwait or from a signalfd."""

    threads = ("worker-1", "signals", "worker-2")

    def install(self) -> None:
        super().install()
        for thread in self.app.threads:
            if thread.name != self.service.forgot_to_block:
                kernel.block(thread, self.service.graceful_signal)
        self._await_signal()

    def _await_signal(self) -> None:
        waiter = next(thread for thread in self.app.threads if thread.name == "signals")
        kernel.enter_call(waiter, Call(self.service.handler, self._received, (self.service.graceful_signal,)))

    def _received(self, result: str, cause: EventId) -> None:
        if result != kernel.EINTR:
            self.on_signal(cause)
        self._await_signal()


_STYLES: dict[str, type[NoHandler]] = {
    "none": NoHandler,
    "flag": Flag,
    "self-pipe": SelfPipe,
    "unsafe": Unsafe,
    "sigwait": WaitingThread,
    "signalfd": WaitingThread,
}
