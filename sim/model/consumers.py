"""The app's job consumers. Each is one SimPy process: fetch, work, acknowledge, and again."""

from collections.abc import Callable
from contextlib import suppress

import simpy

from sim.model.clock import COMPLETION, Steps
from sim.model.queue import Job, Queue
from sim.model.world import World
from sim.protocol import jobs as rules
from sim.trace.events import EventId, Kind
from sim.units import Micros


class Consumers:
    def __init__(self, world: World, on_idle: Callable[[], None]) -> None:
        self._world, self._jobs, self._on_idle = world, world.scenario.jobs, on_idle
        self._queue = Queue(world)
        self._fetching = True
        self._beating = self._jobs.heartbeat != "never"
        self._held: dict[int, Job] = {}
        self._acknowledging: set[int] = set()
        numbers = range(1, self._jobs.consumers + 1)
        self._loops = {number: world.clock.start(self._consume(number)) for number in numbers}

    def is_busy(self) -> bool:
        return bool(self._held)

    def _consume(self, consumer: int) -> Steps:
        with suppress(simpy.Interrupt):
            for name, work in self._world.plan.jobs(consumer):
                yield from self._work(consumer, self._fetch(consumer, name, work))
                del self._held[consumer]
                if not self._fetching:
                    break
            self._on_idle()

    def _fetch(self, consumer: int, name: str, work: Micros) -> Job:
        fetched = self._world.record(Kind.JOB_FETCHED, name, value=consumer)
        job = self._held[consumer] = Job(name, work, self._world.clock.now(), fetched)
        if self._jobs.ack == "before":
            self._queue.acknowledge(job, "here", fetched)
        elif not self._beating:
            self._queue.stop_renewing(job, fetched)
        return job

    def _work(self, consumer: int, job: Job) -> Steps:
        yield self._world.clock.after(job.work, COMPLETION)
        effect = self._queue.take_effect(job, "here", job.fetched)
        if self._jobs.ack == "after":
            self._acknowledging.add(consumer)
            yield self._world.clock.after(self._jobs.ack_takes, COMPLETION)
            self._acknowledging.remove(consumer)
            self._queue.acknowledge(job, "here", effect)

    def stop_heartbeats(self, cause: EventId) -> None:
        self._beating = False
        for job in self._held.values():
            if job.leased and job.renewed:
                self._queue.stop_renewing(job, self._world.record(Kind.HEARTBEAT_STOPPED, job.name, cause))

    def stop_fetching(self) -> None:
        self._fetching = False

    def decide(self, rule: rules.Rule, cause: EventId) -> None:
        """Apply `rule` to each job that is still being worked on."""
        for consumer in [each for each in self._held if each not in self._acknowledging]:
            job = self._held[consumer]
            match rule(job.fetched_at + job.work + rules.time_to_acknowledge(self._jobs)):
                case "release":
                    self._queue.release(self._take_from(consumer), cause)
                case "abandon":
                    self._queue.drop(self._take_from(consumer), "abandoned", cause)

    def die(self, cause: EventId) -> None:
        """The app's process has ended, and takes the jobs in hand with it."""
        for consumer in list(self._held):
            self._queue.drop(self._take_from(consumer), "died", cause)

    def _take_from(self, consumer: int) -> Job:
        self._loops[consumer].interrupt()
        return self._held.pop(consumer)
