"""Which requests the proxies still send to this pod. Each learns of the pod's removal after its own delay."""

from collections.abc import Callable
from functools import partial
from itertools import count

from sim.model.clock import DEADLINE, Steps
from sim.model.world import World
from sim.protocol.kubelet import PROBE_TIMEOUT
from sim.trace.events import POD, EventId, Kind
from sim.trace.requests import Request
from sim.units import NEVER, Micros


class Routing:
    def __init__(self, world: World) -> None:
        self._world = world
        self._arrivals = world.plan.arrivals()
        self._pooled = {name for name, each in world.scenario.traffic.items() if each.connection == "keep-alive"}
        # When each proxy stops opening connections to this pod. Index 0 is for direct clients, which never stop.
        self.cut_offs = [NEVER] * (1 + world.scenario.routing.proxies)
        self._first_cut_off = self.last_cut_off = NEVER

    def in_flight(self) -> list[Request]:
        requests = self._arrivals.in_flight()
        if self._pooled:
            for request in requests:
                request.reused = request.traffic in self._pooled
        return requests

    def arrivals(self, before: Micros) -> list[Request]:
        """The next requests that may come to this pod before `before`.

        All keep-alive requests are included, since an open connection needs no routing. `Pools` decides about them.
        """
        requests = self._arrivals.take(before, self.last_cut_off)
        if not requests or requests[-1].sent_at < self._first_cut_off:
            return requests
        cut_offs, pooled = self.cut_offs, self._pooled
        return [each for each in requests if each.sent_at < cut_offs[each.proxy] or each.traffic in pooled]

    def end_keep_alive(self, except_for: set[str]) -> None:
        self._arrivals.end_keep_alive(except_for)

    def remove_endpoint(self, why: str, cause: EventId) -> None:
        """Take the pod out of the endpoints, unless it is out already. Each proxy follows after its own delay."""
        if self.last_cut_off < NEVER:
            return
        world, now = self._world, self._world.clock.now()
        removed = world.record(Kind.ENDPOINT_REMOVED, POD, cause, detail=why)
        self.cut_offs[1:] = times = [now + delay for delay in world.plan.propagation]
        self._first_cut_off, self.last_cut_off = min(times), max(times)
        for proxy, time in enumerate(times, 1):
            world.clock.call_at(time, DEADLINE, partial(world.record, Kind.PROXY_CAUGHT_UP, f"proxy-{proxy}", removed))

    def probe_readiness(self, is_ready: Callable[[], bool], is_deaf: Callable[[], bool]) -> Steps:
        """Run the kubelet's readiness probe. It is what removes the pod from routing when no deletion does."""
        world, routing, failures = self._world, self._world.scenario.routing, 0
        for due in count(world.plan.first_probe(), routing.probe_period):
            yield world.clock.at(due, DEADLINE)
            if is_deaf():  # the probe connects, and waits in the backlog until it times out
                yield world.clock.after(PROBE_TIMEOUT, DEADLINE)
            if self.last_cut_off < NEVER:
                return
            if not is_ready():
                failures += 1
                failed = world.record(Kind.PROBE_FAILED, POD, value=failures)
                if failures == routing.probe_threshold:
                    self.remove_endpoint("readiness", failed)
