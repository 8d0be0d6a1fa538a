"""The checks. To add one, write a function and name it in _FROM_INSIDE.

A correct shutdown may still cancel a little work, so a run can pass them all and have losses. `headline` says both.
"""

from collections.abc import Callable
from functools import partial

from sim import linux
from sim.analysis.outcomes import child_ends, count_jobs, ended_by_deadline, job_outcomes
from sim.analysis.outside.checks import FROM_OUTSIDE
from sim.analysis.outside.view import View
from sim.analysis.verdict import Check as Check
from sim.analysis.verdict import Verdict as Verdict
from sim.analysis.verdict import judge_share
from sim.message import Statement
from sim.protocol.kubelet import effective_grace
from sim.trace.events import POD, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import show_time


def signal_delivered(trace: Trace) -> Check:
    if began := trace.first(Kind.SHUTDOWN_BEGAN):
        return Check("pass", Statement("the app began its shutdown at {at}", at=show_time(began.at)))
    if sent := trace.first(Kind.STOP_SIGNAL_SENT, POD):
        wording = Statement(
            "{signal} was sent at {at}, and no shutdown began", signal=sent.signal, at=show_time(sent.at)
        )
        return Check("fail", wording)
    return Check("untested", Statement("the container ended before the stop signal"))


def readiness_failed(trace: Trace) -> Check:
    if failed := trace.first(Kind.READINESS_FAILED):
        return Check("pass", Statement("readiness failed from {at}", at=show_time(failed.at)))
    return Check("fail", Statement("the app never failed its readiness"))


def admission_closed(trace: Trace) -> Check:
    closed = trace.first(Kind.ADMISSION_CLOSED)
    if closed is None:
        return Check("fail", Statement("the app never stopped admitting"))
    at, cut_off = show_time(closed.at), closed.at + trace.slack
    if late := [each for each in trace.requests if each.sent_at > cut_off and each.accepted_at is not None]:
        return Check("fail", Statement("closed at {at}, yet accepted {count} more", at=at, count=len(late)), late[0])
    return Check("pass", Statement("closed at {at}, and accepted nothing after", at=at))


def routing_covered(trace: Trace) -> Check:
    turned_away = [request for request in trace.unserved if request.accepted_at is None]
    lost = [request for request in turned_away if not request.retried]
    if clear := [request for request in lost if not _crossed_the_close(trace, request)]:
        return Check("fail", Statement("{count} lost for arriving too late to be accepted", count=len(lost)), clear[0])
    if lost:
        return Check("pass", Statement("{count} reset just as the listener closed: too close to call", count=len(lost)))
    if turned_away:
        return Check("pass", Statement("{count} turned away, and all retried by a proxy", count=len(turned_away)))
    if trace.requests and trace.requests[-1].sent_at > 0:
        return Check("pass", Statement("every request that still came was accepted"))
    return Check("untested", Statement("no request came after the deletion"))


def _crossed_the_close(trace: Trace, request: Request) -> bool:
    """No real server can accept and close in one step. What connects between the two is reset, not refused."""
    closed = trace.first(Kind.ADMISSION_CLOSED)
    if closed is None or closed.detail != "close" or request.end != "reset" or request.reused or not request.sent_at:
        return False
    return abs(request.sent_at - closed.at) < trace.slack


def requests_settled(trace: Trace) -> Check:
    if cut := [each for each in trace.unserved if each.end == "reset" and each.accepted_at is not None]:
        return Check("fail", Statement("{count} accepted, then cut off with no answer", count=len(cut)), cut[0])
    if _accepted_any(trace):
        return Check("pass", Statement("every accepted request got an answer"))
    return Check("untested", Statement("no request was accepted"))


def drain_sufficed(trace: Trace) -> Check:
    given_up = [request for request in trace.unserved if ended_by_deadline(trace, request)]
    if given_up:
        return judge_share(trace, given_up)
    if not trace.first(Kind.DRAINED):
        return Check("untested", Statement("no drain came to its end"))
    if len(trace.unserved) == len(trace.requests):
        return Check("untested", Statement("no request ran to its end"))
    return Check("pass", Statement("the deadline ended no request"))


