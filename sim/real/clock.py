"""Scenario time for real processes, on an asyncio event loop.

Times "on the wall" are real seconds. Scenario time is in microseconds, and runs `speed` times as fast. gracelab and the
app each have a clock, and three invariants make their times comparable:

1. Both count from the same zero on the system's monotonic clock, which all processes share.
2. Until that zero is known, a clock stands at 0 and holds its timers. So starting up takes no scenario time.
3. A real timer is always somewhat late. The clock keeps the worst delay as its `lateness`, so that a run on a busy
   machine can be refused and is not blamed on the service.
"""

import asyncio
import select
import selectors
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from sim.units import NEVER, SECOND, Micros

Result = TypeVar("Result")

POLL = 0.001  # A condition that has no event to wait for is polled after this many real seconds.
_PULSE = 0.004
_FD_SETSIZE = 1024


class _PreciseSelector(selectors.DefaultSelector):
    """Waits with `select` on the epoll descriptor, because epoll itself rounds a timeout up to whole milliseconds."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout and self.fileno() < _FD_SETSIZE:
            select.select([self], [], [], timeout)
            timeout = 0
        return super().select(timeout)


class Timer:
    def __init__(self, due: Micros, action: Callable[[], object]) -> None:
        self.due, self.action = due, action

    def cancel(self) -> None:
        self.action = lambda: None


class Clock:
    """Timers can be set at any time, but none fires before `start`."""

    def __init__(self, speed: float = 1) -> None:
        self.speed = speed
        self.loop = asyncio.SelectorEventLoop(_PreciseSelector())
        self.zero: float | None = None  # on the monotonic clock, which all processes share
        self.lateness: Micros = 0
        self.on_later: Callable[[Micros], object] = lambda _: None
        self._held: list[Timer] = []

    def start(self, zero: float) -> None:
        self.zero = zero
        for timer in self._held:
            self._arm(timer)
        self._pulse()

    def time_at(self, wall: float) -> Micros:
        return 0 if self.zero is None else max(0, round((wall - self.zero) * self.speed * SECOND))

    def now(self) -> Micros:
        return self.time_at(time.monotonic())

    def on_the_wall(self, duration: Micros) -> float:
        """How many real seconds a duration of the scenario takes."""
        return duration / SECOND / self.speed

    def call_at(self, due: Micros, action: Callable[[], object]) -> Timer:
        timer = Timer(due, action)
        self._arm(timer)
        return timer

    def call_later(self, delay: Micros, action: Callable[[], object]) -> Timer:
        return self.call_at(self.now() + delay, action)

    async def until(self, due: Micros) -> None:
        reached = asyncio.Event()
        self.call_at(due, reached.set)
        await reached.wait()

    def _arm(self, timer: Timer) -> None:
        if self.zero is None:
            self._held.append(timer)
        elif timer.due < NEVER:
            self.loop.call_at(self.zero + self.on_the_wall(timer.due), self._ring, timer)

    def _ring(self, timer: Timer) -> None:
        if (late := self.now() - timer.due) > self.lateness:
            self.lateness = late
            self.on_later(late)
        timer.action()

    def _pulse(self) -> None:
        """Keep a timer due every few milliseconds.

        A stall delays sockets and signals too, but only a timer measures it.
        """
        self.call_later(round(_PULSE * self.speed * SECOND), self._pulse)

    def run(self, main: Coroutine[Any, Any, Result]) -> Result:
        """Run to the end and close the loop. An error in a callback ends the run, where asyncio would only log it."""
        errors: list[BaseException] = []

        async def guarded() -> Result:
            task = asyncio.current_task()

            def stop(_: object, context: dict[str, Any]) -> None:
                errors.append(context.get("exception") or RuntimeError(context["message"]))
                if task:
                    task.cancel()

            self.loop.set_exception_handler(stop)
            return await main

        try:
            with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
                return runner.run(guarded())
        except asyncio.CancelledError:
            raise errors[0] from None


async def eventually(condition: Callable[[], object]) -> None:
    """Poll until `condition` holds."""
    while not condition():
        await asyncio.sleep(POLL)
