"""One pod, from its deletion until nothing more happens."""

from functools import partial

from sim.model.clock import COMPLETION, KILL, SIGNAL, Steps
from sim.model.entrypoints import start_container
from sim.model.kubelet import AppContainer, Sidecar, stop_container
from sim.model.routing import Routing
from sim.model.server import Server
from sim.model.service import Service
from sim.model.world import World
from sim.reading.tables import read_table
from sim.scenario.schema import ExtraSignal, Fault, Scenario
from sim.trace.events import APP, POD, EventId, Kind
from sim.trace.trace import Trace


def simulate(scenario: Scenario, seed: int | None = None) -> Trace:
    """Run the model. `seed` replaces the scenario's own."""
    if seed is not None:
        scenario = read_table(Scenario, {"seed": seed}, scenario)
    return Pod(World(scenario)).run()


class Pod:
    """Builds the parts of the pod, and plays the scenario's deletion, further signals and faults on them."""

    def __init__(self, world: World) -> None:
        self._world = world
        main, app = start_container(world)
        self._routing = Routing(world)
        self._server = Server(world, self._routing)
        self._service = Service(world, app, self._server)
        self._container = AppContainer(world, main, self._container_exited)
        self._exited_at = 0

    def run(self) -> Trace:
        world = self._world
        world.clock.start(self._delete())
        world.clock.env.run()
        requests = self._server.finish(max(self._exited_at, self._routing.last_cut_off))
        events, world.recorder.events = world.recorder.events, []  # `Server.finish` says why
        return Trace("model", world.scenario, events, requests)

    def _delete(self) -> Steps:
        """Routing and the kubelet hear of the deletion at the same time. Neither waits for the other."""
        world, scenario, clock = self._world, self._world.scenario, self._world.clock
        deleted = world.record(Kind.POD_DELETED, POD, detail=scenario.routing.removed_by)
        if scenario.routing.removed_by == "deletion":
            self._routing.remove_endpoint("deletion", deleted)
        elif scenario.routing.removed_by == "readiness":
            clock.start(self._routing.probe_readiness(self._service.is_ready, self._server.is_deaf))
        if scenario.sidecar.kind != "none":
            sidecar = Sidecar(world, self._service.lose_dependencies)
            after = self._container if scenario.sidecar.kind == "native" else None
            clock.start(stop_container(world, sidecar, deleted, after))
        clock.start(stop_container(world, self._container, deleted))
        # Let the kubelet set its timer first, so that in a tie the stop signal comes before a further signal.
        yield clock.at(0, KILL)
        for extra in scenario.signals:
            clock.call_at(extra.at, KILL if extra.signal == "SIGKILL" else SIGNAL, partial(self._send, extra))
        for fault in scenario.faults:
            clock.call_at(fault.at, COMPLETION, partial(self._break, fault))

    def _send(self, extra: ExtraSignal) -> None:
        if self._container.running:
            self._container.signal(extra.signal, self._world.record(Kind.EXTRA_SIGNAL_SENT, POD, signal=extra.signal))

    def _break(self, fault: Fault) -> None:
        if fault.kind == "child-hangs":
            children = self._service.children.all
            if children and (child := children[fault.child - 1]).process.alive:
                child.hangs = True
                self._world.record(Kind.FAULT, child.process.name, detail=fault.kind)
        elif self._container.running:
            self._service.telemetry_down = True
            self._world.record(Kind.FAULT, APP, detail=fault.kind)

    def _container_exited(self, cause: EventId) -> None:
        self._exited_at = self._world.clock.now()
        self._routing.remove_endpoint("exit", cause)
