"""The keep-alive connections that proxies hold to this pod. Routing steers only new connections, never these.

Connections are alike, so a pool only counts them. Each is in one of three states:

- idle: the proxy's next request takes it.
- busy: it carries a request, and the pool knows when the answer is due.
- stale: the app has closed it, and the proxy has not noticed yet. A request that takes it is reset.

Nothing here has a timer. A pool is brought up to date when a request looks at it, and all pools are before the app
changes what it does with a connection after an answer. So time only ever moves forward for a pool, and every answer is
handled by the rule that held when it was sent.
"""

from collections import deque
from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import Literal

from sim.scenario.schema import Scenario
from sim.trace.events import EventId
from sim.trace.requests import Request
from sim.units import Micros

# After each of these ends the client has an answer, and the connection can be used again.
_ANSWERS = frozenset({"completed", "cancelled", "failed", "rejected"})


class Pool:
    """One proxy's connections for one class of requests."""

    def __init__(self, idle: int) -> None:
        self.idle = idle
        self.busy: list[Micros] = []  # a heap: when each gets its answer
        self.stale: deque[tuple[Micros, int]] = deque()  # when the proxy will notice, and how many are closed

    def take_stale(self) -> None:
        """Use up one stale connection. A proxy takes the connection that it got back last."""
        noticed_at, many = self.stale.pop()
        if many > 1:
            self.stale.append((noticed_at, many - 1))


class Pools:
    def __init__(self, scenario: Scenario, cut_offs: list[Micros]) -> None:
        routing = self._routing = scenario.routing
        self._cut_offs = cut_offs
        self._by_class = {
            name: {proxy: Pool(traffic.idle_connections) for proxy in range(1, routing.proxies + 1)}
            for name, traffic in scenario.traffic.items()
            if traffic.connection == "keep-alive"
        }
        self._all = [pool for pools in self._by_class.values() for pool in pools.values()]
        self._not_used_up = {name: list(pools.values()) for name, pools in self._by_class.items()}
        self._after_answer: Literal["keep", "announce", "close"] = "keep"
        self.closed_by: EventId | None = None

    def __bool__(self) -> bool:
        return bool(self._all)

    def any_open(self) -> bool:
        return any(pool.idle or pool.busy for pool in self._all)

    def classes_not_used_up(self, time: Micros) -> set[str]:
        """Return the classes for which some proxy has a connection to send on, or an answer may give one back.

        Ask only once no proxy opens new connections. From then on, a pool that is used up stays so.
        """
        for pools in self._not_used_up.values():
            while pools:
                self._advance(pool := pools[-1], time)
                if pool.idle or pool.stale or (pool.busy and self._after_answer != "announce"):
                    break
                pools.pop()
        return {name for name, pools in self._not_used_up.items() if pools}

    def send(
        self, requests: Iterable[Request], serve: Callable[[Request], None], reset: Callable[[Request], None]
    ) -> list[Request]:
        """Find each request a connection, and return those that go to this pod.

        `serve` gets each one that reaches the app, and must set its end: that tells when its connection comes free.
        `reset` gets each one that the proxy put on a stale connection.
        """
        by_class, cut_offs, per_request = self._by_class, self._cut_offs, self._routing.per_request
        sent = []
        for request in requests:
            if request.traffic not in by_class:
                sent.append(request)
                serve(request)
                continue
            pool, at = by_class[request.traffic][request.proxy], request.sent_at
            self._advance(pool, at)
            if at >= cut_offs[request.proxy] and (per_request or not (pool.idle or pool.stale)):
                continue  # It goes to another pod.
            sent.append(request)
            if pool.stale:
                pool.take_stale()
                request.reused = True
                reset(request)
                continue
            if pool.idle:
                pool.idle -= 1
                request.reused = True
            serve(request)
            if request.end in _ANSWERS:
                heappush(pool.busy, request.ended_at)
        return sent

    def _advance(self, pool: Pool, time: Micros) -> None:
        busy, stale = pool.busy, pool.stale
        while busy and busy[0] <= time:
            answered_at = heappop(busy)
            if self._after_answer == "keep":
                pool.idle += 1
            elif self._after_answer == "close":
                stale.append((answered_at + self._routing.notices_close, 1))
        while stale and stale[0][0] <= time:
            stale.popleft()

    def _advance_all(self, time: Micros) -> None:
        for pool in self._all:
            self._advance(pool, time)

    def announce_close(self, done: Micros) -> None:
        """Answers after `done` carry `Connection: close`, so their connections do not come back."""
        self._advance_all(done)
        self._after_answer = "announce"

    def close_idle(self, done: Micros, now: Micros, cause: EventId) -> None:
        """Close the idle connections.

        No answer can announce that, so a proxy's next request may race with the close.
        """
        self._advance_all(done)
        if self.closed_by is None:
            self.closed_by = cause
        if self._after_answer == "keep":
            self._after_answer = "close"
        for pool in self._all:
            if pool.idle:
                pool.stale.append((now + self._routing.notices_close, pool.idle))
                pool.idle = 0

    def set_busy(self, done: Micros, requests: list[Request]) -> None:
        """Work out the busy connections anew from `requests`, which are all those under way after `done`."""
        self._advance_all(done)
        for pool in self._all:
            pool.busy = []
        for request in requests:
            if request.traffic in self._by_class and request.end in _ANSWERS:
                self._by_class[request.traffic][request.proxy].busy.append(request.ended_at)
        for pool in self._all:
            heapify(pool.busy)
