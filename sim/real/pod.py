"""One real pod with gracelab's own app in it, from its start until nothing more happens.

The kernel decides what becomes of each signal and each connection. This module only sets the scene, and collects what
was observed. These are the processes:

    gracelab                      the supervisor (kubelet and proxies), and the other pod that takes over jobs
    ├── launcher                  makes the PID namespace, and clears it away
    │   └── sh, init or npm       only if the entry point has them
    │       └── app               `sim.real.app`
    │           └── children
    └── launcher
        └── sidecar               only if the scenario has one

The kubelet sends signals to the top process of each container, and to no other. The proxies send HTTP to the app on
loopback. The app and the other pod share a job queue in SQLite. The app holds a socket to the sidecar, whose closing
means that its dependencies are gone. The app also writes a journal file, which is read after the run. Last, gracelab
and the app share a control socket for the few messages in `app/messages.py`. These arrange the start and the ties. None
tells the app to stop: it learns that from a signal, or not at all.

Time 0 is the pod's deletion, and starting up must not count towards it. So both clocks stand at 0 and hold their timers
while the app starts. When the app says READY, the proxies send the requests in flight. When it says ADMITTED, every one
of those that can have a worker has one. Then the supervisor picks a moment shortly ahead on the system's monotonic
clock, and sends it as ZERO. Both clocks count from that moment.

Ties are staged. Where the model has a stated order for one instant, real processes would race, so the one that should
come second waits. When one of the app's limits runs out, the app says YOU_FIRST, and acts only on GO_ON. It gets that
answer after the kubelet has sent all signals that are due, and never after a SIGKILL. `kubelet.py` stages signals of
the same instant, and the app stages its children's exits and a shell's trap. Only the order is staged, never the
outcome.

Nothing is left behind. All that `Pod` opens or starts goes on one ExitStack, which covers errors and Ctrl-C. If
gracelab is killed, the kernel closes its socket to each launcher. The launcher then kills its container, and removes
the run's temporary folder.
"""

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
from sim.real.app import messages
from sim.real.client import LOOPBACK
from sim.real.clock import Clock, eventually
from sim.real.entrypoints import command_line_of, program
from sim.real.journal import Author, Entry, Noted, from_lines
from sim.real.kubelet import Kubelet, Stopping
from sim.real.namespace import SIGNAL_NAMES, Container
from sim.real.other_pod import OtherPod, planned_jobs
from sim.real.proxies import Target
from sim.real.queue import Queue
from sim.real.supervisor import Supervisor
from sim.scenario.schema import Scenario
from sim.trace.events import APP, SIDECAR, Kind
from sim.trace.trace import Trace
from sim.units import Micros

# These are in seconds on the wall.
_START_WITHIN = 30
_LEAD, _LEAD_FOR_EACH_REQUEST = 0.03, 0.000_02  # how far ahead time 0 is, so that the app can set its timers
_PROGRESS_EVERY = 0.1


def play(scenario: Scenario, speed: float, on_progress: Callable[[Micros], object]) -> Trace:
    """Run the scenario on real processes, and return the trace of what was observed."""
    with ExitStack() as stack:
        clock = Clock(speed)
        stack.callback(clock.loop.close)
        pod = Pod(scenario, clock, stack)
        clock.run(pod.run(on_progress))
        return pod.trace()


