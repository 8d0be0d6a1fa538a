"""What a consumer does with the job that it is working on when the service stops.

It can carry on, release the job so that another pod gets it at once, or abandon it without telling the queue. The rules
apply only until the job's side effect has happened. After that, the consumer always finishes the acknowledgement.
"""

from collections.abc import Callable
from typing import Literal

from sim.scenario.schema import Jobs
from sim.units import Micros

HEARTBEATS_PER_LEASE = 3

Decision = Literal["carry-on", "release", "abandon"]
# A rule decides about one job, given the time at which that job would be done.
Rule = Callable[[Micros], Decision]


def time_to_acknowledge(jobs: Jobs) -> Micros:
    """How long a consumer stays busy after a job's work. An acknowledgement before the work costs no time."""
    return jobs.ack_takes if jobs.ack == "after" else 0


def when_fetching_stops(jobs: Jobs, done_at: Micros, deadline: Micros) -> Decision:
    """Decide as the drain begins. `done_at` is when the job would be done, with its acknowledgement."""
    if jobs.on_stop == "abandon":
        return "abandon"
    if jobs.on_stop == "finish-or-release" and done_at > deadline:
        return _give_back(jobs)
    return "carry-on"


def at_the_deadline(jobs: Jobs) -> Decision:
    """Decide about a job that is still unfinished at the drain deadline."""
    if jobs.on_stop == "finish":
        return "carry-on"
    return "release" if jobs.on_stop == "requeue" else _give_back(jobs)


def _give_back(jobs: Jobs) -> Decision:
    # A job that was acknowledged early has no lease to release. Only `requeue` writes it to the queue anew.
    return "release" if jobs.ack == "after" else "abandon"
