"""When each request starts and ends, if nothing cuts it short.

Requests are served in order and their work is known, so each gets its times as it arrives. Nothing needs a timer,
which is where the model's speed comes from. Whatever cuts requests short corrects those times and calls `replan`.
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
        """In order of arrival."""
        self._planned = [request for request in self._planned if request.ended_at > time]
        return self._planned

    def replan(self, remaining: list[Request], now: Micros) -> None:
        """Only `remaining` are left, so those that wait for a worker may get one sooner."""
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
