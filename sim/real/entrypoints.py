"""The command line of each entry point, with the machine's own shells and init."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from sim import linux
from sim.errors import Unsupported
from sim.scenario.schema import Pod


class Entry(NamedTuple):
    command: list[str]  # the app's own command comes after it
    wrappers: tuple[str, ...] = ()  # who should stand above the app, from the top down
    replaced: str = ""  # the shell that should have called exec


def program(name: str) -> list[str]:
    """One of the small programs in this folder. They need only the standard library, and so start fast."""
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(f"{name}.py"))]


def entry_of(pod: Pod) -> Entry:
    match pod.entrypoint:
        case "exec":
            return Entry([])
        case "script-exec":
            return Entry(_script('exec "$@"'), replaced="sh")
        case "shell-bash":
            return Entry([_find("bash"), "-c", '"$@"', "bash"], replaced="bash")
        case "shell-dash":
            return Entry([_find("dash"), "-c", '"$@"', "sh"], ("sh",))
        case "script":
            return Entry(_script(), ("sh",))
        case "init":
            return Entry(_init(), ("init",))
        case "init-script":
            return Entry(_init() + _script(), ("init", "sh"))
        case "launcher":
            return Entry(program("init") + _script(), ("launcher", "sh"))
    return Entry(_script(_trap(pod.stop_signal, waits=1 if pod.entrypoint == "trap-wait" else 2)), ("sh",))


def _script(lines: str = '"$@"; exit $?') -> list[str]:
    """The `exit` keeps a shell from treating the app as the last word of `-c`, which it might exec."""
    return [shutil.which("dash") or _find("sh"), "-c", lines, "sh"]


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
    raise Unsupported("this entry point needs {shell}: install it, or choose another pod.entrypoint", shell=shell)
