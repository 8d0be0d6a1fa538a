"""When each request starts and ends, if nothing cuts it short.

The obvious way is a SimPy resource, with one process and one timer for each request. But requests are served in order
of arrival, and the plan says how much work each needs. So a request's times are known as it arrives: it starts when the
first worker is free, and ends after its work. `serve` writes those times into the request and sets no timer, which is
where the model's speed comes from.

The times are a forecast, and three invariants keep it right:

1. `serve` gets the requests in order of arrival, so a later one can never change the times of an earlier one.
2. `_free_at` has one entry for each worker: when it will have finished all that is planned for it. With a concurrency
   of 0 there is no limit on workers, the list is empty, and every request starts as it arrives.
3. Whoever ends requests early calls `replan` with those that remain. Running requests keep their times, and waiting
   ones move up.
"""

from heapq import heapify, heapreplace

from sim.trace.requests import Request
from sim.units import Micros


class Workers:
    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._free_at = [0] * concurrency  # a heap: when each worker is next free
        self._planned: list[Request] = []

    def serve(self, request: Request) -> None:
        """Give a request that has just arrived its start and its end."""
        start, free_at = request.sent_at, self._free_at
        if free_at:
            if free_at[0] > start:
                start = free_at[0]
            heapreplace(free_at, start + request.work)
        # A new connection waits in the backlog until a worker accepts it.
        request.accepted_at = request.sent_at if request.reused else start
        request.started_at = start
        request.ended_at = start + request.work
        request.end = "completed"
        self._planned.append(request)

    def unfinished(self, time: Micros) -> list[Request]:
        """The requests that end after `time`, in order of arrival. The others are forgotten."""
        self._planned = [request for request in self._planned if request.ended_at > time]
        return self._planned

    def replan(self, remaining: list[Request], now: Micros) -> None:
        """Plan again with only the `remaining` requests. Those that wait for a worker may now get one sooner."""
        self._planned = remaining
        if not self._concurrency:
            return
        free_at = [request.ended_at for request in remaining if has_started(request, now)]
        self._free_at = free_at = free_at + [now] * (self._concurrency - len(free_at))
        heapify(free_at)
        for request in remaining:
            if not has_started(request, now):
                start = heapreplace(free_at, free_at[0] + request.work)
                if not is_accepted(request, now):
                    request.accepted_at = start
                request.started_at, request.ended_at = start, start + request.work


def has_started(request: Request, time: Micros) -> bool:
    return request.started_at is not None and request.started_at <= time


def is_accepted(request: Request, time: Micros) -> bool:
    return request.accepted_at is not None and request.accepted_at <= time
