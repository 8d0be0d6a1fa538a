"""The app's child processes, and its code for signalling and reaping them."""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sim import linux
from sim.real import proc
from sim.real.app.signalfd import RECORD, open_signalfd
from sim.real.app.world import World
from sim.real.entrypoints import program
from sim.real.namespace import Exit
from sim.trace.events import APP, EventId, Kind
from sim.units import Micros


@dataclass
class Child:
    name: str
    pid: int
    exit_takes: Micros
    ready: bool = False
    hangs: bool = False
    told_by: EventId | None = None

    def has_exited(self, *, wait: bool = False) -> bool:
        """Whether the child has exited. This does not reap it."""
        return bool(os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT | (0 if wait else os.WNOHANG)))


class Children:
    def __init__(self, world: World, on_reaped: Callable[[], None]) -> None:
        self._world, self._reap, self._on_reaped = world, world.scenario.children.reap, on_reaped
        self._all = [self._start(f"child-{n}", takes) for n, takes in enumerate(world.plan.child_exits, 1)]
        self._unreaped = {child.pid: child for child in self._all}
        # If the container has no /proc of its own, the children's PIDs name other processes in the host's /proc.
        self._own_proc = Path("/proc/self").readlink().name == str(os.getpid())
        if self._all and self._reap != "never":
            world.loop.add_reader(sigchld := open_signalfd("SIGCHLD"), self._on_sigchld, sigchld)
        for fault in world.scenario.faults:
            if fault.kind == "child-hangs" and self._all:
                world.clock.call_at(fault.at, partial(self._hang, self._all[fault.child - 1]))

    def _start(self, name: str, exit_takes: Micros) -> Child:
        scenario = self._world.scenario
        # Only the graceful signal is passed on. The app blocks the others for its own plumbing, not for the scenario.
        passed_on = {linux.NUMBERS[scenario.service.graceful_signal]} if scenario.children.inherit_mask else set()
        mask = passed_on & signal.pthread_sigmask(signal.SIG_BLOCK, [])
        command = [*program("child"), name, str(self._world.clock.on_the_wall(exit_takes))]
        news, output = os.pipe()
        pid = os.posix_spawn(
            command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, output, 1)], setsigmask=mask
        )
        os.close(output)
        self._world.loop.add_reader(news, self._hear, child := Child(name, pid, exit_takes), news)
        return child

    def _hear(self, child: Child, news: int) -> None:
        """Read one byte of a child's output: `r` when it is ready, and `t` when it has got SIGTERM."""
        heard, child.ready = os.read(news, 1), True
        if heard == b"t":
            self._world.record(Kind.HANDLER_RAN, child.name, child.told_by, "main", "SIGTERM")
        elif not heard:
            self._world.loop.remove_reader(news)

    def are_ready(self) -> bool:
        return all(child.ready for child in self._all)

    def _hang(self, child: Child) -> None:
        if child.pid in self._unreaped and not child.has_exited():
            child.hangs = True
            os.kill(child.pid, signal.SIGALRM)
            self._world.record(Kind.FAULT, child.name, detail="child-hangs")

    def signal(self, name: linux.Signal, cause: EventId) -> None:
        for child in self._unreaped.values():
            if not child.has_exited():
                task = child.pid if self._own_proc else None
                child.told_by = proc.note_signal(self._world.journal, task, child.name, name, APP, cause)
                os.kill(child.pid, linux.NUMBERS[name])

    def all_reaped(self) -> bool:
        return not self._unreaped

    def _on_sigchld(self, sigchld: int) -> None:
        record = self._world.record
        if self._reap == "once" and self._let_ties_exit():
            record(Kind.SIGNAL_MERGED, APP, signal="SIGCHLD")
        os.read(sigchld, RECORD)
        taken = record(Kind.SIGNAL_TAKEN, APP, signal="SIGCHLD", detail="process")
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                child = self._unreaped.pop(ended[0])
                code, killer = Exit.of(os.waitstatus_to_exitcode(ended[1]))
                record(Kind.PROCESS_EXITED, child.name, child.told_by, signal=killer, value=code)
                record(Kind.PROCESS_REAPED, child.name, taken, detail=APP)
                if self._reap == "once":
                    break
        self._on_reaped()

    def _let_ties_exit(self) -> bool:
        """Wait for the children that are due to exit in the same instant as one that has. Returns whether any tied.

        Their SIGCHLDs then merge, as they do in the model. Left to the scheduler, that would be a race.
        """
        leaving = [child for child in self._unreaped.values() if not child.hangs]
        instants = {child.exit_takes for child in leaving if child.has_exited()}
        return sum(child.has_exited(wait=True) for child in leaving if child.exit_takes in instants) > len(instants)
