"""The checks that must be put differently when nobody can look into the app. The others hold as they are."""

from collections.abc import Callable

from sim.analysis.outside.view import View
from sim.analysis.verdict import Check, judge_share
from sim.message import Statement
from sim.trace.events import Kind
from sim.units import show_time


def signal_delivered(view: View) -> Check:
    signal, at = view.signal, show_time(view.signalled_at)
    if view.stop is None:
        return Check("untested", Statement("the container ended before the stop signal"))
    if view.unheard:
        return Check("fail", Statement("{signal} was sent at {at}, and no shutdown began", signal=signal, at=at))
    if view.died_at_once or (view.left_behind and not view.first_sign):
        return Check("fail", Statement("{signal} was sent at {at}, and it died with no drain", signal=signal, at=at))
    if view.first_sign:
        return Check("pass", Statement("it showed that it was leaving at {at}", at=show_time(view.first_sign.at)))
    if view.sigkilled:
        return Check("untested", Statement("it showed no sign, but may have been waiting for its clients"))
    if view.gone_at_once and not view.running_at(view.signalled_at):
        return Check("untested", Statement("it left at once, with nothing in flight to drain"))
    return Check("pass", Statement("it left by itself at {at}", at=show_time(view.ended_at)))


def readiness_failed(view: View) -> Check:
    failed = view.trace.first(Kind.READINESS_FAILED)
    green_until = failed.at if failed else view.ended_at
    if green_until - view.signalled_at > view.at_once:
        if view.trace.first(Kind.READINESS_UNKNOWN):  # a path for work rightly answers on through routing lag
            return Check("untested", Statement("its readiness path is not known; name it with --ready"))
        return Check("fail", Statement("it still answered as ready until {at}", at=show_time(green_until)))
    if failed:
        return Check("pass", Statement("readiness failed from {at}", at=show_time(failed.at)))
    return Check("untested", Statement("it was gone too soon to tell"))


def admission_closed(view: View) -> Check:
    if late := view.admitted_to_the_end:
        wording = Statement("accepted {count} more after the signal, up to its very end", count=len(late))
        return Check("fail", wording, late[-1])
    if view.closed:
        at = show_time(view.closed.at)
        if late := view.admitted_after_closing:
            wording = Statement("closed at {at}, yet accepted {count} more", at=at, count=len(late))
            return Check("fail", wording, late[0])
        return Check("pass", Statement("took no new connection from {at}", at=at))
    if view.unheard and view.kill:
        return Check("fail", Statement("the app never stopped admitting"))
    return Check("untested", Statement("its listener lasted as long as it did, and too little came to tell more"))


def requests_settled(view: View) -> Check:
    if cut := view.cut:
        return Check("fail", Statement("{count} accepted, then cut off with no answer", count=len(cut)), cut[0])
    if view.running_at(view.signalled_at):
        return Check("pass", Statement("every accepted request got an answer"))
    return Check("untested", Statement("no request was in flight at the signal"))


def drain_sufficed(view: View) -> Check:
    """The server's deadline is hidden, but its answers are not. No deadline could save work that outlasts the grace."""
    grace = view.trace.scenario.pod.grace
    cancelled = [each for each in view.given_up if each.end == "cancelled" and each.work < grace]
    if cancelled:
        return judge_share(view.trace, cancelled)
    draining = view.running_at(view.signalled_at)
    if view.drained and draining and not view.given_up:
        return Check("pass", Statement("the deadline ended no request"))
    return Check("untested", Statement("no drain was seen whose work could all have finished"))


def cleanup_once(view: View) -> Check:
    """How often a cleanup begins is hidden. Whether the drain survives the repeat is not."""
    second = view.second_signal
    if second is None:
        return Check("untested", Statement("the app saw no second signal"))
    at = show_time(second.at)
    if cut := [each for each in view.cut_by_second_signal if each.end == "reset"]:
        return Check("fail", Statement("the signal at {at} cut off {count} in flight", at=at, count=len(cut)), cut[0])
    if view.kill or not view.drained or not view.running_at(second.at):
        return Check("untested", Statement("no drain was seen to go on through the signal at {at}", at=at))
    return Check("pass", Statement("the drain ended in order after the signal at {at}", at=at))


def unseen(_: View) -> Check:
    return Check("untested", Statement("cannot be seen from outside"))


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
