"""SimPy's clock, with a stated order for things that happen in the same microsecond."""

from collections.abc import Callable, Generator
from typing import Any

import simpy

from sim.units import NEVER, Micros

Steps = Generator[simpy.Event, Any, None]

# The order of ties. Arrivals come after all of these.
KILL, COMPLETION, SIGNAL, DEADLINE = range(4)
_RANKS = 4


class Clock:
    """Each microsecond is one SimPy tick for each rank."""

    def __init__(self) -> None:
        self.env = simpy.Environment()

    def now(self) -> Micros:
        return int(self.env.now) // _RANKS

    def completed_until(self) -> Micros:
        """Work that is due by this time is done. A SIGKILL comes before the completions of its own instant."""
        return max(0, (int(self.env.now) - COMPLETION) // _RANKS)

    def at(self, time: Micros, rank: int) -> simpy.Event:
        """If that rank has already passed in this instant, the event comes next in line."""
        if time >= NEVER:
            return self.env.event()
        return self.env.timeout(max(0, time * _RANKS + rank - self.env.now))

    def after(self, delay: Micros, rank: int) -> simpy.Event:
        return self.at(self.now() + delay, rank)

    def call_at(self, time: Micros, rank: int, action: Callable[[], object]) -> None:
        self.at(time, rank).callbacks.append(lambda _: action())  # type: ignore[arg-type]

    def start(self, steps: Steps) -> simpy.Process:
        return self.env.process(steps)
