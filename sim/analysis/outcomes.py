"""How each request, job and child ended."""

from collections import Counter
from typing import Literal, NamedTuple

from sim import linux
from sim.trace.events import APP, POD, SIDECAR, Event, Kind
from sim.trace.requests import ENDS, LOSS_OF, LOSSES, Loss, Request
from sim.trace.trace import Trace

ChildEnd = Literal["reaped", "killed", "zombie"]


class JobOutcome(NamedTuple):
    completed: bool  # worked and acknowledged on this pod
    redelivered: bool
    duplicated: int  # side effects beyond the first
    lost: bool

    @property
    def end(self) -> str:
        """The worst outcome that applies, in one word."""
        return next((name for name in ("lost", "duplicated", "redelivered") if getattr(self, name)), "completed")


def count_requests(trace: Trace) -> dict[str, int]:
    total, unserved = len(trace.requests), trace.unserved
    ends = Counter([request.end for request in unserved])
    ends["completed"] = total - len(unserved)
    retried = sum([request.retried for request in unserved])
    return {"total": total, **{end: ends[end] for end in ENDS}, "retried": retried, "lost": len(unserved) - retried}


def count_losses(trace: Trace) -> dict[Loss, int]:
    """The lost requests by the way they were lost. A request that a proxy retried is not lost."""
    counts = Counter([LOSS_OF[request.end] for request in trace.unserved if not request.retried])
    return {loss: counts[loss] for loss in LOSSES}


def ended_by_deadline(trace: Trace, request: Request) -> bool:
    """Whether the app gave the request up at its own drain deadline, with an answer or without."""
    if request.end == "reset" and trace.scenario.service.at_deadline == "cut" and (cause := trace.cause_of(request)):
        return cause.kind is Kind.DEADLINE_REACHED
    return request.end == "cancelled"


def job_outcomes(trace: Trace) -> dict[str, JobOutcome]:
    return {fetched.subject: _job_outcome(trace, fetched.subject) for fetched in trace.all(Kind.JOB_FETCHED)}


def _job_outcome(trace: Trace, job: str) -> JobOutcome:
    effects = trace.all(Kind.JOB_EFFECT, job)
    worked = _here(effects + trace.all(Kind.JOB_EFFECT_SKIPPED, job))
    return JobOutcome(
        completed=worked and _here(trace.all(Kind.JOB_ACKED, job)),
        redelivered=bool(trace.all(Kind.JOB_REDELIVERED, job)),
        duplicated=max(0, len(effects) - 1),
        lost=bool(trace.all(Kind.JOB_LOST, job)),
    )


def _here(events: list[Event]) -> bool:
    return any(event.detail == "here" for event in events)


def count_jobs(trace: Trace) -> dict[str, int]:
    outcomes = job_outcomes(trace).values()
    return {name: sum(getattr(outcome, name) for outcome in outcomes) for name in JobOutcome._fields}


def child_ends(trace: Trace) -> dict[str, ChildEnd]:
    """How each child ended. A probe names every process but the app and its wrappers "child-N", so those count too."""
    started = trace.all(Kind.PROCESS_STARTED)
    children = [each for each in started if each.detail == APP or each.subject.startswith("child-")]
    return {child.subject: _child_end(trace, child.subject, child.detail) for child in children}


def _child_end(trace: Trace, child: str, parent: str) -> ChildEnd:
    exited, reaped = trace.first(Kind.PROCESS_EXITED, child), trace.first(Kind.PROCESS_REAPED, child)
    # A child with no exit of its own went down with the container.
    if exited is None or exited.signal == "SIGKILL":
        return "killed"
    # If an init process had to reap it after its parent had gone, it was left as a zombie.
    return "reaped" if reaped and reaped.detail in (APP, parent) else "zombie"


def count_children(trace: Trace) -> dict[str, int]:
    ends = list(child_ends(trace).values())
    return {"reaped": ends.count("reaped"), "killed": ends.count("killed"), "zombies": ends.count("zombie")}


def flush_result(trace: Trace) -> str | None:
    started, ended = trace.all(Kind.FLUSH_STARTED), trace.all(Kind.FLUSH_ENDED)
    if ended:
        return ended[-1].detail
    return "cut" if started else None


def flush_was_lost(trace: Trace) -> bool:
    """Tell whether a shutdown began and its last logs and metrics never arrived, because of a time-out or a death."""
    return trace.first(Kind.SHUTDOWN_BEGAN) is not None and flush_result(trace) != "done"


def sidecar_was_killed(trace: Trace) -> bool:
    return trace.first(Kind.SIGKILL_SENT, SIDECAR) is not None


def exit_code(trace: Trace) -> int | None:
    exited = trace.first(Kind.CONTAINER_EXITED, POD)
    return exited.value if exited else None


def was_killed(trace: Trace) -> bool:
    return exit_code(trace) == linux.exit_code("SIGKILL")
