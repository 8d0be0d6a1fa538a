"""The times in one run at which a little earlier or later changes what becomes of a request.

There are two kinds. A *cut*, such as the drain deadline, ends the requests that are under way. A *gate*, such as the
close of the listener, changes what a new request meets. Every cut is a gate too.
"""

from bisect import bisect_left
from collections.abc import Iterable

from sim.trace.events import APP, POD, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import Micros

_CUTS = (Kind.DEADLINE_REACHED, Kind.DEPENDENCIES_CLOSED, Kind.STREAMS_ENDED, Kind.CONTAINER_EXITED)
_GATES = (Kind.ADMISSION_CLOSED, Kind.DRAINED)


def is_near(time: Micros, times: list[Micros], slack: Micros) -> bool:
    """Whether `time` is within the slack of any of `times`, which must be sorted."""
    index = bisect_left(times, time - slack)
    return index < len(times) and times[index] <= time + slack


class Boundaries:
    def __init__(self, trace: Trace, slack: Micros) -> None:
        self._trace, self._slack = trace, slack
        self._cuts = sorted(self._times(_CUTS) + [event.at for event in trace.all(Kind.PROCESS_EXITED, APP)])
        self._gates = sorted(self._cuts + self._times(_GATES))
        # Traffic goes on until the app's container has exited and every proxy has caught up.
        ends = trace.all(Kind.PROXY_CAUGHT_UP) + trace.all(Kind.CONTAINER_EXITED, POD)
        self._last_arrival = sorted(event.at for event in ends)[-1:]

    def _times(self, kinds: Iterable[Kind]) -> list[Micros]:
        return sorted(event.at for kind in kinds for event in self._trace.all(kind))

    def _near(self, time: Micros, times: list[Micros]) -> bool:
        return is_near(time, times, self._slack)

    def routed_close(self, request: Request) -> bool:
        """Whether the request came just as its proxy caught up, or just as the run's traffic ended."""
        caught_up = [event.at for event in self._trace.all(Kind.PROXY_CAUGHT_UP, f"proxy-{request.proxy}")]
        return request.sent_at > 0 and self._near(request.sent_at, sorted(caught_up + self._last_arrival))

    def arrived_close(self, request: Request) -> bool:
        """Whether the request came near a gate. One in flight at time 0 came earlier, so it is near nothing."""
        return request.sent_at > 0 and self._near(request.sent_at, self._gates)

    def started_close(self, request: Request) -> bool:
        """Whether the request waited for a worker, and got one near a gate."""
        start = request.started_at
        if start is None or start <= request.sent_at or not self._trace.scenario.service.concurrency:
            return False
        return self._near(start, self._gates)

    def was_due_close(self, request: Request) -> bool:
        """Whether the request's work was due to end near a cut.

        A request that was cut ends on the boundary by definition, so the time at which it ended would prove nothing.
        """
        due = (request.sent_at if request.started_at is None else request.started_at) + request.work
        finished = request.end == "completed" and request.ended_at >= due
        return self._near(request.ended_at if finished else due, self._cuts)
