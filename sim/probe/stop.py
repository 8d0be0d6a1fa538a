"""One stop of one fresh process, with the real mode's kubelet and proxies, watched from outside.

`load` puts the first requests in flight before time 0. `delete` then lets the kubelet stop the server, while three
watchers look at the listener, the connections and the processes every few milliseconds. Only when the container has
exited does `trace` ask them for their events.

A run that went wrong before the first signal, or on a machine that stalled, raises an error and leaves no trace. It
would say nothing about the shutdown.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from functools import cached_property

from sim.errors import Unsupported
from sim.message import Message
from sim.probe.admission import Admission
from sim.probe.clients import Clients, name_the_end
from sim.probe.deferred_events import DeferredEvent, as_entries
from sim.probe.process import Process
from sim.probe.server import Server, filled
from sim.probe.server_processes import ServerProcesses
from sim.protocol.kubelet import kill_time, run_hook
from sim.real.clock import Clock, eventually
from sim.real.journal import Noted
from sim.real.proxies import Target
from sim.real.supervisor import Supervisor
from sim.scenario.limits import expected_in_flight
from sim.scenario.schema import Scenario
from sim.trace.events import Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import MILLISECOND, SECOND, Micros, show_time

_BETWEEN_LOOKS = 0.005  # seconds, as are the next three
_SETTLE, _HEAD_START, _FOR_EACH_REQUEST = 0.02, 0.12, 0.002
_LAST_BREATH = 25 * MILLISECOND  # a dying process closes its sockets before its exit shows
_TOO_LATE = SECOND // 2
_SIGNALS = (Kind.STOP_SIGNAL_SENT, Kind.EXTRA_SIGNAL_SENT)

OnGraceSpent = Callable[[float], object]  # It gets the share of the time until SIGKILL that has passed.


def stop_once(server: Server, scenario: Scenario, on_progress: OnGraceSpent, *, silent: bool = False) -> Trace:
    with Process(server, pid1=not scenario.pod.share_pid_namespace) as process:
        clock = Clock()

        async def main() -> Trace:
            await process.until_ready(clock)
            with closing(_Stop(process, scenario, clock)) as stop:
                await stop.load(silent)
                await stop.delete(on_progress)
                return stop.trace()

        return clock.run(main())


class _Stop:
    def __init__(self, process: Process, scenario: Scenario, clock: Clock) -> None:
        self._process, self._scenario, self._clock = process, scenario, clock
        port, container = process.port, process.container
        target = Target(port.sockets.port, self._path_of, process.ready_path, port.sockets.port, port.find_host)
        self._processes = ServerProcesses(container.pid, port.holders)
        self._pod = pod = Supervisor(scenario, clock, container, target, self._processes.name_of)
        self._clients, self._poller = Clients(port, pod.proxies, clock), process.client(clock)
        self._admission = Admission(port, self._poller, process.ready_path)
        self._signal_due = run_hook(scenario.pod.grace, pod.plan.pre_stop, scenario.pod.pre_stop_fails_after).ends_at
        self._kill_due = kill_time(scenario.pod.grace, self._signal_due, self._signal_due)

    @cached_property
    def _zero(self) -> float:
        """Time 0 on the wall clock. It is fixed on first use, far enough ahead for the server to read every request."""
        many = sum(map(expected_in_flight, self._scenario.traffic.values()))
        return time.monotonic() + (_HEAD_START + many * _FOR_EACH_REQUEST if many else _SETTLE)

    def _path_of(self, request: Request) -> str:
        """The path to ask for. A request sent before time 0 asks for more work, so that all of its own is left at 0."""
        head_start = round(max(0, self._zero - time.monotonic()) * SECOND)
        return filled(self._process.server.path, request.work + head_start)

    async def load(self, silent: bool) -> None:
        try:
            async with asyncio.timeout(self._process.server.wait / SECOND):
                await self._pod.prepare()
        except TimeoutError:
            problem = Message("evidence.trial.blocked-by-idle")
            raise self._process.failure(problem) from None
        if silent:
            self._clients.open_silent()
        while time.monotonic() < self._zero:
            self._look()
            await asyncio.sleep(_BETWEEN_LOOKS)
        self._processes.scan(self._pod.tree)
        self._look()
        self._process.require_running()

    async def delete(self, on_progress: OnGraceSpent) -> None:
        self._pod.announce()
        helpers = asyncio.gather(self._watch(on_progress), self._poll_readiness())
        await asyncio.gather(self._pod.delete(), helpers)

    async def _watch(self, on_progress: OnGraceSpent) -> None:
        while not self._pod.kubelet.exited.is_set():
            await asyncio.sleep(_BETWEEN_LOOKS)
            self._look()
            on_progress(min(1, self._clock.now() / self._kill_due))

    async def _poll_readiness(self) -> None:
        exited = self._pod.kubelet.exited
        await eventually(lambda: exited.is_set() or self._clock.now() >= self._signal_due)
        await self._admission.poll_readiness(until=exited)

    def _look(self) -> None:
        signalled = self._clock.zero is not None and self._clock.now() >= self._signal_due
        self._clients.look(signalled=signalled, killed=self._pod.kubelet.killed)
        self._processes.look(self._pod.tree, self._clock.now())
        self._admission.look()

    def _time_of(self, *kinds: Kind) -> Micros | None:
        events = (entry.event for entry in self._pod.entries if isinstance(entry, Noted))
        return next((event.at for event in events if event.kind in kinds), None)

    def trace(self) -> Trace:
        requests, exited_at = self._pod.proxies.requests, self._pod.kubelet.exited_at
        signalled_at, killed_at = self._require_sound(self._time_of(*_SIGNALS)), self._time_of(Kind.SIGKILL_SENT)
        for request in requests:
            request.work = request.work if self._process.server.sets_duration else 0
            name_the_end(request, signalled_at)
        alive_until = killed_at or exited_at - _LAST_BREATH
        deferred = [
            *([] if self._process.knows_readiness else [DeferredEvent(0, Kind.READINESS_UNKNOWN)]),
            *self._admission.deferred_events(requests, alive_until),
            *self._clients.deferred_events(signalled_at, alive_until, killed_at),
            *self._processes.deferred_events(self._pod.entries, exited_at),
        ]
        return self._pod.trace("probe", as_entries(deferred, self._clock))

    def _require_sound(self, signalled_at: Micros | None) -> Micros:
        """Return the time of the first signal. Raise an error if something failed before it, or the machine stalled."""
        if signalled_at is None:
            raise self._process.exited_early()
        for each in self._pod.proxies.requests:
            met_idle_timeout = each.reused and each.accepted_at is None
            if each.end != "completed" and each.ended_at < signalled_at and not met_idle_timeout:
                raise self._process.failed_unprovoked(each.end, self._pod.proxies.statuses[each.name])
        if self._clock.lateness > _TOO_LATE:
            raise Unsupported("error.probe.stalled", late=show_time(self._clock.lateness))
        return signalled_at

    def close(self) -> None:
        self._poller.close()
        self._pod.close()