def dependencies_last(trace: Trace) -> Check:
    if failed := [request for request in trace.unserved if request.end == "failed"]:
        return Check("fail", Statement("{count} failed because a dependency was gone", count=len(failed)), failed[0])
    closed = trace.first(Kind.DEPENDENCIES_CLOSED)
    if closed is None:
        return Check("untested", Statement("the app never came to close its dependencies"))
    if not _accepted_any(trace):
        return Check("untested", Statement("no request was accepted"))
    return Check("pass", Statement("closed at {at}, when no request needed them", at=show_time(closed.at)))


def _accepted_any(trace: Trace) -> bool:
    return any(request.accepted_at is not None for request in trace.requests)


def jobs_safe(trace: Trace) -> Check:
    outcomes, counts = job_outcomes(trace), count_jobs(trace)
    if not outcomes:
        return Check("untested", Statement("there were no jobs"))
    if harmed := [job for job, outcome in outcomes.items() if outcome.lost or outcome.duplicated]:
        return Check("fail", Statement("{lost} lost, {duplicated} with a repeated side effect", **counts), harmed[0])
    return Check("pass", Statement("{completed} completed, {redelivered} redelivered, none lost or repeated", **counts))


def children_reaped(trace: Trace) -> Check:
    ends = child_ends(trace)
    if not ends:
        return Check("untested", Statement("there were no children"))
    if others := [child for child, end in ends.items() if end != "reaped"]:
        killed = sum(end == "killed" for end in ends.values())
        wording = Statement("{killed} killed, {zombies} left unreaped", killed=killed, zombies=len(others) - killed)
        return Check("fail", wording, others[0])
    if trace.source == "probe":  # who told them cannot be seen
        return Check("pass", Statement("{count} gone and reaped", count=len(ends)))
    return Check("pass", Statement("{count} told, gone and reaped", count=len(ends)))


def cleanup_once(trace: Trace) -> Check:
    if len(began := trace.all(Kind.SHUTDOWN_BEGAN)) > 1:
        return Check("fail", Statement("cleanup began {count} times", count=len(began)))
    if repeated := trace.first(Kind.SIGNAL_REPEATED):
        return Check("pass", Statement("the signal at {at} did not start it again", at=show_time(repeated.at)))
    return Check("untested", Statement("the app saw no second signal"))


def exit_in_time(trace: Trace) -> Check:
    exited, grace = trace.first(Kind.CONTAINER_EXITED, POD), effective_grace(trace.scenario.pod.grace)
    if exited is None:
        return Check("untested", Statement("no exit was seen"))
    at = show_time(exited.at)
    # A user's server may exit with any code, 137 too.
    killed = View(trace).sigkilled if trace.source == "probe" else exited.value == linux.exit_code("SIGKILL")
    if killed or trace.first(Kind.SIGKILL_SENT, POD):
        return Check("fail", Statement("killed by SIGKILL at {at}", at=at))
    if exited.at >= grace:
        return Check(
            "fail", Statement("exited at {at}, when the grace of {grace} was over", at=at, grace=show_time(grace))
        )
    spare = show_time(grace - exited.at)
    return Check(
        "pass", Statement("exited with {code} at {at}, {spare} to spare", code=exited.value, at=at, spare=spare)
    )


_FROM_INSIDE: dict[str, Callable[[Trace], Check]] = {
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
    if trace.source == "probe" and name in FROM_OUTSIDE:
        return FROM_OUTSIDE[name](View(trace))
    return _FROM_INSIDE[name](trace)


CHECKS: dict[str, Callable[[Trace], Check]] = {name: partial(_judge, name) for name in _FROM_INSIDE}


def run_checks(trace: Trace) -> dict[str, Check]:
    return {name: check(trace) for name, check in CHECKS.items()}


def failed_checks(trace: Trace) -> list[str]:
    return [name for name, check in run_checks(trace).items() if check.verdict == "fail"]
