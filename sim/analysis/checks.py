"""The checks that every run is judged by. To add one, write a function and list it in _GENERAL.

A check passes only if the run exercised it, and is "untested" otherwise. For a probe's trace, `vantage_of` replaces the
checks that need to see inside the app.

A correct shutdown may still cancel a little work, so a run can pass every check and have losses. `headline.py` reports
both.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from sim.analysis.outcomes import child_ends, count_jobs, ended_by_deadline, job_outcomes, was_killed
from sim.analysis.vantage import vantage_of
from sim.message import Message
from sim.protocol.kubelet import effective_grace
from sim.scenario.shares import Share
from sim.trace.events import POD, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import show_time

Verdict = Literal["pass", "fail", "untested"]


class Check(NamedTuple):
    verdict: Verdict
    evidence: Message
    witness: Request | str | None = None  # a request, job or child that shows the failure


def signal_delivered(trace: Trace) -> Check:
    if began := trace.first(Kind.SHUTDOWN_BEGAN):
        return Check("pass", Message("evidence.signal.began", at=show_time(began.at)))
    if sent := trace.first(Kind.STOP_SIGNAL_SENT, POD):
        wording = Message("evidence.signal.no-shutdown", signal=sent.signal, at=show_time(sent.at))
        return Check("fail", wording)
    return Check("untested", Message("evidence.signal.not-sent"))


def readiness_failed(trace: Trace) -> Check:
    if failed := trace.first(Kind.READINESS_FAILED):
        return Check("pass", Message("evidence.readiness.failed", at=show_time(failed.at)))
    return Check("fail", Message("evidence.readiness.never-failed"))


def admission_closed(trace: Trace) -> Check:
    closed = trace.first(Kind.ADMISSION_CLOSED)
    if closed is None:
        return Check("fail", Message("evidence.admission.never-closed"))
    at, cut_off = show_time(closed.at), closed.at + trace.slack
    if late := [each for each in trace.requests if each.sent_at > cut_off and each.accepted_at is not None]:
        return Check("fail", Message("evidence.admission.accepted-after", at=at, count=len(late)), late[0])
    return Check("pass", Message("evidence.admission.closed", at=at))


def routing_covered(trace: Trace) -> Check:
    turned_away = [request for request in trace.unserved if request.accepted_at is None]
    lost = [request for request in turned_away if not request.retried]
    if clear := [request for request in lost if not _crossed_the_close(trace, request)]:
        return Check("fail", Message("evidence.routing.lost", count=len(lost)), clear[0])
    if lost:
        return Check("pass", Message("evidence.routing.crossed-the-close", count=len(lost)))
    if turned_away:
        return Check("pass", Message("evidence.routing.retried", count=len(turned_away)))
    if trace.requests and trace.requests[-1].sent_at > 0:
        return Check("pass", Message("evidence.routing.all-accepted"))
    return Check("untested", Message("evidence.routing.none-came"))


def _crossed_the_close(trace: Trace, request: Request) -> bool:
    """Whether the request connected in the very moment in which a real server closed its listener.

    No real server can accept and close in one step. A connection that comes between the two is reset, and the server is
    not to blame for it.
    """
    closed = trace.first(Kind.ADMISSION_CLOSED)
    if closed is None or closed.detail != "close" or request.end != "reset" or request.reused or not request.sent_at:
        return False
    return abs(request.sent_at - closed.at) < trace.slack


def requests_settled(trace: Trace) -> Check:
    if cut := [each for each in trace.unserved if each.end == "reset" and each.accepted_at is not None]:
        return Check("fail", Message("evidence.requests.cut-off", count=len(cut)), cut[0])
    if _accepted_any(trace):
        return Check("pass", Message("evidence.requests.answered"))
    return Check("untested", Message("evidence.no-request-accepted"))


def drain_sufficed(trace: Trace) -> Check:
    given_up = [request for request in trace.unserved if ended_by_deadline(trace, request)]
    if given_up:
        return judge_share(trace, given_up)
    if not trace.first(Kind.DRAINED):
        return Check("untested", Message("evidence.drain.unfinished"))
    if len(trace.unserved) == len(trace.requests):
        return Check("untested", Message("evidence.drain.none-completed"))
    return Check("pass", Message("evidence.drain.ended-none"))


def judge_share(trace: Trace, given_up: list[Request]) -> Check:
    """Whether the drain deadline ended too many of the accepted requests. A retry does not undo the wasted work."""
    accepted = sum([request.accepted_at is not None for request in trace.requests])
    share, limit = len(given_up) / max(accepted, len(given_up)), trace.scenario.checks.max_cancelled
    figures = {"count": len(given_up), "accepted": accepted, "limit": Share().write(limit)}
    if share > limit:
        return Check("fail", Message("evidence.drain.over-the-share", **figures), given_up[0])
    return Check("pass", Message("evidence.drain.within-the-share", **figures))


def dependencies_last(trace: Trace) -> Check:
    if failed := [request for request in trace.unserved if request.end == "failed"]:
        return Check("fail", Message("evidence.dependencies.gone", count=len(failed)), failed[0])
    closed = trace.first(Kind.DEPENDENCIES_CLOSED)
    if closed is None:
        return Check("untested", Message("evidence.dependencies.never-closed"))
    if not _accepted_any(trace):
        return Check("untested", Message("evidence.no-request-accepted"))
    return Check("pass", Message("evidence.dependencies.closed", at=show_time(closed.at)))


def _accepted_any(trace: Trace) -> bool:
    return any(request.accepted_at is not None for request in trace.requests)


def jobs_safe(trace: Trace) -> Check:
    outcomes, counts = job_outcomes(trace), count_jobs(trace)
    if not outcomes:
        return Check("untested", Message("evidence.jobs.none"))
    if harmed := [job for job, outcome in outcomes.items() if outcome.lost or outcome.duplicated]:
        return Check("fail", Message("evidence.jobs.harmed", **counts), harmed[0])
    return Check("pass", Message("evidence.jobs.safe", **counts))


def children_reaped(trace: Trace) -> Check:
    ends = child_ends(trace)
    if not ends:
        return Check("untested", Message("evidence.children.none"))
    if others := [child for child, end in ends.items() if end != "reaped"]:
        killed = sum(end == "killed" for end in ends.values())
        wording = Message("evidence.children.harmed", killed=killed, zombies=len(others) - killed)
        return Check("fail", wording, others[0])
    if vantage_of(trace).sees_inside:  # only then is it known who told the children to stop
        return Check("pass", Message("evidence.children.told-and-reaped", count=len(ends)))
    return Check("pass", Message("evidence.children.reaped", count=len(ends)))


def cleanup_once(trace: Trace) -> Check:
    if len(began := trace.all(Kind.SHUTDOWN_BEGAN)) > 1:
        return Check("fail", Message("evidence.cleanup.repeated", count=len(began)))
    if repeated := trace.first(Kind.SIGNAL_REPEATED):
        return Check("pass", Message("evidence.cleanup.once", at=show_time(repeated.at)))
    return Check("untested", Message("evidence.cleanup.no-second-signal"))


def exit_in_time(trace: Trace) -> Check:
    return judge_exit(trace, killed=was_killed(trace))


def judge_exit(trace: Trace, *, killed: bool) -> Check:
    """Whether the container exited by itself within its grace. `killed` says that a SIGKILL from anyone ended it."""
    exited, grace = trace.first(Kind.CONTAINER_EXITED, POD), effective_grace(trace.scenario.pod.grace)
    if exited is None:
        return Check("untested", Message("evidence.exit.unseen"))
    at = show_time(exited.at)
    if killed or trace.first(Kind.SIGKILL_SENT, POD):
        return Check("fail", Message("evidence.exit.killed", at=at))
    if exited.at >= grace:
        return Check("fail", Message("evidence.exit.late", at=at, grace=show_time(grace)))
    spare = show_time(grace - exited.at)
    return Check("pass", Message("evidence.exit.in-time", code=exited.value, at=at, spare=spare))


_GENERAL: dict[str, Callable[[Trace], Check]] = {
    "signal-delivered": signal_delivered,
    "readiness-failed": readiness_failed,
    "admission-closed": admission_closed,
    "routing-covered": routing_covered,
    "requests-settled": requests_settled,
    "drain-sufficed": drain_sufficed,
    "dependencies-last": dependencies_last,
    "jobs-safe": jobs_safe,
    "children-reaped": children_reaped,
    "cleanup-once": cleanup_once,
    "exit-in-time": exit_in_time,
}


def _judge(name: str, trace: Trace) -> Check:
    check = vantage_of(trace).checks.get(name, _GENERAL[name])
    return check(trace)


CHECKS: dict[str, Callable[[Trace], Check]] = {name: partial(_judge, name) for name in _GENERAL}


def run_checks(trace: Trace) -> dict[str, Check]:
    return {name: check(trace) for name, check in CHECKS.items()}


def failed_checks(trace: Trace) -> list[str]:
    return [name for name, check in run_checks(trace).items() if check.verdict == "fail"]
