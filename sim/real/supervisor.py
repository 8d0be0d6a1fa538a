"""Everything that stands outside the container: the kubelet, the proxies and the watch on the process tree.

The supervisor meets the server only as a cluster would: through signals, connections and /proc. So it can drive
gracelab's own app (see `pod`) and a user's server (see `sim.probe`) alike. All its parts run on one event loop in
gracelab's own process, with one clock and one journal.

Its owner waits until the server is ready, and then calls these in order:

1. `prepare` records the processes and sends the requests in flight. The clock still stands at 0.
2. `announce` fixes time 0, and so starts the clock.
3. `delete` plays the deletion, and returns when the processes are gone and every request has ended.
4. `trace` merges what was observed.

The owner must always call `close`. The container is the owner's too, and the supervisor does not close it.
"""

import asyncio
import gc
import os
import time
from collections.abc import Awaitable, Callable, Sequence

from sim.plan import Plan
from sim.real.clock import Clock, eventually
from sim.real.journal import Author, Entry, Journal
from sim.real.kubelet import Kubelet, Stopping
from sim.real.namespace import Container
from sim.real.proxies import Proxies, Target
from sim.real.tracing import assemble, delays
from sim.real.tree import Namer, ProcessTree
from sim.scenario.schema import Scenario
from sim.trace.events import POD, EventId, Kind
from sim.trace.trace import Measurement, Source, Trace


class Supervisor:
    def __init__(self, scenario: Scenario, clock: Clock, container: Container, target: Target, name_of: Namer) -> None:
        self.scenario, self.plan, self._clock, self._container = scenario, Plan(scenario), clock, container
        self.entries: list[Entry] = []
        self.journal = Journal(clock, Author.SUPERVISOR, self.entries.append)
        signals = {scenario.service.graceful_signal, *scenario.sent}
        self.tree = ProcessTree(container, clock, self.journal, name_of, signals)
        self.kubelet = Kubelet(container, POD, clock, self.journal)
        self.proxies = Proxies(self.plan, target, clock, self.journal)
        self.kubelet.on_exit.append(self.proxies.pod_exited)
        self.on_deletion: list[Callable[[EventId], object]] = []
        self._collecting = gc.isenabled()

    async def prepare(self, has_read: Callable[[], Awaitable[object]] | None = None) -> None:
        """Record the server's processes, and send the requests in flight. See `send_in_flight` for `has_read`."""
        gc.disable()  # a full collection can pause this process for longer than a run may be late
        self.tree.scan()
        self.kubelet.process = self.tree.names.get(self._container.pid, "")
        await self.proxies.send_in_flight(has_read)

    def announce(self, lead: float = 0) -> float:
        """Fix time 0, `lead` seconds from now."""
        self._clock.start(zero := time.monotonic() + lead)
        return zero

    async def delete(self) -> None:
        """Delete the pod at time 0. Returns when its processes are gone and every request has ended."""
        self._clock.call_at(0, self._deleted)
        probing = self.scenario.routing.removed_by == "readiness"
        prober = asyncio.create_task(self.proxies.probe_readiness()) if probing else None
        await self.proxies.play()
        await eventually(lambda: not self.tree.living)
        if prober:
            prober.cancel()

    def _deleted(self) -> None:
        """Routing and the kubelet hear of the deletion at the same time. Neither waits for the other."""
        scenario, pod = self.scenario, self.scenario.pod
        deleted = self.journal.record(Kind.POD_DELETED, POD, detail=scenario.routing.removed_by)
        if scenario.routing.removed_by == "deletion":
            self.proxies.remove_endpoint("deletion", deleted, 0)
        self.kubelet.stop(Stopping(pod.grace, self.plan.pre_stop, pod.pre_stop_fails_after, pod.stop_signal), deleted)
        for extra in scenario.signals:
            self.kubelet.send_extra(extra.at, extra.signal)
        for listener in self.on_deletion:
            listener(deleted)

    def trace(self, source: Source, from_inside: Sequence[Entry] = ()) -> Trace:
        """Make the run's trace. `from_inside` is what the app and the job queue noted, if anything."""
        entries = [*self.entries, *from_inside]
        trace = assemble(source, self.scenario, entries, self.proxies.requests)
        system = os.uname()
        release = ".".join(system.release.partition("-")[0].split(".")[:2])
        lateness = max([self._clock.lateness, *delays(trace, entries)])
        trace.measurement = Measurement(self._clock.speed, lateness, f"{system.sysname} {release} {system.machine}")
        return trace

    def close(self) -> None:
        self.proxies.close()
        self.tree.close()
        if self._collecting:
            gc.enable()
