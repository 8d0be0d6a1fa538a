"""The app's job consumers. Each fetches a job, works on it, acknowledges it, and fetches the next.

Each step counts from when the one before was due, so that late timers do not add up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sim.protocol import jobs as rules
from sim.real.app.world import World
from sim.real.clock import Timer
from sim.real.journal import Author
from sim.real.queue import Job, Queue
from sim.trace.events import EventId
from sim.units import Micros


@dataclass
class Held:
    job: Job
    work: Timer | None  # the timer for the end of the work; None once only the acknowledgement is left


class Consumers:
    def __init__(self, world: World, on_idle: Callable[[], None]) -> None:
        self._clock, self._jobs, self._on_idle = world.clock, world.scenario.jobs, on_idle
        self._queue = Queue(world.setup.queue, self._jobs, world.clock, Author.CONSUMERS)
        self._acks_after = self._jobs.ack == "after"
        self._fetching = True
        self._beating = self._acks_after and self._jobs.heartbeat != "never"
        self._held: dict[int, Held] = {}
        for consumer in range(1, self._jobs.consumers + 1):
            self._fetch(consumer, 0)

    def is_busy(self) -> bool:
        return bool(self._held)

    def _fetch(self, consumer: int, at: Micros) -> None:
        if self._fetching and (job := self._queue.fetch(consumer, at)):
            self._held[consumer] = Held(job, self._clock.call_at(at + job.work, partial(self._take_effect, consumer)))
            self._beat_later(consumer, job, at)
        else:
            self._held.pop(consumer, None)
            self._on_idle()

    def _beat_later(self, consumer: int, job: Job, last: Micros) -> None:
        due = last + self._jobs.lease // rules.HEARTBEATS_PER_LEASE

        def beat() -> None:
            if self._beating and consumer in self._held and self._held[consumer].job is job:
                self._queue.renew(job, due)
                self._beat_later(consumer, job, due)

        self._clock.call_at(due, beat)

    def _take_effect(self, consumer: int) -> None:
        held = self._held[consumer]
        held.work, done_at = None, self._done_at(held.job)
        effect = self._queue.take_effect(held.job, "here")

        def finish() -> None:
            if self._acks_after:
                self._queue.acknowledge(held.job, "here", effect)
            self._fetch(consumer, done_at)

        self._clock.call_at(done_at, finish)

    def _done_at(self, job: Job) -> Micros:
        return job.since + job.work + rules.time_to_acknowledge(self._jobs)

    def stop_heartbeats(self, cause: EventId) -> None:
        for held in self._held.values() if self._beating else ():
            self._queue.note_heartbeat_stopped(held.job, cause)
        self._beating = False

    def stop_fetching(self) -> None:
        self._fetching = False

    def decide(self, rule: rules.Rule, cause: EventId) -> None:
        """Apply `rule` to each job that is still being worked on."""
        for consumer, held in list(self._held.items()):
            if held.work and (decision := rule(self._done_at(held.job))) != "carry-on":
                held.work.cancel()
                del self._held[consumer]
                if decision == "release":
                    self._queue.release(held.job, cause)
                else:
                    self._queue.drop(held.job.name, "abandoned", cause)
