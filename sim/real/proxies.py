"""Stand-ins for the proxies and direct clients. They play the plan's requests on real connections."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from sim.plan import Plan
from sim.protocol.kubelet import PROBE_TIMEOUT
from sim.real.client import LOOPBACK, Client, Connection, FindHost, Reply
from sim.real.clock import Clock, eventually
from sim.trace.events import POD, EventId, Kind, Recorder
from sim.trace.requests import Request
from sim.units import NEVER, SECOND, Micros

_DRAWN_AHEAD = 0.02  # seconds on the wall


class Target(NamedTuple):
    """Where the server listens, on loopback, and how to ask it."""

    port: int
    path_of: Callable[[Request], str]
    ready_path: str  # is answered at once, so it also serves to open the keep-alive connections
    ready_port: int
    find_host: FindHost = lambda: LOOPBACK


class Proxies:
    def __init__(self, plan: Plan, target: Target, clock: Clock, recorder: Recorder) -> None:
        self._plan, self._target, self._clock, self._record = plan, target, clock, recorder.record
        self._routing, self._traffic = plan.scenario.routing, plan.scenario.traffic
        self._arrivals = plan.arrivals()
        self.client = Client(clock, target.port, target.find_host)
        self._prober = Client(clock, target.ready_port, target.find_host)
        self._idle: defaultdict[tuple[str, int], list[Connection]] = defaultdict(list)
        # When each proxy stops opening connections to this pod. Index 0 is for direct clients, which never stop.
        self._cut_offs = [NEVER] * (1 + self._routing.proxies)
        self._last_cut_off = self._arrivals_end = NEVER
        self._unanswered = 0
        self.requests: list[Request] = []
        self.statuses: dict[str, int | None] = {}  # by the request's name
        # `gracelab probe` sets these to follow each request and connection.
        self.on_asked: Callable[[Request, Connection], object] = lambda *_: None
        self.on_answered: Callable[[Request, Connection | None], object] = lambda *_: None
        self.on_idle_closed: Callable[[Micros], object] = lambda _: None

    @property
    def idle(self) -> list[Connection]:
        return [connection for pool in self._idle.values() for connection in pool]

    async def send_in_flight(self, has_read: Callable[[], Awaitable[object]] | None = None) -> None:
        """Fill the pools, and then send the requests that are running at time 0.

        Where their order decides who gets a worker, `has_read` waits until the server has read what it was sent.
        """
        in_flight = self._arrivals.in_flight()
        pools = [(each.traffic, each.proxy) for each in in_flight if self._is_pooled(each)]
        for name, traffic in self._traffic.items():
            if traffic.connection == "keep-alive":
                pools += [(name, n) for n in range(1, self._routing.proxies + 1)] * traffic.idle_connections
        for pool in pools:
            _, connection = await self.client.get(self._target.ready_path, keep_alive=True)
            if connection:
                self._put_back(pool, connection)
        for request in in_flight:
            self._send(request)
            if has_read and request.reused:  # the backlog keeps new connections in order, but nothing orders open ones
                await has_read()

    def remove_endpoint(self, why: str, cause: EventId, at: Micros) -> None:
        if self._last_cut_off < NEVER:
            return
        removed = self._record(Kind.ENDPOINT_REMOVED, POD, cause, detail=why)
        self._cut_offs[1:] = times = [at + delay for delay in self._plan.propagation]
        self._last_cut_off = max(times)
        for proxy, time in enumerate(times, 1):
            self._clock.call_at(time, partial(self._record, Kind.PROXY_CAUGHT_UP, f"proxy-{proxy}", removed))

    def pod_exited(self, cause: EventId) -> None:
        self.remove_endpoint("exit", cause, self._clock.now())
        self._arrivals_end = max(self._clock.now(), self._last_cut_off)

    async def play(self) -> None:
        """Send arrivals until the pod has exited and the last proxy has caught up, and wait for their ends."""
        step = round(_DRAWN_AHEAD * self._clock.speed * SECOND)
        drawn = 0
        while drawn <= self._arrivals_end:
            drawn += step
            for request in self._arrivals.take(drawn + step, self._last_cut_off):
                self._clock.call_at(request.sent_at, partial(self._arrive, request))
            await self._clock.until(drawn)
        await eventually(lambda: not self._unanswered)

    async def probe_readiness(self) -> None:
        """Run the kubelet's readiness probe. It is what removes the pod from routing when no deletion does."""
        failures, due = 0, self._plan.first_probe()
        await self._clock.until(due)
        while self._last_cut_off >= NEVER:
            if await self._is_ready():
                failures = 0
            elif self._last_cut_off >= NEVER:
                failures += 1
                failed = self._record(Kind.PROBE_FAILED, POD, value=failures)
                if failures == self._routing.probe_threshold:
                    self.remove_endpoint("readiness", failed, self._clock.now())
            await self._clock.until(due := due + self._routing.probe_period)

    async def _is_ready(self) -> bool:
        try:
            async with asyncio.timeout(self._clock.on_the_wall(PROBE_TIMEOUT)):
                answer, _ = await self._prober.get(self._target.ready_path)
        except TimeoutError:
            return False
        return answer.end == "completed"

    def _is_pooled(self, request: Request) -> bool:
        return self._traffic[request.traffic].connection == "keep-alive"

    def _arrive(self, request: Request) -> None:
        """Routing steers new connections only. A request that it steers away is no part of this pod's trace."""
        routed = request.sent_at < self._cut_offs[request.proxy]
        pinned = bool(self._idle.get((request.traffic, request.proxy))) and not self._routing.per_request
        if (routed or pinned) and request.sent_at < self._arrivals_end:
            request.sent_at = max(1, self._clock.now())
            self._send(request)

    def _send(self, request: Request) -> None:
        self.requests.append(request)
        self._unanswered += 1
        if idle := self._idle.get((request.traffic, request.proxy)):
            request.reused = True
            self._ask(request, idle.pop())
        else:
            self.client.connect(partial(self._ask, request), partial(self._answered, request, None))

    def _ask(self, request: Request, connection: Connection) -> None:
        path = self._target.path_of(request)
        connection.send(path, self._is_pooled(request), partial(self._answered, request, connection))
        self.on_asked(request, connection)

    def _answered(self, request: Request, connection: Connection | None, answer: Reply) -> None:
        self._unanswered -= 1
        request.end, request.ended_at = answer.end, max(answer.at, request.sent_at)
        self.statuses[request.name] = answer.status
        if connection and connection in self.client.connections:
            self._put_back((request.traffic, request.proxy), connection)
        self.on_answered(request, connection)

    def _put_back(self, pool: tuple[str, int], connection: Connection) -> None:
        """Return a connection to its pool. If the server closes it, the proxy notices only after `notices_close`."""
        idle = self._idle[pool]
        idle.append(connection)

        def notice() -> None:
            if connection in idle:
                idle.remove(connection)
                connection.close()

        def closed(at: Micros) -> None:
            self.on_idle_closed(at)
            self._clock.call_at(at + self._routing.notices_close, notice)

        connection.on_closed_while_idle = closed

    def close(self) -> None:
        self.client.close()
        self._prober.close()
