"""What a lab file holds."""

from typing import Annotated, Any, Literal

from msgspec import Struct

from sim import linux
from sim.errors import InputError, located
from sim.reading.tables import ListOf, Table
from sim.reading.values import Choice, SignalName, Text

MAX_STEPS = 100_000
MAX_THREADS = 100
MAIN = "main"
PROCESS = "process"  # This names the shared pending set, so no thread can have that name.
WAIT_FOR_A_SIGNAL = ("sigwait", "signalfd")

Do = Literal["action", "spawn", "block", "unblock", "send", "call", "wake"]


class _ThreadName(Text):
    def read(self, written: Any) -> str:
        name = super().read(written).strip()
        if not (name and name.isprintable()):
            raise InputError("error.lab.bad-name")
        return name


class Step(Struct, frozen=True, omit_defaults=True):
    do: Do
    thread: Annotated[str, _ThreadName(40)] = ""
    name: Annotated[str, _ThreadName(40)] = ""
    call: Annotated[str, Choice(linux.CALLS)] = ""
    signal: Annotated[linux.Signal, SignalName(linux.NUMBERS)] = ""
    set: Annotated[str, Choice(["handler", "ignore", "default"])] = ""
    sa_restart: bool = False

    @property
    def actor(self) -> str:
        return self.thread or MAIN


class Lab(Struct, frozen=True):
    steps: Annotated[tuple[Step, ...], ListOf(Table(Step), MAX_STEPS)]
    title: Annotated[str, Text(200)] = ""
    pid1: bool = False
    name: Annotated[str, Text(200)] = ""  # taken from the file's name


# The keys that each kind of step needs. Every step also has `do`, and may have `thread`.
_NEEDS = {
    "action": ("signal", "set"),
    "spawn": ("name",),
    "block": ("signal",),
    "unblock": ("signal",),
    "send": ("signal",),
    "call": ("call",),
    "wake": (),
}


def needed_keys(step: Step) -> tuple[str, ...]:
    return ("call", "signal") if step.do == "call" and step.call in WAIT_FOR_A_SIGNAL else _NEEDS[step.do]


def check_keys(step: Step) -> None:
    """Refuse a step that lacks a key, or that has a key which it would ignore."""
    needed = needed_keys(step)
    for key in ("name", "call", "signal", "set"):
        if bool(getattr(step, key)) != (key in needed):
            with located(key):
                raise InputError("error.value.missing" if key in needed else "error.lab.meaningless-key")
    if step.sa_restart and step.do != "action":
        with located("sa_restart"):
            raise InputError("error.lab.meaningless-key")
