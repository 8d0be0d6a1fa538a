"""The process tree of each entry point. What becomes of a signal follows from the kernel's rules alone."""

from collections.abc import Callable
from functools import partial

from sim import linux
from sim.model import kernel
from sim.model.clock import KILL
from sim.model.kernel import Action, Call, Process, Thread
from sim.model.world import World
from sim.protocol.runtimes import LAUNCHER_EXIT_CODE, LAUNCHER_LINGERS
from sim.scenario.schema import Entrypoint
from sim.trace.events import APP, EventId, Kind


def start_container(world: World) -> tuple[Process, Process]:
    """Start the process tree. Returns the container's main process, which the kubelet signals, and the app."""
    pod = world.scenario.pod
    if pod.share_pid_namespace:
        kernel.start_process(world.kernel, "pause")
    wrappers = _WRAPPERS[pod.entrypoint]
    chain: list[Process] = []
    for name in [*(name for name, _ in wrappers), APP]:
        chain.append(kernel.start_process(world.kernel, name, chain[-1] if chain else None))
    if replaced := _REPLACED_SHELLS.get(pod.entrypoint):
        world.record(Kind.PROCESS_REPLACED, APP, detail=replaced)
    for (_, behave), wrapper, child in zip(wrappers, chain, chain[1:], strict=False):
        behave(world, wrapper, child)
    return chain[0], chain[-1]


def _shell(world: World, shell: Process, child: Process) -> None:
    """A shell that runs the app in the foreground, and forwards no signal.

    It catches SIGINT and goes on waiting, because it assumes that a Ctrl-C has reached its command too.
    """
    if "SIGINT" in world.scenario.sent:
        kernel.set_action(shell, "SIGINT", Action("handler", restart=True))
    _wait(world, shell, child, 1)


def _wait(world: World, shell: Process, child: Process, waits: int) -> None:
    """Make a shell wait for its command and exit with its status. The script has `waits` calls of `wait` left."""

    def returned(result: str, cause: EventId) -> None:
        if result == kernel.OK:
            _exit_like(child, shell, cause)
        elif waits > 1:
            _wait(world, shell, child, waits - 1)
        else:  # a trap has cut the script's last `wait` short
            kernel.exit_process(shell, linux.exit_code(world.scenario.pod.stop_signal), cause)

    kernel.enter_call(shell.main, Call("waitpid", returned, child=child))


def _trapping_shell(world: World, shell: Process, child: Process, waits: int) -> None:
    """`trap 'kill $child' TERM; app & wait`. The trap forwards the signal, and also ends the `wait`."""
    signal = world.scenario.pod.stop_signal

    def trap(_: Thread, cause: EventId) -> None:
        kernel.send(child, signal, shell.name, cause)

    for ignored in ("SIGINT", "SIGQUIT"):  # A command that a script starts with & ignores these.
        kernel.set_action(child, ignored, kernel.IGNORE)
    if "SIGINT" in world.scenario.sent - {signal}:
        # With no command in the foreground, SIGINT ends the script, even if the shell is PID 1.
        leave = Action("handler", handler=lambda _, cause: kernel.exit_process(shell, linux.exit_code("SIGINT"), cause))
        kernel.set_action(shell, "SIGINT", leave)
    if signal not in linux.UNCATCHABLE:
        kernel.set_action(shell, signal, Action("handler", handler=trap))
    _wait(world, shell, child, waits)


def _forwarder(world: World, init: Process, child: Process, *, is_npm: bool = False) -> None:
    """An init such as tini passes signals to its one child, reaps, and exits when that child does."""
    signals = (*sorted(world.scenario.sent - linux.UNCATCHABLE), "SIGCHLD")

    def received(signal: str, cause: EventId) -> None:
        if signal != "SIGCHLD":
            kernel.send(child, signal, init.name, cause)
        elif is_npm and child.killed_by:
            _follow_killed_child(world, init, child, cause)
            return
        elif not child.alive:
            _exit_like(child, init, cause)
        if init.alive:
            kernel.enter_call(init.main, Call("sigwait", received, signals))

    for signal in signals:
        kernel.block(init.main, signal)
    kernel.enter_call(init.main, Call("sigwait", received, signals))


def _follow_killed_child(world: World, npm: Process, child: Process, cause: EventId) -> None:
    """npm sends itself the signal that killed its child. Only as PID 1 does it survive that, for a moment."""
    kernel.reap(npm, cause)
    if npm.pid == 1:
        world.later(npm, LAUNCHER_LINGERS, KILL, lambda: kernel.exit_process(npm, LAUNCHER_EXIT_CODE, cause))
    else:
        kernel.die(npm, child.killed_by, cause)


def _exit_like(child: Process, wrapper: Process, cause: EventId) -> None:
    while kernel.reap(wrapper, cause):
        pass
    kernel.exit_process(wrapper, child.exit_code or 0, cause)


Behaviour = Callable[[World, Process, Process], None]

# The processes above the app for each entry point, from the top down.
_WRAPPERS: dict[Entrypoint, list[tuple[str, Behaviour]]] = {
    "exec": [],
    "script-exec": [],
    "shell-bash": [],
    "script": [("sh", _shell)],
    "shell-dash": [("sh", _shell)],
    "init": [("init", _forwarder)],
    "init-script": [("init", _forwarder), ("sh", _shell)],
    "launcher": [("launcher", partial(_forwarder, is_npm=True)), ("sh", _shell)],
    "launcher-bash": [("launcher", partial(_forwarder, is_npm=True))],
    "trap-wait": [("sh", partial(_trapping_shell, waits=1))],
    "trap-wait-twice": [("sh", partial(_trapping_shell, waits=2))],
}
# `bash -c app` calls exec without being asked. Debian's dash does not.
_REPLACED_SHELLS = {"script-exec": "sh", "shell-bash": "bash", "launcher-bash": "bash"}
