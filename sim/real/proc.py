"""What /proc and a pidfd tell about a process or a thread."""

import ctypes
import fcntl
import os
import struct
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sim import linux
from sim.errors import Unsupported
from sim.real.namespace import Exit
from sim.trace.events import EventId, Kind, Recorder

libc = ctypes.CDLL(None, use_errno=True)

# x86-64 has system call numbers of its own. arm64 and later architectures share theirs.
_CALLS = {"202": "futex", "128": "sigwait"} if os.uname().machine == "x86_64" else {"98": "futex", "137": "sigwait"}
_PIDFD_OPEN, _PIDFD_GET_INFO, _INFO_EXIT = 434, 0xC040FF0B, 8
_PIDFD_INFO = struct.Struct("Q52xi")  # which fields are filled, and the wait status


class Status(NamedTuple):
    state: str  # R, S, T, Z...
    parent: int
    inner_pid: int  # as its own namespace numbers it
    threads: int
    blocked: set[linux.Signal]
    ignored: set[linux.Signal]
    caught: set[linux.Signal]
    pending: set[linux.Signal]  # for the whole process


def status(task: int | str) -> Status | None:
    """Read /proc for a PID, "self", or a thread as `this_thread` names it. Returns None if the task is gone."""
    try:
        text = Path(f"/proc/{task}/status").read_text(errors="replace")
    except OSError:
        return None
    field = {name: value for name, _, value in (line.partition(":\t") for line in text.split("\n"))}
    sets = [set(linux.signals_in(field[name])) for name in ("SigBlk", "SigIgn", "SigCgt", "ShdPnd")]
    inner_pid = int(field.get("NSpid", field["Pid"]).split()[-1])
    return Status(field["State"][0], int(field["PPid"]), inner_pid, int(field["Threads"]), *sets)


def state(task: int | str) -> str:
    return seen.state if (seen := status(task)) else "gone"


def threads_of(pid: int) -> list[str]:
    return [f"{pid}/task/{each.name}" for each in Path(f"/proc/{pid}/task").glob("*")]


def this_thread() -> str:
    return str(Path("/proc/thread-self").readlink())


def waits_in(task: int | str) -> str:
    """The system call that a task is in: "running", "futex", "sigwait", "other", or "" if the kernel does not say."""
    try:
        number = Path(f"/proc/{task}/syscall").read_text().split()[0]
    except (OSError, IndexError):
        return ""
    return "running" if number in ("running", "-1") else _CALLS.get(number, "other")


def is_parked(task: str) -> bool:
    """Whether a thread is asleep in its blocking call. A futex does not count: that is the wait for Python's lock."""
    return waits_in(task) not in ("running", "futex")


def note_signal(
    recorder: Recorder, task: int | None, name: str, signal: linux.Signal, sender: str, cause: EventId | None
) -> EventId:
    """Call this just before sending. It records the signal, and what the receiver's state says will become of it."""
    seen = status(task) if task and signal != "SIGKILL" else None
    sent = recorder.record(Kind.SIGNAL_SENT, name, cause, signal=signal, detail=sender)
    if task is None or seen is None:
        return sent
    if signal in seen.pending and signal not in linux.REAL_TIME:
        recorder.record(Kind.SIGNAL_MERGED, name, sent, signal=signal)
    elif (reason := _reason_to_drop(seen, signal)) and waits_in(task) in ("futex", "other"):  # sigwait hides its mask
        recorder.record(Kind.SIGNAL_DROPPED, name, sent, signal=signal, detail=reason)
    elif seen.state == "T" or (signal in seen.blocked and seen.threads == 1):
        recorder.record(Kind.SIGNAL_PENDING, name, sent, signal=signal)
    return sent


def _reason_to_drop(seen: Status, signal: linux.Signal) -> str | None:
    if signal in seen.blocked or signal in seen.caught:
        return None
    if signal in seen.ignored:
        return "ignored"
    return "harmless" if signal in linux.HARMLESS else "pid-1" if seen.inner_pid == 1 else None


def open_pidfd(pid: int) -> int:
    """A descriptor that is readable once the process has exited. Many builds of Python lack os.pidfd_open."""
    if (pidfd := libc.syscall(_PIDFD_OPEN, pid, 0)) >= 0:
        return int(pidfd)
    error = OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    if isinstance(error, ProcessLookupError):
        raise error
    raise Unsupported("error.real.no-pidfd", reason=error.strerror)


def exit_of(pid: int, pidfd: int) -> Exit | None:
    """How a process that is not our child ended, or None if that is no longer known.

    /proc shows the wait status while the process is a zombie. Since Linux 6.15, its pidfd keeps the status after that.
    """
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        if fields[0] == b"Z":
            return Exit.of(os.waitstatus_to_exitcode(int(fields[49])))
    return _kept_exit(pidfd)


def _kept_exit(pidfd: int) -> Exit | None:
    with suppress(OSError):
        filled, wait_status = _PIDFD_INFO.unpack(fcntl.ioctl(pidfd, _PIDFD_GET_INFO, _PIDFD_INFO.pack(_INFO_EXIT, 0)))
        if filled & _INFO_EXIT:
            return Exit.of(os.waitstatus_to_exitcode(wait_status))
    return None
