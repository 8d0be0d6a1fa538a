"""The command line of each entry point, with the machine's own shells and init."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from sim import linux
from sim.errors import Unsupported
from sim.protocol.runtimes import LAUNCHER_EXIT_CODE, LAUNCHER_LINGERS
from sim.scenario.schema import Pod
from sim.units import SECOND


class CommandLine(NamedTuple):
    command: list[str]  # the app's own command comes after it
    wrappers: tuple[str, ...] = ()  # the processes expected above the app, from the top down
    replaced: str = ""  # the shell that should have called exec


def program(name: str) -> list[str]:
    """The command for one of the small programs in this folder. They use only the standard library, to start fast."""
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(f"{name}.py"))]


def command_line_of(pod: Pod, speed: float) -> CommandLine:
    match pod.entrypoint:
        case "exec":
            return CommandLine([])
        case "script-exec":
            return CommandLine(_script('exec "$@"'), replaced="sh")
        case "shell-bash":
            return CommandLine(_bash(), replaced="bash")
        case "shell-dash":
            return CommandLine([_find("dash"), "-c", '"$@"', "sh"], ("sh",))
        case "script":
            return CommandLine(_script(), ("sh",))
        case "init":
            return CommandLine(_init(), ("init",))
        case "init-script":
            return CommandLine(_init() + _script(), ("init", "sh"))
        case "launcher":
            return CommandLine(_npm(speed) + _script(), ("launcher", "sh"))
        case "launcher-bash":
            return CommandLine(_npm(speed) + _bash(), ("launcher",), replaced="bash")
    return CommandLine(_script(_trap(pod.stop_signal, waits=1 if pod.entrypoint == "trap-wait" else 2)), ("sh",))


def _script(lines: str = '"$@"; exit $?') -> list[str]:
    """The command for a shell script.

    The `exit` keeps the shell from replacing itself with its last command, the app.
    """
    return [shutil.which("dash") or _find("sh"), "-c", lines, "sh"]


def _bash() -> list[str]:
    return [_find("bash"), "-c", '"$@"', "bash"]


def _npm(speed: float) -> list[str]:
    return [*program("init"), "--npm", str(LAUNCHER_LINGERS / SECOND / speed), str(LAUNCHER_EXIT_CODE)]


def _trap(signal: linux.Signal, waits: int) -> str:
    number = linux.NUMBERS[signal]
    trap = "" if signal in linux.UNCATCHABLE else f"trap 'kill -{number} $app' {number}; "
    return trap + '"$@" & app=$!' + "; wait $app" * waits


def _init() -> list[str]:
    tini = shutil.which("tini")
    return [tini, "-s", "--"] if tini else program("init")


def _find(shell: str) -> str:
    if path := shutil.which(shell):
        return path
    raise Unsupported("error.real.no-shell", shell=shell)
