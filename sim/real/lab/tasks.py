"""A process's threads as /proc shows them."""

from pathlib import Path
from typing import NamedTuple

from sim import linux

ASLEEP, STOPPED = "S", "T"


class ThreadStatus(NamedTuple):
    state: str
    switches: int  # how often it has left a CPU
    pending: list[linux.Signal]
    shared_pending: list[linux.Signal]


def read_tasks(pid: int) -> dict[int, ThreadStatus]:
    """The process's threads by id, oldest first. The result is empty once the process has begun to exit."""
    try:
        return {int(path.name): _read(path / "status") for path in Path(f"/proc/{pid}/task").iterdir()}
    except (FileNotFoundError, ProcessLookupError):
        return {}


def _read(path: Path) -> ThreadStatus:
    status = dict(line.split(":\t", 1) for line in path.read_text().splitlines() if ":\t" in line)
    if "VmSize" not in status:  # the process is exiting, though as PID 1 it may still look asleep
        raise ProcessLookupError
    switches = int(status["voluntary_ctxt_switches"]) + int(status["nonvoluntary_ctxt_switches"])
    return ThreadStatus(
        status["State"][0], switches, linux.signals_in(status["SigPnd"]), linux.signals_in(status["ShdPnd"])
    )


def at_rest(before: dict[int, ThreadStatus], after: dict[int, ThreadStatus]) -> bool:
    """Whether all threads slept, or were stopped, from one look to the next. Then none is left to wake another."""
    return before == after and {task.state for task in after.values()} in ({ASLEEP}, {STOPPED})
