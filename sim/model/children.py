"""The app's child processes, and its code for signalling and reaping them."""

from collections.abc import Callable

from sim.linux import Signal
from sim.model import kernel
from sim.model.clock import COMPLETION
from sim.model.kernel import Action, Process, Thread
from sim.model.world import World
from sim.trace.events import APP, EventId
from sim.units import Micros


class Child:
    """A child process. It works until SIGTERM, and then needs `exit_takes` to exit."""

    def __init__(self, world: World, app: Process, name: str, exit_takes: Micros) -> None:
        self._world, self._exit_takes = world, exit_takes
        self.hangs = False
        self.process = kernel.start_process(world.kernel, name, app)
        if not world.scenario.children.inherit_mask:
            for signal in sorted(self.process.main.mask):
                kernel.unblock(self.process.main, signal)
        kernel.set_action(self.process, "SIGTERM", Action("handler", True, self._on_sigterm))

    def _on_sigterm(self, _: Thread, cause: EventId) -> None:
        self._world.later(self.process, self._exit_takes, COMPLETION, lambda: self._exit(cause))

    def _exit(self, cause: EventId) -> None:
        if not self.hangs:
            kernel.exit_process(self.process, 0, cause)


class Children:
    def __init__(self, world: World, app: Process, on_reaped: Callable[[], None]) -> None:
        self._app, self._on_reaped = app, on_reaped
        self._reap = world.scenario.children.reap
        self.all = [Child(world, app, f"child-{n}", takes) for n, takes in enumerate(world.plan.child_exits, 1)]
        self._unreaped = len(self.all)
        if self.all and self._reap != "never":
            kernel.set_action(app, "SIGCHLD", Action("handler", True, self._on_sigchld))

    def signal(self, name: Signal, cause: EventId) -> None:
        for child in self.all:
            kernel.send(child.process, name, APP, cause)

    def all_reaped(self) -> bool:
        return not self._unreaped

    def _on_sigchld(self, _: Thread, cause: EventId) -> None:
        # SIGCHLDs merge, so one run of the handler may stand for several children.
        while kernel.reap(self._app, cause):
            self._unreaped -= 1
            if self._reap == "once":
                break
        self._on_reaped()
