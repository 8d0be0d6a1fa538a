"""The real app: the shared `Service`, with real sockets, a real job queue and real child processes."""

import asyncio
import gc
import os
from collections.abc import Callable

from sim.protocol import service
from sim.real import proc
from sim.real.app import messages
from sim.real.app.children import Children
from sim.real.app.consumers import Consumers
from sim.real.app.handlers import STYLES
from sim.real.app.server import Server
from sim.real.app.world import World
from sim.real.clock import POLL, eventually
from sim.trace.events import APP, EventId, Kind
from sim.units import Micros


class Service(service.Service):
    def __init__(self, world: World) -> None:
        super().__init__(world.scenario, world.journal)
        self._world = world
        self.signals = STYLES[world.scenario.service.handler](world, self._signalled)
        self.children: Children = Children(world, self._check_children)
        self.server: Server = Server(world, lambda: self.ready, self._on_less_work)
        self.consumers = Consumers(world, self._on_less_work)
        for fault in world.scenario.faults:
            if fault.kind == "telemetry-down":
                world.clock.call_at(fault.at, self._lose_telemetry)

    async def serve(self) -> None:
        """Tell gracelab when the app is ready and when the requests in flight are admitted. Then run until the exit."""
        world = self._world
        gc.disable()
        if (sidecar := world.setup.sidecar) is not None:
            os.read(sidecar, 1)  # the sidecar writes one byte when it is ready
            world.loop.add_reader(sidecar, self._hear_sidecar, sidecar)
        await eventually(lambda: self.signals.is_ready() and self.children.are_ready())
        world.control.send(messages.READY)
        await eventually(lambda: self.server.running == world.setup.running_at_zero)
        world.control.send(messages.ADMITTED)
        await asyncio.Event().wait()

    def _signalled(self, cause: EventId | None) -> None:
        """Pass the signal on to the event loop. Any thread may call this."""
        self._world.loop.call_soon_threadsafe(self._act_on_signal, cause)

    def _act_on_signal(self, cause: EventId | None) -> None:
        """Give the signal to the driver, but not before time 0 is known and a shell's trap has finished."""
        if self._world.announced.is_set() and not self._trap_is_running():
            self.driver.on_signal(cause)
        else:
            self._world.loop.call_later(POLL / 4, self._act_on_signal, cause)

    def _trap_is_running(self) -> bool:
        """Whether the shell above the app is still awake after forwarding the signal.

        A shell that then exits races with the app. The app waits, so that the shell wins, as it does in the model.
        """
        if not self._world.scenario.pod.entrypoint.startswith("trap"):
            return False
        own = proc.status("self")
        return own is not None and proc.state(own.parent) != "S"

    def _hear_sidecar(self, sidecar: int) -> None:
        """The sidecar's socket closes when the sidecar exits, and the app's dependencies go with it."""
        if not os.read(sidecar, 100):
            self._world.loop.remove_reader(sidecar)
            self.server.lose_dependencies(None)

    def _lose_telemetry(self) -> None:
        self.telemetry_down = True
        self._world.record(Kind.FAULT, APP, detail="telemetry-down")

    def _on_less_work(self) -> None:
        """Check the drain a moment later. A command can end work too, and the driver must not be entered twice."""
        self._soon(self._check_drain)

    def _soon(self, action: Callable[[], None]) -> None:
        self._world.loop.call_soon(action)

    def _set_limit(self, delay: Micros, action: Callable[[], None]) -> None:
        self._world.set_limit(delay, action)

    def _after_flush(self, action: Callable[[], None]) -> None:
        self._world.set_limit(self._world.plan.flush, action)

    def _server_is_busy(self) -> bool:
        return self.server.busy

    def _exit(self, cause: EventId) -> None:
        self._world.exit(cause)
