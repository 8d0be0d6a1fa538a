"""The job queue, and the other pods that take over what this one leaves."""

from dataclasses import dataclass

from sim.model.clock import COMPLETION, DEADLINE, Steps
from sim.model.world import World
from sim.protocol.jobs import HEARTBEATS_PER_LEASE
from sim.trace.events import EventId, Kind
from sim.units import Micros


@dataclass(slots=True)
class Job:
    name: str
    work: Micros
    fetched_at: Micros
    fetched: EventId
    leased: bool = True  # the queue still holds it for this pod
    renewed: bool = True  # heartbeats still extend its lease
    has_effect: bool = False


class Queue:
    def __init__(self, world: World) -> None:
        self._clock, self._record, self._jobs = world.clock, world.record, world.scenario.jobs

    def take_effect(self, job: Job, where: str, cause: EventId) -> EventId:
        """Record the job's side effect. An idempotent job skips an effect that it has already had."""
        kind = Kind.JOB_EFFECT_SKIPPED if job.has_effect and self._jobs.idempotent else Kind.JOB_EFFECT
        job.has_effect = True
        return self._record(kind, job.name, cause, detail=where)

    def acknowledge(self, job: Job, where: str, cause: EventId) -> None:
        job.leased = False
        self._record(Kind.JOB_ACKED, job.name, cause, detail=where)

    def release(self, job: Job, cause: EventId) -> None:
        released = self._record(Kind.JOB_RELEASED, job.name, cause)
        if job.leased or self._jobs.ack == "before":  # otherwise the lease has lapsed, and another pod has it
            self._redeliver(job, released)

    def drop(self, job: Job, why: str, cause: EventId) -> None:
        """Stop working on a job without telling the queue. It is lost if it was acknowledged early."""
        dropped = self._record(Kind.JOB_DROPPED, job.name, cause, detail=why)
        if self._jobs.ack == "before":
            self._record(Kind.JOB_LOST, job.name, dropped)
        else:
            self.stop_renewing(job, dropped)

    def stop_renewing(self, job: Job, cause: EventId) -> None:
        """Let the job's lease run out, counted from the last heartbeat.

        Heartbeats have no timers. They come at fixed intervals after the fetch, so the last one can be worked out.
        """
        if job.leased and job.renewed:
            job.renewed = False
            now, beat = self._clock.now(), self._jobs.lease // HEARTBEATS_PER_LEASE
            last_beat = now - (now - job.fetched_at) % beat
            self._clock.call_at(last_beat + self._jobs.lease, DEADLINE, lambda: self._expire(job, cause))

    def _expire(self, job: Job, cause: EventId) -> None:
        if job.leased:
            self._redeliver(job, self._record(Kind.LEASE_EXPIRED, job.name, cause))

    def _redeliver(self, job: Job, cause: EventId) -> None:
        job.leased = False
        self._clock.start(self._run_elsewhere(job, self._record(Kind.JOB_REDELIVERED, job.name, cause)))

    def _run_elsewhere(self, job: Job, redelivered: EventId) -> Steps:
        yield self._clock.after(job.work, COMPLETION)
        effect = self.take_effect(job, "elsewhere", redelivered)
        yield self._clock.after(self._jobs.ack_takes, COMPLETION)
        self.acknowledge(job, "elsewhere", effect)
