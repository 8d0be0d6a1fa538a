"""The checks that must be asked differently when nobody can look into the app. The general ones hold for the rest."""

from collections.abc import Callable
from functools import partial

from sim.analysis.checks import Check, judge_exit, judge_share
from sim.analysis.probe.observations import Observations
from sim.message import Message
from sim.trace.events import Kind
from sim.trace.trace import Trace
from sim.units import show_time


def signal_delivered(seen: Observations) -> Check:
    signal, at = seen.signal, show_time(seen.signalled_at)
    if seen.stop is None:
        return Check("untested", Message("evidence.signal.not-sent"))
    if seen.unheard:
        return Check("fail", Message("evidence.signal.no-shutdown", signal=signal, at=at))
    if seen.died_at_once or (seen.left_behind and not seen.first_sign):
        return Check("fail", Message("evidence.signal.died", signal=signal, at=at))
    if seen.first_sign:
        return Check("pass", Message("evidence.signal.showed-leaving", at=show_time(seen.first_sign.at)))
    if seen.sigkilled:
        return Check("untested", Message("evidence.signal.no-sign"))
    if seen.gone_at_once and not seen.running_at(seen.signalled_at):
        return Check("untested", Message("evidence.signal.left-at-once"))
    return Check("pass", Message("evidence.signal.left-by-itself", at=show_time(seen.ended_at)))


def readiness_failed(seen: Observations) -> Check:
    failed = seen.trace.first(Kind.READINESS_FAILED)
    green_until = failed.at if failed else seen.ended_at
    if green_until - seen.signalled_at > seen.at_once:
        if seen.trace.first(Kind.READINESS_UNKNOWN):  # the probe asked a path for work, which may go on answering
            return Check("untested", Message("evidence.readiness.path-unknown"))
        return Check("fail", Message("evidence.readiness.stayed-ready", at=show_time(green_until)))
    if failed:
        return Check("pass", Message("evidence.readiness.failed", at=show_time(failed.at)))
    return Check("untested", Message("evidence.readiness.gone-too-soon"))


def admission_closed(seen: Observations) -> Check:
    if late := seen.admitted_to_the_end:
        wording = Message("evidence.admission.open-to-the-end", count=len(late))
        return Check("fail", wording, late[-1])
    if seen.closed:
        at = show_time(seen.closed.at)
        if late := seen.admitted_after_closing:
            wording = Message("evidence.admission.accepted-after", at=at, count=len(late))
            return Check("fail", wording, late[0])
        return Check("pass", Message("evidence.admission.no-new-connection", at=at))
    if seen.unheard and seen.kill:
        return Check("fail", Message("evidence.admission.never-closed"))
    return Check("untested", Message("evidence.admission.too-little-came"))


def requests_settled(seen: Observations) -> Check:
    if cut := seen.cut:
        return Check("fail", Message("evidence.requests.cut-off", count=len(cut)), cut[0])
    if seen.running_at(seen.signalled_at):
        return Check("pass", Message("evidence.requests.answered"))
    return Check("untested", Message("evidence.requests.none-in-flight"))


def drain_sufficed(seen: Observations) -> Check:
    """Judge the drain by the answers, since the server's deadline cannot be seen.

    Work that outlasts the grace does not count against the server, because no deadline could have saved it.
    """
    grace = seen.trace.scenario.pod.grace
    cancelled = [each for each in seen.given_up if each.end == "cancelled" and each.work < grace]
    if cancelled:
        return judge_share(seen.trace, cancelled)
    draining = seen.running_at(seen.signalled_at)
    if seen.drained and draining and not seen.given_up:
        return Check("pass", Message("evidence.drain.ended-none"))
    return Check("untested", Message("evidence.drain.unseen"))


def cleanup_once(seen: Observations) -> Check:
    """A probe cannot see how often a cleanup begins, so it asks whether the drain survives a second signal."""
    second = seen.second_signal
    if second is None:
        return Check("untested", Message("evidence.cleanup.no-second-signal"))
    at = show_time(second.at)
    if cut := [each for each in seen.cut_by_second_signal if each.end == "reset"]:
        return Check("fail", Message("evidence.cleanup.cut-off", at=at, count=len(cut)), cut[0])
    if seen.kill or not seen.drained or not seen.running_at(second.at):
        return Check("untested", Message("evidence.cleanup.no-drain", at=at))
    return Check("pass", Message("evidence.cleanup.drain-went-on", at=at))


def exit_in_time(seen: Observations) -> Check:
    """A user's server may exit with any code, 137 too, so only a SIGKILL that was sent counts as one."""
    return judge_exit(seen.trace, killed=seen.sigkilled)


def unseen(_: Observations) -> Check:
    return Check("untested", Message("evidence.unseen"))


_CHECKS: dict[str, Callable[[Observations], Check]] = {
    "signal-delivered": signal_delivered,
    "readiness-failed": readiness_failed,
    "admission-closed": admission_closed,
    "requests-settled": requests_settled,
    "drain-sufficed": drain_sufficed,
    "dependencies-last": unseen,
    "jobs-safe": unseen,
    "cleanup-once": cleanup_once,
    "exit-in-time": exit_in_time,
}


def _judge(name: str, trace: Trace) -> Check:
    return _CHECKS[name](Observations(trace))


FROM_OUTSIDE = {name: partial(_judge, name) for name in _CHECKS}
