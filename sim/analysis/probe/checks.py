"""The checks that must be put differently when nobody can look into the app. The others hold as they are."""

from collections.abc import Callable

from sim.analysis.probe.view import View
from sim.analysis.verdict import Check, judge_share
from sim.message import Message
from sim.trace.events import Kind
from sim.units import show_time


def signal_delivered(view: View) -> Check:
    signal, at = view.signal, show_time(view.signalled_at)
    if view.stop is None:
        return Check("untested", Message("evidence.signal.not-sent"))
    if view.unheard:
        return Check("fail", Message("evidence.signal.no-shutdown", signal=signal, at=at))
    if view.died_at_once or (view.left_behind and not view.first_sign):
        return Check("fail", Message("evidence.signal.died", signal=signal, at=at))
    if view.first_sign:
        return Check("pass", Message("evidence.signal.showed-leaving", at=show_time(view.first_sign.at)))
    if view.sigkilled:
        return Check("untested", Message("evidence.signal.no-sign"))
    if view.gone_at_once and not view.running_at(view.signalled_at):
        return Check("untested", Message("evidence.signal.left-at-once"))
    return Check("pass", Message("evidence.signal.left-by-itself", at=show_time(view.ended_at)))


def readiness_failed(view: View) -> Check:
    failed = view.trace.first(Kind.READINESS_FAILED)
    green_until = failed.at if failed else view.ended_at
    if green_until - view.signalled_at > view.at_once:
        if view.trace.first(Kind.READINESS_UNKNOWN):  # a path for work rightly answers on through routing lag
            return Check("untested", Message("evidence.readiness.path-unknown"))
        return Check("fail", Message("evidence.readiness.stayed-ready", at=show_time(green_until)))
    if failed:
        return Check("pass", Message("evidence.readiness.failed", at=show_time(failed.at)))
    return Check("untested", Message("evidence.readiness.gone-too-soon"))


def admission_closed(view: View) -> Check:
    if late := view.admitted_to_the_end:
        wording = Message("evidence.admission.open-to-the-end", count=len(late))
        return Check("fail", wording, late[-1])
    if view.closed:
        at = show_time(view.closed.at)
        if late := view.admitted_after_closing:
            wording = Message("evidence.admission.accepted-after", at=at, count=len(late))
            return Check("fail", wording, late[0])
        return Check("pass", Message("evidence.admission.no-new-connection", at=at))
    if view.unheard and view.kill:
        return Check("fail", Message("evidence.admission.never-closed"))
    return Check("untested", Message("evidence.admission.too-little-came"))


def requests_settled(view: View) -> Check:
    if cut := view.cut:
        return Check("fail", Message("evidence.requests.cut-off", count=len(cut)), cut[0])
    if view.running_at(view.signalled_at):
        return Check("pass", Message("evidence.requests.answered"))
    return Check("untested", Message("evidence.requests.none-in-flight"))


def drain_sufficed(view: View) -> Check:
    """The server's deadline is hidden, but its answers are not. No deadline could save work that outlasts the grace."""
    grace = view.trace.scenario.pod.grace
    cancelled = [each for each in view.given_up if each.end == "cancelled" and each.work < grace]
    if cancelled:
        return judge_share(view.trace, cancelled)
    draining = view.running_at(view.signalled_at)
    if view.drained and draining and not view.given_up:
        return Check("pass", Message("evidence.drain.ended-none"))
    return Check("untested", Message("evidence.drain.unseen"))


def cleanup_once(view: View) -> Check:
    """How often a cleanup begins is hidden. Whether the drain survives the repeat is not."""
    second = view.second_signal
    if second is None:
        return Check("untested", Message("evidence.cleanup.no-second-signal"))
    at = show_time(second.at)
    if cut := [each for each in view.cut_by_second_signal if each.end == "reset"]:
        return Check("fail", Message("evidence.cleanup.cut-off", at=at, count=len(cut)), cut[0])
    if view.kill or not view.drained or not view.running_at(second.at):
        return Check("untested", Message("evidence.cleanup.no-drain", at=at))
    return Check("pass", Message("evidence.cleanup.drain-went-on", at=at))


def unseen(_: View) -> Check:
    return Check("untested", Message("evidence.unseen"))


FROM_OUTSIDE: dict[str, Callable[[View], Check]] = {
    "signal-delivered": signal_delivered,
    "readiness-failed": readiness_failed,
    "admission-closed": admission_closed,
    "requests-settled": requests_settled,
    "drain-sufficed": drain_sufficed,
    "dependencies-last": unseen,
    "jobs-safe": unseen,
    "cleanup-once": cleanup_once,
}