class Pod:
    """Starts the containers and the supervisor. Whatever it opens or starts is put on `stack`, which ends it."""

    def __init__(self, scenario: Scenario, clock: Clock, stack: ExitStack) -> None:
        self._scenario, self._clock, self._own = scenario, clock, stack.enter_context
        self._entry = command_line_of(scenario.pod, clock.speed)
        self._errors = self._own(tempfile.TemporaryFile())  # noqa: SIM115
        self._control, theirs = map(self._own, socket.socketpair(type=socket.SOCK_SEQPACKET))
        self._heard: defaultdict[bytes, bool] = defaultdict(bool)
        sidecar, link = self._start_sidecar() if scenario.sidecar.kind != "none" else (None, None)
        container = self._start_app(theirs, link)
        scratch = container.scratch or Path()
        port, ready_port = self._reserve_port(), self._reserve_port()
        target = Target(port, partial(messages.path_of, scenario), messages.READY_PATH, ready_port)
        self._supervisor = self._own(closing(Supervisor(scenario, clock, container, target, self._name_of)))
        self._supervisor.tree.self_reporting.add(APP)
        self._queue = self._own(closing(Queue(scratch / "queue.db", scenario.jobs, clock, Author.OTHER_POD)))
        self._queue.create(planned_jobs(self._supervisor.plan))
        self._sidecar = self._watch_sidecar(sidecar) if sidecar else None
        self._setup = self._send_setup(scratch, target, link.fileno() if link else None)
        for inherited in filter(None, (theirs, link)):
            inherited.close()

    def _start_app(self, control: socket.socket, link: socket.socket | None) -> Container:
        paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        container = Container(
            [*self._entry.command, sys.executable, "-P", "-m", "sim.real.app", str(control.fileno())],
            pid1=not self._scenario.pod.share_pid_namespace,
            pass_fds=[each.fileno() for each in (control, link) if each],
            scratch=True,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
        )
        return self._own(container)

    def _start_sidecar(self) -> tuple[Container, socket.socket]:
        """Start the sidecar. Also returns the app's end of a socket that closes when the sidecar exits."""
        link, theirs = map(self._own, socket.socketpair())
        command = [*program("child"), SIDECAR, str(self._clock.on_the_wall(self._scenario.sidecar.exit_takes))]
        with theirs:
            return self._own(Container(command, pid1=False, stdout=theirs, stderr=self._errors)), link

    def _watch_sidecar(self, container: Container) -> Kubelet:
        sidecar, supervisor = self._scenario.sidecar, self._supervisor
        kubelet = Kubelet(container, SIDECAR, self._clock, supervisor.journal)
        after = supervisor.kubelet if sidecar.kind == "native" else None
        stop = Stopping(self._scenario.pod.grace, sidecar.pre_stop)
        supervisor.on_deletion.append(partial(kubelet.stop, stop, after=after))
        return kubelet

    def _reserve_port(self) -> int:
        """Bind a free port without listening on it, so that no other program can get it once the app has closed it."""
        holder = self._own(socket.socket())
        holder.bind((LOOPBACK, 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return int(holder.getsockname()[1])

    def _send_setup(self, scratch: Path, target: Target, sidecar: int | None) -> messages.AppSetup:
        scenario = self._scenario
        in_flight = len(Plan(scenario).arrivals().in_flight())
        running = min(in_flight, scenario.service.concurrency or in_flight)
        files = scratch / "journal", scratch / "queue.db"
        setup = messages.AppSetup(scenario, self._clock.speed, target.port, target.ready_port, running, sidecar, *files)
        setup.journal.touch()
        (scratch / "setup").write_bytes(pickle.dumps(setup))
        self._say(bytes(scratch / "setup"))
        return setup

    def _name_of(self, process: psutil.Process, depth: int) -> str | None:
        """The name of a process in the trace, or None to leave it out."""
        words, wrappers = process.cmdline(), self._entry.wrappers
        if words[:-2] == program("child"):
            return words[-2]
        if words[0] == sys.executable and words[1] == "-P":
            # An app that waits in `waitpid` clones itself to have a child to wait for. That clone is left out.
            return None if APP in self._supervisor.tree.names.values() else APP
        return wrappers[depth] if depth < len(wrappers) else "sh"

    def _say(self, message: bytes) -> None:
        with suppress(OSError):  # the app may be dead
            self._control.send(message, socket.MSG_NOSIGNAL)

    def _hear(self) -> None:
        message = b""
        with suppress(ConnectionError):
            message = self._control.recv(100)
        self._heard[message] = True
        if message == messages.YOU_FIRST:
            # The answer is itself a timer, so that it comes after every timer of the kubelet that is already due.
            self._clock.call_later(0, self._let_app_go_on)
        elif not message:
            self._clock.loop.remove_reader(self._control)

    def _let_app_go_on(self) -> None:
        if not self._supervisor.kubelet.killed:
            self._say(messages.GO_ON)

    async def run(self, on_progress: Callable[[Micros], object]) -> None:
        supervisor = self._supervisor
        self._clock.loop.add_reader(self._control, self._hear)
        await self._start()
        if self._scenario.jobs.consumers:
            other = OtherPod(self._queue, self._clock, self._scenario.jobs.ack_takes)
            supervisor.kubelet.on_exit.append(other.pod_exited)
            supervisor.tree.on_exit[APP] = other.pod_exited  # a wrapper such as npm can outlive the app
            other.poll()
        zero = supervisor.announce(_LEAD + _LEAD_FOR_EACH_REQUEST * self._setup.running_at_zero)
        self._say(messages.ZERO + b" %r" % zero)
        self._report(on_progress)
        await supervisor.delete()
        self._raise_if_crashed()
        await eventually(lambda: self._queue.is_settled() and (not self._sidecar or self._sidecar.exited.is_set()))

    async def _start(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_WITHIN):
                await self._until(messages.READY)
                await self._supervisor.prepare(self._catch_up if self._scenario.service.concurrency else None)
                self._check_tree()
                await self._until(messages.ADMITTED)
                return
        raise Unsupported("error.real.not-started", output=self._error_output())

    async def _catch_up(self) -> None:
        self._heard[messages.CATCH_UP] = False
        self._say(messages.CATCH_UP)
        await self._until(messages.CATCH_UP)

    async def _until(self, message: bytes) -> None:
        await eventually(lambda: self._heard[message] or self._supervisor.kubelet.exited.is_set())
        if not self._heard[message]:
            raise TimeoutError

    def _check_tree(self) -> None:
        """Refuse a process tree that is not the scenario's. Builds of a shell differ in whether they exec a command."""
        if self._supervisor.kubelet.process != (*self._entry.wrappers, APP)[0]:
            raise Unsupported(
                "error.real.other-shell", shell=self._entry.command[0], entrypoint=self._scenario.pod.entrypoint
            )
        if self._entry.replaced:
            self._supervisor.journal.record(Kind.PROCESS_REPLACED, APP, detail=self._entry.replaced)

    def _report(self, on_progress: Callable[[Micros], object]) -> None:
        on_progress(self._clock.now())
        self._clock.loop.call_later(_PROGRESS_EVERY, self._report, on_progress)

    def _error_output(self) -> str:
        self._errors.seek(0)
        return " ".join(self._errors.read().decode(errors="replace").strip().splitlines()[-3:])

    def _raise_if_crashed(self) -> None:
        """A crash of the app, from a full disk for example, is an error of the run and no outcome of the scenario."""
        self._errors.seek(0)
        if b"Traceback" in self._errors.read():
            raise Unsupported("error.real.broke-down", output=self._error_output())

    def trace(self) -> Trace:
        entries = [*from_lines(self._setup.journal.read_bytes()), *self._queue.history()]
        self._settle_unknown_exits([*self._supervisor.entries, *entries])
        return self._supervisor.trace("real", entries)

    def _settle_unknown_exits(self, entries: list[Entry]) -> None:
        """Fill in or remove the exits whose status was not seen.

        Before Linux 6.15, only its parent learns how a reaped process ended. An init passes the app's status on as its
        own exit code, so that one can be recovered.
        """
        exits = [each for each in entries if isinstance(each, Noted) and each.event.kind is Kind.PROCESS_EXITED]
        known = {each.event.subject: each.event.value for each in exits if each.event.value is not None}
        for seen in exits:
            if seen.event.subject in known:
                continue
            if seen.event.subject == APP and self._entry.wrappers == ("init",) and (code := known.get("init")):
                seen.event.value, seen.event.signal = code, SIGNAL_NAMES.get(code - 128, "")
            else:
                self._supervisor.entries.remove(seen)  # the process ended with its container, and nobody saw how
