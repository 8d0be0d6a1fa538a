"""The second consumer, outside the container. It takes over each job that the pod releases or lets lapse."""

from collections.abc import Iterator
from functools import partial

from sim.plan import Plan
from sim.protocol.jobs import time_to_acknowledge
from sim.real.clock import POLL, Clock
from sim.real.queue import Job, Queue
from sim.scenario.limits import longest_life
from sim.trace.events import EventId
from sim.units import Micros


def planned_jobs(plan: Plan) -> Iterator[tuple[str, int, Micros]]:
    """The name, consumer and work of as many jobs as each consumer could fetch before the pod is killed."""
    jobs = plan.scenario.jobs
    for consumer in range(1, jobs.consumers + 1):
        busy_until = 0
        for name, work in plan.jobs(consumer):
            yield name, consumer, work
            busy_until += max(1, work + time_to_acknowledge(jobs))
            if busy_until > longest_life(plan.scenario):
                break


class OtherPod:
    def __init__(self, queue: Queue, clock: Clock, ack_takes: Micros) -> None:
        self._queue, self._clock, self._ack_takes = queue, clock, ack_takes

    def poll(self) -> None:
        for job in self._queue.take_over():
            self._clock.call_at(job.since + job.work, partial(self._finish, job))
        self._clock.loop.call_later(4 * POLL, self.poll)

    def _finish(self, job: Job) -> None:
        effect = self._queue.take_effect(job, "elsewhere")
        acknowledge = partial(self._queue.acknowledge, job, "elsewhere", effect)
        self._clock.call_at(job.since + job.work + self._ack_takes, acknowledge)

    def pod_exited(self, cause: EventId) -> None:
        """Record the jobs that the app was working on when it ended. A killed app cannot do that itself."""
        for job in self._queue.worked_on():
            self._queue.drop(job, "died", cause)
