"""SimPy's clock, with a stated order for things that happen in the same microsecond.

Scenarios use round numbers, so ties are common: a request ends just as the drain deadline comes, or the app exits just
as SIGKILL is due. SimPy runs such events in the order in which they were scheduled, which would make the outcome depend
on how the model's code happens to be arranged.

So every timer has a rank, and each microsecond is split into one SimPy tick for each rank:

1. KILL. A SIGKILL wins every tie, so work that needs the whole grace period does not finish.
2. COMPLETION. Work that is due is done, so it fits a limit of exactly its own length.
3. SIGNAL. Other signals are sent, and the threads that they wake run.
4. DEADLINE. Limits run out.

Requests that arrive in that microsecond come after all four. Timers of the same rank run in the order in which they
were set. Time never goes back: a timer for a rank that has already passed runs in the current tick.
"""

from collections.abc import Callable, Generator
from typing import Any

import simpy

from sim.units import NEVER, Micros

Steps = Generator[simpy.Event, Any, None]

KILL, COMPLETION, SIGNAL, DEADLINE = range(4)
_RANKS = 4


class Clock:
    """Takes and gives times in microseconds. The ticks of `env` are finer."""

    def __init__(self) -> None:
        self.env = simpy.Environment()

    def now(self) -> Micros:
        return int(self.env.now) // _RANKS

    def completed_until(self) -> Micros:
        """Work that is due by this time is done. A SIGKILL comes before the completions of its own instant."""
        return max(0, (int(self.env.now) - COMPLETION) // _RANKS)

    def at(self, time: Micros, rank: int) -> simpy.Event:
        """An event for `time` and `rank`. For NEVER, it is an event that never happens."""
        if time >= NEVER:
            return self.env.event()
        return self.env.timeout(max(0, time * _RANKS + rank - self.env.now))

    def after(self, delay: Micros, rank: int) -> simpy.Event:
        return self.at(self.now() + delay, rank)

    def call_at(self, time: Micros, rank: int, action: Callable[[], object]) -> None:
        self.at(time, rank).callbacks.append(lambda _: action())  # type: ignore[arg-type]

    def start(self, steps: Steps) -> simpy.Process:
        return self.env.process(steps)
