"""The server's processes: which one is the app, and what became of the others."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from sim import linux
from sim.analysis.probe.observations import ALLOWANCE
from sim.probe.deferred_events import DeferredEvent
from sim.real import proc
from sim.real.journal import Entry, Noted
from sim.real.tree import ProcessTree
from sim.trace.events import APP, POD, SIDECAR, Kind
from sim.units import MILLISECOND, SECOND, Micros

MAX_PROCESSES = 200
_RESERVED = (APP, POD, SIDECAR, "pause", "kubelet")
_EXITING = 0x4  # PF_EXITING, among the flags in /proc/PID/stat
_WITH_THE_CONTAINER = 10 * MILLISECOND
_SCAN_AT_MOST_EVERY, _SHARE_OF_THE_TIME = 0.25, 0.02


class ServerProcesses:
    """Names the container's processes, and watches how the children end.

    The app is the process that listens. If several do, it is their nearest common ancestor. The processes above the app
    are wrappers, and all others count as children.
    """

    def __init__(self, main: int, listening: set[int]) -> None:
        lines = [line for pid in listening if (line := _line_from(main, pid))]
        shared = [level[0] for level in zip(*lines, strict=False) if len(set(level)) == 1]
        *self._wrappers, self._app = shared or [main]
        self._children: dict[int, str] = {}
        self._taken = set(_RESERVED)
        self._zombie_since: dict[str, float] = {}
        self._lingering: set[str] = set()
        self._reaped: dict[str, Micros] = {}
        self._next_scan = 0.0

    def name_of(self, process: psutil.Process, _depth: int) -> str | None:
        if process.pid == self._app:
            return APP
        if process.pid in self._wrappers:
            name = re.sub(r"[^\w.+-]", "_", process.name())
            while name in self._taken or name.startswith("child-"):
                name = f"outer-{name}"
            self._taken.add(name)
            return name
        if len(self._children) >= MAX_PROCESSES:
            return None
        return self._children.setdefault(process.pid, f"child-{len(self._children) + 1}")

    def scan(self, tree: ProcessTree) -> None:
        """Look for new processes. On a host with thousands of them a scan is slow, so it is done less often there."""
        began = time.monotonic()
        tree.scan()
        self._next_scan = began + max(_SCAN_AT_MOST_EVERY, (time.monotonic() - began) / _SHARE_OF_THE_TIME)

    def look(self, tree: ProcessTree, now: Micros) -> None:
        if time.monotonic() >= self._next_scan:
            self.scan(tree)
        ended = {pid: name for pid, name in self._children.items() if pid not in tree.living}
        states = {name: proc.state(pid) for pid, name in ended.items() if name not in self._reaped}
        # Once the app is on its way out, the kernel clears its zombies away. That is not reaping.
        if not states or _is_exiting(self._app):
            return
        for name, state in states.items():
            if state != "Z":
                self._reaped[name] = now
            elif time.monotonic() - self._zombie_since.setdefault(name, time.monotonic()) > ALLOWANCE / SECOND:
                self._lingering.add(name)

    def deferred_events(self, entries: list[Entry], exited_at: Micros) -> Iterator[DeferredEvent]:
        """Yield the reaping of each child, and mark as killed those that went down with the container.

        A parent may reap and exit between two looks, so only a zombie that was seen to linger counts as unreaped.
        """
        events = [entry.event for entry in entries if isinstance(entry, Noted)]
        parents = {each.subject: each.detail for each in events if each.kind is Kind.PROCESS_STARTED}
        for exited in events:
            name = exited.subject
            if exited.kind is not Kind.PROCESS_EXITED or name not in self._children.values():
                continue
            # Before Linux 6.15 the exit status is lost with the zombie, so only the time shows a kill.
            if exited.value is None and name not in self._reaped and exited.at > exited_at - _WITH_THE_CONTAINER:
                exited.signal, exited.value = "SIGKILL", linux.exit_code("SIGKILL")
            if name in self._reaped or (name not in self._lingering and exited.signal != "SIGKILL"):
                yield DeferredEvent(self._reaped.get(name, exited.at), Kind.PROCESS_REAPED, name, parents[name] or APP)


def _line_from(main: int, pid: int) -> list[int]:
    """The PIDs from the container's main process down to `pid`. The list is empty if `pid` is not below it."""
    with suppress(psutil.NoSuchProcess, ValueError):
        upwards = [pid, *(parent.pid for parent in psutil.Process(pid).parents())]
        return upwards[upwards.index(main) :: -1]
    return []


def _is_exiting(pid: int) -> bool:
    try:
        return bool(int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[6]) & _EXITING)
    except OSError:
        return True
