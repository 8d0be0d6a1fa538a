"""Reading a lab from a file, making one in code, and writing one as TOML."""

from collections.abc import Iterable, Mapping
from functools import cache
from os import PathLike
from typing import Any

import msgspec

from sim.errors import located
from sim.lab.running import LabRun, run_lab
from sim.lab.schema import Lab, Step
from sim.reading.files import SHIPPED, TOML_FORMAT, read_versioned
from sim.reading.names import printable
from sim.reading.tables import read_table
from sim.scenario.loading import find
from sim.scenario.writing import inline

LABS = SHIPPED / "labs"

# The built-in labs are listed in this order, from the simplest on. Any other file in the folder comes after these.
_ORDER = (
    *("merge", "real-time", "which-thread", "two-slots", "inherited-mask", "eintr", "sa-restart", "never-restarts"),
    *("sigwait", "forgot-to-block", "hidden-bug", "signalfd", "ignored-and-blocked", "eintr-without-handler"),
    *("stop-and-continue", "delivery-order", "pid1", "pid1-lost", "sigkill"),
)


def load_lab(source: str | PathLike[str]) -> Lab:
    """Read a built-in lab or a file. An impossible step is refused here, so a loaded lab always runs."""
    return run_lab_file(source).lab


def run_lab_file(source: str | PathLike[str]) -> LabRun:
    path = find(source, LABS)
    with located(path.stem if path.parent == LABS else path):
        written = read_versioned(path)
        return run_lab(msgspec.structs.replace(read_table(Lab, written), name=printable(path.stem)))


def make_lab(steps: Iterable[Step | Mapping[str, Any]], *, title: str = "", pid1: bool = False) -> Lab:
    """Make a lab from steps given in code. They are read in the same way as the steps in a file."""
    written = [msgspec.to_builtins(step) if isinstance(step, Step) else dict(step) for step in steps]
    return read_table(Lab, {"title": title, "pid1": pid1, "steps": written})


@cache
def built_in_labs() -> tuple[Lab, ...]:
    names = sorted(path.stem for path in LABS.glob("*.toml"))
    return tuple(load_lab(name) for name in dict.fromkeys([*_ORDER, *names]))


def lab_to_toml(lab: Lab) -> str:
    """The lab as the text of a file, with one step on each line."""
    heading = [f"{key} = {inline(getattr(lab, key))}" for key in ("title", "pid1") if getattr(lab, key)]
    steps = [f"  {inline(msgspec.to_builtins(step))}," for step in lab.steps]
    return "\n".join([f"format = {TOML_FORMAT}", *heading, "steps = [", *steps, "]", ""])
