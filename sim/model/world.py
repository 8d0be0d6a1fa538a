"""What every part of the model shares."""

from collections.abc import Callable

from sim.model.clock import SIGNAL, Clock
from sim.model.kernel import Kernel, Process, settle
from sim.plan import Plan
from sim.scenario.schema import Scenario
from sim.trace.events import Recorder
from sim.units import Micros


class World:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.plan = Plan(scenario)
        self.clock = Clock()
        self.recorder = Recorder(self.clock.now)
        self.record = self.recorder.record
        self.kernel = Kernel(self.recorder, self._settle_soon)
        self._settling = False

    def _settle_soon(self) -> None:
        """Let woken threads run only after this instant's signals have all been sent, so that equal ones merge."""
        if not self._settling:
            self._settling = True
            self.clock.call_at(self.clock.now(), SIGNAL, self._settle)

    def _settle(self) -> None:
        settle(self.kernel)
        self._settling = False

    def later(self, process: Process, delay: Micros, rank: int, action: Callable[[], object]) -> None:
        """Set a timer inside `process`. It does nothing if the process has ended by then."""
        self.clock.call_at(self.clock.now() + delay, rank, lambda: process.alive and action())
