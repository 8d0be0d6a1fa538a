"""The container's processes, watched from outside: who is there, what each does about signals, and how each ends."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress

import psutil

from sim import linux
from sim.real import proc
from sim.real.clock import Clock
from sim.real.namespace import Container
from sim.trace.events import EventId, Kind, Recorder

# Names a process, given its depth below the container's main process. None leaves the process out of the trace.
Namer = Callable[[psutil.Process, int], str | None]


class ProcessTree:
    def __init__(
        self, container: Container, clock: Clock, recorder: Recorder, name_of: Namer, signals: Collection[linux.Signal]
    ) -> None:
        self._container, self._loop, self._record = container, clock.loop, recorder.record
        self._name_of, self._signals = name_of, sorted(signals)
        self.names: dict[int, str] = {}  # by PID on the host
        self.self_reporting: set[str] = set()  # processes that record their own masks and handlers
        # A pidfd for each living process, by PID. The main process has none, since the kubelet waits for that one.
        self.living: dict[int, int] = {}
        self.on_exit: dict[str, Callable[[EventId], object]] = {}  # by name, for those whose wait status is seen

    def scan(self) -> None:
        """Record the processes that are new since the last scan. It reads all of /proc, so it takes a while."""
        with suppress(psutil.NoSuchProcess):
            everyone = psutil.Process(self._container.launcher_pid).children(recursive=True)
            seen = [(status, each) for each in everyone if (status := proc.status(each.pid))]
            parents = {each.pid: status.parent for status, each in seen}
            for status, each in sorted(seen, key=lambda pair: pair[0].inner_pid):
                if each.pid not in self.names:
                    with suppress(psutil.NoSuchProcess, ProcessLookupError):
                        self._add(each, status, _depth(each.pid, parents))

    def _add(self, process: psutil.Process, status: proc.Status, depth: int) -> None:
        is_main = process.pid == self._container.pid
        name = "pause" if depth == 0 and status.inner_pid == 1 and not is_main else self._name_of(process, depth)
        if name is None:
            return
        if name != "pause" and not is_main:
            self.living[process.pid] = pidfd = proc.open_pidfd(process.pid)
            self._loop.add_reader(pidfd, self._ended, process.pid)
        self.names[process.pid] = name
        parent = self.names.get(status.parent, "")
        started = self._record(Kind.PROCESS_STARTED, name, detail=parent, value=status.inner_pid)
        self._record(Kind.THREAD_STARTED, name, started, "main")
        for signal in () if name in self.self_reporting else self._signals:
            if signal in status.blocked:
                self._record(Kind.SIGNAL_BLOCKED, name, started, "main", signal)
            if action := "handler" if signal in status.caught else "ignore" if signal in status.ignored else "":
                self._record(Kind.ACTION_SET, name, started, signal=signal, detail=action)

    def _ended(self, pid: int) -> None:
        """Record an exit. If the kernel no longer knows the exit status, the event has no value."""
        code, signal = proc.exit_of(pid, self.living[pid]) or (None, "")
        exited = self._record(Kind.PROCESS_EXITED, self.names[pid], signal=signal, value=code)
        self._forget(pid)
        if code is not None and (listener := self.on_exit.get(self.names[pid])):
            listener(exited)

    def _forget(self, pid: int) -> None:
        self._loop.remove_reader(self.living[pid])
        os.close(self.living.pop(pid))

    def close(self) -> None:
        for pid in list(self.living):
            self._forget(pid)


def _depth(pid: int, parents: dict[int, int]) -> int:
    depth = 0
    while (pid := parents[pid]) in parents:
        depth += 1
    return depth
