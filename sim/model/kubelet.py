"""The kubelet stops each container: the hook, the stop signal, and SIGKILL if it is still there."""

from collections.abc import Callable

from sim import linux
from sim.model import kernel
from sim.model.clock import COMPLETION, KILL, SIGNAL, Steps
from sim.model.kernel import Process
from sim.model.world import World
from sim.protocol.kubelet import kill_time, last_turn, run_hook
from sim.trace.events import POD, SIDECAR, EventId, Kind
from sim.units import NEVER, Micros


class Container:
    """What the kubelet knows of a container: its hook, its stop signal, and whether it still runs."""

    name: str
    stop_signal = "SIGTERM"
    hook_takes: Micros
    hook_fails_after = NEVER

    def __init__(self, world: World, on_exit: Callable[[EventId], None]) -> None:
        self._world, self._on_exit = world, on_exit
        self.running = True
        self.exited = world.clock.env.event()

    def signal(self, signal: linux.Signal, cause: EventId) -> None:
        raise NotImplementedError

    def _exit(self, code: int | None, cause: EventId) -> None:
        if self.running:
            self.running = False
            self._on_exit(self._world.record(Kind.CONTAINER_EXITED, self.name, cause, value=code))
            self.exited.succeed()


class AppContainer(Container):
    """The app's container. The runtime signals only its main process, and the container ends with that process."""

    name = POD

    def __init__(self, world: World, main: Process, on_exit: Callable[[EventId], None]) -> None:
        super().__init__(world, on_exit)
        pod, self._main = world.scenario.pod, main
        self.stop_signal, self.hook_takes = pod.stop_signal, world.plan.pre_stop
        self.hook_fails_after = pod.pre_stop_fails_after
        main.on_exit.append(self._main_exited)

    def signal(self, signal: linux.Signal, cause: EventId) -> None:
        kernel.send(self._main, signal, "kubelet", cause)

    def _main_exited(self, cause: EventId) -> None:
        # In a shared namespace no PID 1 takes the leftovers with it, so the runtime kills them.
        kernel.kill_all(self._world.kernel.processes[1:], "runtime", cause)
        self._exit(self._main.exit_code, cause)


class Sidecar(Container):
    """A proxy that works on for a fixed time after its SIGTERM."""

    name = SIDECAR

    def __init__(self, world: World, on_exit: Callable[[EventId], None]) -> None:
        super().__init__(world, on_exit)
        self.hook_takes = world.scenario.sidecar.pre_stop

    def signal(self, signal: linux.Signal, cause: EventId) -> None:
        clock = self._world.clock
        if signal == "SIGKILL":
            self._exit(linux.exit_code(signal), cause)
        else:
            clock.call_at(
                clock.now() + self._world.scenario.sidecar.exit_takes, COMPLETION, lambda: self._exit(0, cause)
            )


def stop_container(world: World, container: Container, cause: EventId, after: Container | None = None) -> Steps:
    """Run the hook, send the stop signal, and send SIGKILL if the container outlives the grace period.

    All containers' hooks start at once. A native sidecar is signalled only once the container `after` has exited, or
    the grace period is over.
    """
    clock, grace, name = world.clock, world.scenario.pod.grace, container.name
    hook = run_hook(grace, container.hook_takes, container.hook_fails_after)
    if container.hook_takes:
        cause = world.record(Kind.HOOK_STARTED, name, cause)
    yield clock.at(hook.ends_at, SIGNAL)
    if not container.running:
        return
    if container.hook_takes:
        cause = world.record(Kind.HOOK_ENDED, name, cause, detail=hook.result)
    if after:
        yield after.exited | clock.at(last_turn(grace, hook.ends_at), SIGNAL)
    kill_at = kill_time(grace, hook.ends_at, clock.now())
    sent = world.record(Kind.STOP_SIGNAL_SENT, name, cause, signal=container.stop_signal, value=kill_at)
    container.signal(container.stop_signal, sent)
    yield clock.at(kill_at, KILL)
    if container.running:
        container.signal("SIGKILL", world.record(Kind.SIGKILL_SENT, name, sent))
