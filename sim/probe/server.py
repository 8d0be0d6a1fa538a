"""What the user says about the server: how to start it, and what to ask it."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from urllib.parse import quote as percent_encode

from sim.errors import InputError, located
from sim.reading.names import printable, quote
from sim.units import MILLISECOND, SECOND, Micros

MAX_PATH = 4000
WAIT = 20 * SECOND
_LONGEST_WORK = 2**31 - 1  # milliseconds: many runtimes keep a timer in 32 bits
_NO_PLACE_IN_A_PATH = re.compile(r"[\x00-\x20\x7f\ud800-\udfff#\\]")
_MISTYPED_GAP = re.compile(r"\{(?!(?-i:ms)\})\s*(ms|s|sec|seconds|millis)\s*\}|\$\{ms\}|\{\{ms\}\}", re.IGNORECASE)


@dataclass(frozen=True)
class Server:
    command: tuple[str, ...]  # a program and its arguments, which no shell reads
    port: int
    path: str = "/"  # `{ms}` in the path becomes the milliseconds that a request should take
    ready: str | None = None  # by default "/", or `path` if the server knows no "/"
    wait: Micros = WAIT  # how long the server may take to become ready, and to answer before any signal

    def __post_init__(self) -> None:
        if not self.command or not self.command[0]:
            raise InputError("error.probe.no-command")
        with located("--port"):
            if not 0 < self.port < 65_536:
                raise InputError("error.probe.bad-port", value=self.port)
        for option, path in (("--path", self.path), ("--ready", "/" if self.ready is None else self.ready)):
            with located(option):
                _check_path(path)

    @property
    def program(self) -> str:
        """The program's name. Only this much of the command goes into a trace, since the arguments may hold secrets."""
        return printable(PurePath(self.command[0]).name)[:100]

    @property
    def sets_duration(self) -> bool:
        return "{ms}" in self.path


def _check_path(path: str) -> None:
    """A space or a line break would end the request line, and a URL would send a proxy elsewhere."""
    if not path.startswith("/") or path.startswith("//") or _NO_PLACE_IN_A_PATH.search(path):
        raise InputError("error.probe.bad-path", value=quote(path))
    if len(path) > MAX_PATH:
        raise InputError("error.value.too-long", limit=MAX_PATH)
    if mistyped := _MISTYPED_GAP.search(path):
        raise InputError("error.name.did-you-mean", typed=quote(mistyped[0]), near="{ms}")


def filled(path: str, work: Micros = 0) -> str:
    """The path as it goes on the wire, with `{ms}` replaced and percent-encoded."""
    milliseconds = min(round(work / MILLISECOND), _LONGEST_WORK)
    return percent_encode(path.replace("{ms}", str(milliseconds)), safe="/?&=%:;,+@!$'()*[]")
