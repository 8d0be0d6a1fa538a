"""The app: it carries out the shutdown table's commands on its server, consumers and children."""

from collections.abc import Callable

from sim.model import kernel
from sim.model.children import Children
from sim.model.clock import COMPLETION, DEADLINE
from sim.model.consumers import Consumers
from sim.model.handlers import set_up_signals
from sim.model.kernel import Process
from sim.model.server import Server
from sim.model.world import World
from sim.protocol.driver import Driver
from sim.protocol.shutdown import Command, Input
from sim.trace.events import EventId
from sim.units import Micros


class Service:
    def __init__(self, world: World, process: Process, server: Server) -> None:
        self._world, self._process, self._server = world, process, server
        self._driver = Driver(world.scenario, world.recorder, self._perform, self._set_timer)
        self._ready = True
        self._on_drained: Callable[[], None] | None = None
        self._awaits_requests = True
        self.telemetry_down = False
        set_up_signals(world, process, self._driver.on_signal)
        self.children = Children(world, process)
        self._consumers = Consumers(world, self._check_drained)
        process.on_exit += [server.die, self._consumers.die]

    def is_ready(self) -> bool:
        """A probe also fails when it cannot get in."""
        return self._ready and self._server.is_open

    def _set_timer(self, delay: Micros, action: Callable[[], None]) -> None:
        self._world.later(self._process, delay, DEADLINE, action)

    def _perform(self, command: Command, cause: EventId) -> None:
        _COMMANDS[command](self, cause)

    def _fail_readiness(self, _: EventId) -> None:
        self._ready = False

    def _cancel_work(self, cause: EventId) -> None:
        self._server.cancel(cause)
        self._consumers.at_the_deadline(cause)

    def _await_drain(self, cause: EventId, *, requests: bool) -> None:
        self._on_drained, self._awaits_requests = self._driver.answer(Input.DRAINED, cause), requests
        self._world.later(self._process, 0, COMPLETION, self._check_drained)

    def _check_drained(self) -> None:
        if self._on_drained is None or self._consumers.busy:
            return
        if self._awaits_requests:
            if (until := self._server.busy_until()) is not None:
                # More may have come by then, so look again.
                self._world.later(self._process, until - self._world.clock.now(), COMPLETION, self._check_drained)
                return
            if self._server.holds_connections():
                return
        drained, self._on_drained = self._on_drained, None
        drained()

    def _await_children(self, cause: EventId) -> None:
        self.children.when_gone(self._driver.answer(Input.CHILDREN_GONE, cause))

    def _flush(self, cause: EventId) -> None:
        flushed = self._driver.answer(Input.FLUSHED, cause)

        def finish() -> None:
            if not self.telemetry_down:
                flushed()

        self._world.later(self._process, self._world.plan.flush, COMPLETION, finish)

    def lose_dependencies(self, cause: EventId) -> None:
        if self._process.alive:
            self._server.lose_dependencies(cause)
            self._world.later(self._process, 0, COMPLETION, self._check_drained)


_COMMANDS: dict[Command, Callable[[Service, EventId], None]] = {
    Command.FAIL_READINESS: Service._fail_readiness,
    Command.ANNOUNCE_CLOSE: lambda app, _: app._server.announce_close(),
    Command.STOP_HEARTBEATS: lambda app, cause: app._consumers.stop_heartbeats(cause),
    Command.CLOSE_ADMISSION: lambda app, cause: app._server.close_admission(cause),
    Command.CLOSE_IDLE_CONNECTIONS: lambda app, cause: app._server.close_idle_connections(cause),
    Command.END_STREAMS: lambda app, cause: app._server.end_streams(cause),
    Command.STOP_FETCHING: lambda app, cause: app._consumers.stop_fetching(app._driver.deadline, cause),
    Command.CLOSE_DEPENDENCIES_EARLY: lambda app, cause: app._server.lose_dependencies(cause),
    Command.AWAIT_WORK: lambda app, cause: app._await_drain(cause, requests=True),
    Command.CANCEL_WORK: Service._cancel_work,
    Command.AWAIT_JOBS: lambda app, cause: app._await_drain(cause, requests=False),
    Command.SIGNAL_CHILDREN: lambda app, cause: app.children.terminate(cause),
    Command.AWAIT_CHILDREN: Service._await_children,
    Command.KILL_CHILDREN: lambda app, cause: app.children.kill(cause),
    Command.CLOSE_DEPENDENCIES: lambda app, cause: app._server.lose_dependencies(cause),
    Command.FLUSH: Service._flush,
    Command.EXIT: lambda app, cause: kernel.exit_process(app._process, 0, cause),
}
