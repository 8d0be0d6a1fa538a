"""The keep-alive connections that proxies hold to this pod. Routing steers only new connections, never these."""

from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush
from typing import Literal

from sim.scenario.schema import Scenario
from sim.trace.events import EventId
from sim.trace.requests import Request
from sim.units import Micros


class Pool:
    """One proxy's connections for one class of requests."""

    def __init__(self, idle: int) -> None:
        self.idle = idle
        self.busy: list[Micros] = []  # a heap: when each gets its answer
        self.stale: deque[Micros] = deque()  # closed by the app: when the proxy will notice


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
        self.after_answer: Literal["keep", "announce", "close"] = "keep"
        self.closed_by: EventId | None = None

    def __bool__(self) -> bool:
        return bool(self._all)

    def any_open(self) -> bool:
        return any(pool.idle or pool.busy for pool in self._all)

    def used_up(self, time: Micros) -> bool:
        """No proxy has a connection to send on, and no answer will give one back."""
        self.advance(time)
        returning = self.after_answer != "announce"
        return not any(pool.idle or pool.stale or (returning and pool.busy) for pool in self._all)

    def connect(self, requests: Iterable[Request], sent: list[Request], met_close: list[Request]) -> Iterator[Request]:
        """Find each request a connection, and yield those that reach the app. The caller must serve each in turn.

        All that go to this pod are added to `sent`, and to `met_close` those that the proxy put on a closed connection.
        """
        by_class, cut_offs, per_request = self._by_class, self._cut_offs, self._routing.per_request
        for request in requests:
            at = request.sent_at
            if request.traffic not in by_class:
                sent.append(request)
                yield request
                continue
            pool, routed = by_class[request.traffic][request.proxy], at < cut_offs[request.proxy]
            busy = pool.busy
            if self.after_answer == "keep":
                while busy and busy[0] <= at:
                    heappop(busy)
                    pool.idle += 1
            else:
                self._advance(pool, at)
            if not routed and (per_request or not (pool.idle or pool.stale)):
                continue  # it goes to another pod
            sent.append(request)
            if pool.stale:
                pool.stale.pop()
                request.reused = True
                met_close.append(request)
                continue
            if pool.idle:
                pool.idle -= 1
                request.reused = True
            yield request
            if request.end in _ANSWERS:
                heappush(busy, request.ended_at)

    def advance(self, time: Micros) -> None:
        for pool in self._all:
            self._advance(pool, time)

    def _advance(self, pool: Pool, time: Micros) -> None:
        while pool.busy and pool.busy[0] <= time:
            answered_at = heappop(pool.busy)
            if self.after_answer == "keep":
                pool.idle += 1
            elif self.after_answer == "close":
                pool.stale.append(answered_at + self._routing.notices_close)
        while pool.stale and pool.stale[0] <= time:
            pool.stale.popleft()

    def close_idle(self, now: Micros, cause: EventId) -> None:
        """An idle connection carries no answer that could announce the close, so the next request can race with it."""
        if self.closed_by is None:
            self.closed_by = cause
        if self.after_answer == "keep":
            self.after_answer = "close"
        for pool in self._all:
            pool.stale.extend([now + self._routing.notices_close] * pool.idle)
            pool.idle = 0

    def set_busy(self, requests: list[Request]) -> None:
        """These are all the requests under way, with their ends as they now stand."""
        for pool in self._all:
            pool.busy = []
        for request in requests:
            if request.traffic in self._by_class and request.end in _ANSWERS:
                self._by_class[request.traffic][request.proxy].busy.append(request.ended_at)
        for pool in self._all:
            heapify(pool.busy)


# After these ends the connection is still whole.
_ANSWERS = frozenset({"completed", "cancelled", "failed", "rejected"})
