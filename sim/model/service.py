"""The modelled app: the shared `Service`, with modelled parts and SimPy's timers."""

from collections.abc import Callable

from sim.model import kernel
from sim.model.children import Children
from sim.model.clock import COMPLETION, DEADLINE
from sim.model.consumers import Consumers
from sim.model.handlers import set_up_signals
from sim.model.kernel import Process
from sim.model.server import Server
from sim.model.world import World
from sim.protocol import service
from sim.trace.events import EventId
from sim.units import Micros


class Service(service.Service):
    def __init__(self, world: World, process: Process, server: Server) -> None:
        super().__init__(world.scenario, world.recorder)
        self._world, self._process = world, process
        set_up_signals(world, process, self.driver.on_signal)
        self.server: Server = server
        self.children: Children = Children(world, process, self._check_children)
        self.consumers: Consumers = Consumers(world, self._check_drain)
        process.on_exit += [server.die, self.consumers.die]

    def is_ready(self) -> bool:
        """Whether a readiness probe would pass. It also fails once admission is closed."""
        return self.ready and self.server.is_open

    def lose_dependencies(self, cause: EventId) -> None:
        """The sidecar has exited, and the app reached its dependencies through it."""
        if self._process.alive:
            self.server.lose_dependencies(cause)
            self._soon(self._check_drain)

    def _soon(self, action: Callable[[], None]) -> None:
        self._world.later(self._process, 0, COMPLETION, action)

    def _set_limit(self, delay: Micros, action: Callable[[], None]) -> None:
        self._world.later(self._process, delay, DEADLINE, action)

    def _after_flush(self, action: Callable[[], None]) -> None:
        self._world.later(self._process, self._world.plan.flush, COMPLETION, action)

    def _server_is_busy(self) -> bool:
        if (until := self.server.busy_until()) is None:
            return self.server.holds_connections()
        # Requests have no timers, so nothing reports their end. More may have arrived by then, so check again.
        self._world.later(self._process, until - self._world.clock.now(), COMPLETION, self._check_drain)
        return True

    def _exit(self, cause: EventId) -> None:
        kernel.exit_process(self._process, 0, cause)
