"""The app: it carries out the shutdown table's commands on its server, consumers and children."""

import asyncio
import gc
import os
from collections.abc import Callable
from functools import partial

from sim.protocol.driver import Driver
from sim.protocol.shutdown import Command, Input
from sim.real import proc
from sim.real.app import setup as says
from sim.real.app.children import Children
from sim.real.app.consumers import Consumers
from sim.real.app.handlers import STYLES
from sim.real.app.server import Server
from sim.real.app.world import World
from sim.real.clock import POLL, eventually
from sim.trace.events import APP, EventId, Kind


class Service:
    def __init__(self, world: World) -> None:
        self._world = world
        self._driver = Driver(world.scenario, world.journal, self._perform, world.set_limit)
        self._on_drained: Callable[[], None] | None = None
        self._awaits_requests = True
        self._telemetry_down = False
        self.signals = STYLES[world.scenario.service.handler](world, self._signalled)
        self._children = Children(world)
        self._server = Server(world, self._check_drained)
        self._consumers = Consumers(world, self._check_drained)
        for fault in world.scenario.faults:
            if fault.kind == "telemetry-down":
                world.clock.call_at(fault.at, self._lose_telemetry)

    async def serve(self) -> None:
        world = self._world
        gc.disable()
        if (sidecar := world.setup.sidecar) is not None:
            os.read(sidecar, 1)  # it is ready
            world.loop.add_reader(sidecar, self._hear_sidecar, sidecar)
        await eventually(lambda: self.signals.is_ready() and self._children.are_ready())
        world.line.send(says.READY)
        await eventually(lambda: self._server.running == world.setup.running_at_zero)
        world.line.send(says.ADMITTED)
        await asyncio.Event().wait()

    def _signalled(self, cause: EventId | None) -> None:
        """From whichever thread has learnt of the signal."""
        self._world.loop.call_soon_threadsafe(self._act_on_signal, cause)

    def _act_on_signal(self, cause: EventId | None) -> None:
        if self._world.announced.is_set() and not self._trap_is_running():
            self._driver.on_signal(cause)
        else:
            self._world.loop.call_later(POLL / 4, self._act_on_signal, cause)

    def _trap_is_running(self) -> bool:
        """A shell that forwards a signal and then exits races with the app. Here, as in the model, the shell wins."""
        if not self._world.scenario.pod.entrypoint.startswith("trap"):
            return False
        own = proc.status("self")
        return own is not None and proc.state(own.parent) != "S"

    def _hear_sidecar(self, sidecar: int) -> None:
        if not os.read(sidecar, 100):
            self._world.loop.remove_reader(sidecar)
            self._server.lose_dependencies(None)

    def _lose_telemetry(self) -> None:
        self._telemetry_down = True
        self._world.record(Kind.FAULT, APP, detail="telemetry-down")

    def _perform(self, command: Command, cause: EventId) -> None:
        server, consumers, children = self._server, self._consumers, self._children
        actions: dict[Command, Callable[[EventId], object]] = {
            Command.FAIL_READINESS: server.fail_readiness,
            Command.ANNOUNCE_CLOSE: server.announce_close,
            Command.STOP_HEARTBEATS: consumers.stop_heartbeats,
            Command.CLOSE_ADMISSION: server.close_admission,
            Command.CLOSE_IDLE_CONNECTIONS: server.close_idle_connections,
            Command.END_STREAMS: server.end_streams,
            Command.STOP_FETCHING: partial(consumers.stop_fetching, self._driver.deadline),
            Command.CLOSE_DEPENDENCIES_EARLY: server.lose_dependencies,
            Command.AWAIT_WORK: partial(self._await_drain, requests=True),
            Command.CANCEL_WORK: self._cancel_work,
            Command.AWAIT_JOBS: partial(self._await_drain, requests=False),
            Command.SIGNAL_CHILDREN: children.terminate,
            Command.AWAIT_CHILDREN: lambda why: children.when_gone(self._driver.answer(Input.CHILDREN_GONE, why)),
            Command.KILL_CHILDREN: children.kill,
            Command.CLOSE_DEPENDENCIES: server.lose_dependencies,
            Command.FLUSH: self._flush,
            Command.EXIT: self._world.exit,
        }
        actions[command](cause)

    def _cancel_work(self, cause: EventId) -> None:
        self._server.cancel(cause)
        self._consumers.at_the_deadline(cause)

    def _await_drain(self, cause: EventId, *, requests: bool) -> None:
        self._on_drained, self._awaits_requests = self._driver.answer(Input.DRAINED, cause), requests
        self._check_drained()

    def _check_drained(self) -> None:
        """Not at once: the table must never be answered from inside a command."""
        self._world.loop.call_soon(self._answer_if_drained)

    def _answer_if_drained(self) -> None:
        if self._on_drained and not self._consumers.busy and not (self._awaits_requests and self._server.busy):
            drained, self._on_drained = self._on_drained, None
            drained()

    def _flush(self, cause: EventId) -> None:
        flushed = self._driver.answer(Input.FLUSHED, cause)
        self._world.set_limit(self._world.plan.flush, lambda: None if self._telemetry_down else flushed())
