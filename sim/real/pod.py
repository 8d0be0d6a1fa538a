"""One pod with gracelab's own service in it, from its start until nothing more happens."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import psutil

from sim.errors import Unsupported
from sim.plan import Plan
from sim.real.app import setup as says
from sim.real.client import LOOPBACK
from sim.real.clock import Clock, eventually
from sim.real.entrypoints import entry_of, program
from sim.real.journal import Author, Entry, Seen, from_lines
from sim.real.kubelet import Kubelet, Stop
from sim.real.namespace import SIGNAL_NAMES, Container
from sim.real.other_pod import OtherPod, planned_jobs
from sim.real.proxies import Target
from sim.real.queue import Queue
from sim.real.supervisor import Supervisor
from sim.scenario.schema import Scenario
from sim.trace.events import APP, SIDECAR, Kind
from sim.trace.trace import Trace
from sim.units import Micros

# In seconds on the wall
_START_WITHIN = 30
_LEAD, _LEAD_FOR_EACH_REQUEST = 0.03, 0.000_02  # for the app to hear of time 0 and set its timers
_PROGRESS_EVERY = 0.1


def play(scenario: Scenario, speed: float, on_progress: Callable[[Micros], object]) -> Trace:
    with ExitStack() as stack:
        clock = Clock(speed)
        stack.callback(clock.loop.close)
        pod = Pod(scenario, clock, stack)
        clock.run(pod.run(on_progress))
        return pod.trace()


class Pod:
    """All that it opens or starts is left to `stack` to end."""

    def __init__(self, scenario: Scenario, clock: Clock, stack: ExitStack) -> None:
        self._scenario, self._clock, self._own = scenario, clock, stack.enter_context
        self._entry = entry_of(scenario.pod, clock.speed)
        self._errors = self._own(tempfile.TemporaryFile())  # noqa: SIM115
        self._line, theirs = map(self._own, socket.socketpair(type=socket.SOCK_SEQPACKET))
        self._heard: defaultdict[bytes, bool] = defaultdict(bool)
        sidecar, link = self._start_sidecar() if scenario.sidecar.kind != "none" else (None, None)
        container = self._start_app(theirs, link)
        scratch = container.scratch or Path()
        target = Target(self._reserve_port(), partial(says.path_of, scenario), says.READY_PATH, self._reserve_port())
        self._outside = self._own(closing(Supervisor(scenario, clock, container, target, self._name_of)))
        self._outside.tree.self_reporting.add(APP)
        self._queue = self._own(closing(Queue(scratch / "queue.db", scenario.jobs, clock, Author.OTHER_POD)))
        self._queue.create(planned_jobs(self._outside.plan))
        self._sidecar = self._watch_sidecar(sidecar) if sidecar else None
        self._setup = self._send_setup(scratch, target, link.fileno() if link else None)
        for inherited in filter(None, (theirs, link)):
            inherited.close()

    def _start_app(self, line: socket.socket, link: socket.socket | None) -> Container:
        paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        container = Container(
            [*self._entry.command, sys.executable, "-P", "-m", "sim.real.app", str(line.fileno())],
            pid1=not self._scenario.pod.share_pid_namespace,
            pass_fds=[each.fileno() for each in (line, link) if each],
            scratch=True,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
        )
        return self._own(container)

    def _start_sidecar(self) -> tuple[Container, socket.socket]:
        """The app reaches its dependencies through this link, and loses them when it closes."""
        link, theirs = map(self._own, socket.socketpair())
        command = [*program("child"), SIDECAR, str(self._clock.on_the_wall(self._scenario.sidecar.exit_takes))]
        with theirs:
            return self._own(Container(command, pid1=False, stdout=theirs, stderr=self._errors)), link

    def _watch_sidecar(self, container: Container) -> Kubelet:
        sidecar, outside = self._scenario.sidecar, self._outside
        kubelet = Kubelet(container, SIDECAR, self._clock, outside.journal)
        after = outside.kubelet if sidecar.kind == "native" else None
        outside.on_deletion.append(partial(kubelet.stop, Stop(self._scenario.pod.grace, sidecar.pre_stop), after=after))
        return kubelet

    def _reserve_port(self) -> int:
        """Bound but not listening: once the app's listener has closed, no stranger can get the port."""
        holder = self._own(socket.socket())
        holder.bind((LOOPBACK, 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return int(holder.getsockname()[1])

    def _send_setup(self, scratch: Path, target: Target, sidecar: int | None) -> says.Setup:
        scenario = self._scenario
        in_flight = len(Plan(scenario).arrivals().in_flight())
        running = min(in_flight, scenario.service.concurrency or in_flight)
        files = scratch / "journal", scratch / "queue.db"
        setup = says.Setup(scenario, self._clock.speed, target.port, target.ready_port, running, sidecar, *files)
        setup.journal.touch()
        (scratch / "setup").write_bytes(pickle.dumps(setup))
        self._say(bytes(scratch / "setup"))
        return setup

    def _name_of(self, process: psutil.Process, depth: int) -> str | None:
        words, wrappers = process.cmdline(), self._entry.wrappers
        if words[:-2] == program("child"):
            return words[-2]
        if words[0] == sys.executable and words[1] == "-P":
            return None if APP in self._outside.tree.names.values() else APP  # a copy is what a `waitpid` waits for
        return wrappers[depth] if depth < len(wrappers) else "sh"

    def _say(self, message: bytes) -> None:
        with suppress(OSError):  # the app may be dead
            self._line.send(message, socket.MSG_NOSIGNAL)

    def _hear(self) -> None:
        message = b""
        with suppress(ConnectionError):
            message = self._line.recv(100)
        self._heard[message] = True
        if message == says.YOU_FIRST:
            # As a timer, so that it comes after every timer that is due.
            self._clock.call_later(0, self._let_app_go_on)
        elif not message:
            self._clock.loop.remove_reader(self._line)

    def _let_app_go_on(self) -> None:
        if not self._outside.kubelet.killed:
            self._say(says.GO_ON)

    async def run(self, on_progress: Callable[[Micros], object]) -> None:
        outside = self._outside
        self._clock.loop.add_reader(self._line, self._hear)
        await self._start()
        if self._scenario.jobs.consumers:
            other = OtherPod(self._queue, self._clock, self._scenario.jobs.ack_takes)
            outside.kubelet.on_exit.append(other.pod_exited)
            outside.tree.on_exit[APP] = other.pod_exited  # a wrapper such as npm can outlive the app
            other.poll()
        zero = outside.announce(_LEAD + _LEAD_FOR_EACH_REQUEST * self._setup.running_at_zero)
        self._say(says.ZERO + b" %r" % zero)
        self._report(on_progress)
        await outside.delete()
        self._raise_if_crashed()
        await eventually(lambda: self._queue.is_settled() and (not self._sidecar or self._sidecar.exited.is_set()))

    async def _start(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_WITHIN):
                await self._until(says.READY)
                await self._outside.prepare(self._catch_up if self._scenario.service.concurrency else None)
                self._check_tree()
                await self._until(says.ADMITTED)
                return
        raise Unsupported("error.real.not-started", output=self._last_words())

    async def _catch_up(self) -> None:
        self._heard[says.CATCH_UP] = False
        self._say(says.CATCH_UP)
        await self._until(says.CATCH_UP)

    async def _until(self, message: bytes) -> None:
        await eventually(lambda: self._heard[message] or self._outside.kubelet.exited.is_set())
        if not self._heard[message]:
            raise TimeoutError

    def _check_tree(self) -> None:
        """Whether a shell stays above the app is the shell's choice, and some builds choose otherwise."""
        if self._outside.kubelet.process != (*self._entry.wrappers, APP)[0]:
            raise Unsupported(
                "error.real.other-shell", shell=self._entry.command[0], entrypoint=self._scenario.pod.entrypoint
            )
        if self._entry.replaced:
            self._outside.journal.record(Kind.PROCESS_REPLACED, APP, detail=self._entry.replaced)

    def _report(self, on_progress: Callable[[Micros], object]) -> None:
        on_progress(self._clock.now())
        self._clock.loop.call_later(_PROGRESS_EVERY, self._report, on_progress)

    def _last_words(self) -> str:
        self._errors.seek(0)
        return " ".join(self._errors.read().decode(errors="replace").strip().splitlines()[-3:])

    def _raise_if_crashed(self) -> None:
        """A full disk, say. That is no outcome of the scenario."""
        self._errors.seek(0)
        if b"Traceback" in self._errors.read():
            raise Unsupported("error.real.broke-down", output=self._last_words())

    def trace(self) -> Trace:
        entries = [*from_lines(self._setup.journal.read_bytes()), *self._queue.history()]
        self._settle_unknown_exits([*self._outside.entries, *entries])
        return self._outside.trace("real", entries)

    def _settle_unknown_exits(self, entries: list[Entry]) -> None:
        """Before Linux 6.15 only a parent learns how a process ended. An init passes that on as its own exit code."""
        exits = [each for each in entries if isinstance(each, Seen) and each.event.kind is Kind.PROCESS_EXITED]
        known = {each.event.subject: each.event.value for each in exits if each.event.value is not None}
        for seen in exits:
            if seen.event.subject in known:
                continue
            if seen.event.subject == APP and self._entry.wrappers == ("init",) and (code := known.get("init")):
                seen.event.value, seen.event.signal = code, SIGNAL_NAMES.get(code - 128, "")
            else:
                self._outside.entries.remove(seen)  # it went with the container
