"""What a consumer does with the job that it works on when the service stops.

Once the side effect has happened there is nothing to decide: an acknowledgement under way is always finished.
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
    """`done_at` includes the acknowledgement."""
    if jobs.on_stop == "abandon":
        return "abandon"
    if jobs.on_stop == "finish-or-release" and done_at > deadline:
        return _give_back(jobs)
    return "carry-on"


def at_the_deadline(jobs: Jobs) -> Decision:
    if jobs.on_stop == "finish":
        return "carry-on"
    return "release" if jobs.on_stop == "requeue" else _give_back(jobs)


def _give_back(jobs: Jobs) -> Decision:
    # A job that was acknowledged early has no lease to release. Only `requeue` writes it to the queue anew.
    return "release" if jobs.ack == "after" else "abandon"
