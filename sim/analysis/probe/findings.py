"""The faults that a probe can name. To add one, write a function, list it in FAULTS, and word it in probe.toml."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim.analysis.outcomes import child_ends, exit_code
from sim.analysis.probe.checks import readiness_failed
from sim.analysis.probe.view import View
from sim.message import Message
from sim.protocol.kubelet import effective_grace
from sim.trace.events import Event, Kind
from sim.trace.requests import DIRECT, Request
from sim.trace.trace import Trace
from sim.units import show_time


class Evidence(NamedTuple):
    text: Message
    harmed: Sequence[Request | str] = ()  # requests, or children by name
    event: Event | None = None  # where it shows best


def _seen(key: str, harmed: Sequence[Request | str] = (), event: Event | None = None, /, **values: object) -> Evidence:
    return Evidence(Message(f"probe.seen.{key}", count=len(harmed), **values), harmed, event)


def signal_ignored(view: View) -> Evidence | None:
    if not view.unheard or signal_not_forwarded(view):
        return None
    how = "ignored" if view.action == "ignore" else "no-handler" if view.dropped else "no-reaction"
    return _seen(how, view.trace.unserved, view.dropped, signal=view.signal)


def signal_not_forwarded(view: View) -> Evidence | None:
    if view.unheard and view.wrapper and (view.dropped or view.action != "ignore"):
        how = "wrapper-dropped" if view.dropped else "wrapper-kept"
        return _seen(how, view.trace.unserved, view.dropped, signal=view.signal, wrapper=view.wrapper)
    return None


def wrapper_exits_first(view: View) -> Evidence | None:
    if died := view.left_behind:
        return _seen("wrapper-left", view.trace.unserved, died, wrapper=view.wrapper, at=show_time(died.at))
    return None


def instant_death(view: View) -> Evidence | None:
    if not view.died_at_once:
        return None
    after = show_time(view.ended_at - view.signalled_at)
    how = "died" if view.cut else "died-unhandled"
    return _seen(how, view.cut + view.never_read, view.exit, signal=view.signal, after=after)


def second_signal_cuts_drain(view: View) -> Evidence | None:
    if view.second_signal and (cut := view.cut_by_second_signal):
        return _seen("second-signal", cut, view.second_signal, at=show_time(view.second_signal.at))
    return None


def no_drain_deadline(view: View) -> Evidence | None:
    # Work that it had only just taken on shows nothing about a deadline.
    halfway = (view.signalled_at + view.ended_at) // 2
    if view.drained and (waited_for := [each for each in view.cut_by_the_kill if each.sent_at <= halfway]):
        return _seen("no-deadline", waited_for, at=show_time(view.ended_at))
    return None


def admits_without_end(view: View) -> Evidence | None:
    if view.drained and (late := view.admitted_to_the_end):
        return _seen("admitted", late, last=show_time(late[-1].sent_at))
    return None


def keep_alive_holds_drain(view: View) -> Evidence | None:
    if not view.drained:
        return None
    if view.closed and (late := [each for each in view.admitted_after_closing if each.reused]):
        return _seen("old-connections", late, view.closed, at=show_time(view.closed.at))
    still_open = view.open_at_the_kill("idle")
    busy = [each for each in view.cut_by_the_kill if each.reused and each.sent_at > view.noticed_by]
    if (still_open or busy) and len(busy) == len(view.cut_by_the_kill):
        return _seen("held.keep-alive", busy, still_open, at=show_time(view.ended_at))
    return None


def silent_connection_holds_drain(view: View) -> Evidence | None:
    if view.drained and not view.cut_by_the_kill and (still_open := view.open_at_the_kill("silent")):
        return _seen("held.silent", (), still_open, at=show_time(view.ended_at))
    return None


def keep_alive_closes_silently(view: View) -> Evidence | None:
    if not view.drained or view.kill:
        return None
    closed = view.trace.first(Kind.IDLE_CONNECTIONS_CLOSED)
    if raced := [each for each in view.never_read if each.reused and each.lost]:
        return _seen("raced-with-close", raced, closed)
    answered = [each for each in view.accepted if each.reused and each.end != "reset"]
    if any(each.ended_at > view.noticed_by for each in answered) and not view.trace.first(Kind.CLOSE_ANNOUNCED):
        return _seen("not-announced", (), closed)
    return None


def left_in_backlog(view: View) -> Evidence | None:
    """Any listener that closes may catch a connection that has only just come. That counts only if it is lost."""
    new = [each for each in view.trace.unserved if each.accepted_at is None and not each.reused]
    left = [each for each in new if _waited(view, each) or (each.end == "reset" and each.lost)]
    if view.drained and left:
        return _seen("backlog", left, view.closed, waited=show_time(max(r.ended_at - r.sent_at for r in left)))
    return None


def _waited(view: View, request: Request) -> bool:
    """Behind a backlog that is full, even a refusal comes only when the listener goes."""
    return request.end in ("reset", "refused") and request.ended_at - request.sent_at > view.allowance


def closes_before_routing(view: View) -> Evidence | None:
    turned_away = [each for each in view.trace.unserved if each.end in ("refused", "rejected") and each.lost]
    caught_up = max((event.at for event in view.trace.all(Kind.PROXY_CAUGHT_UP)), default=view.trace.end)
    early = [each for each in turned_away if not each.reused or each.sent_at < caught_up]
    routed = [each for each in early if each.proxy != DIRECT and not _waited(view, each)]
    lost = [each for each in routed if not view.kill or each.ended_at < view.kill.at]
    if not lost:
        return None
    first, last = show_time(lost[0].sent_at), show_time(lost[-1].sent_at)
    return _seen("turned-away", lost, view.closed or view.exit, first=first, last=last)


def errors_while_draining(view: View) -> Evidence | None:
    """A drain deadline may cancel work, but to cancel at once what had time to finish is no drain."""
    cancelled = [each for each in view.given_up if each.end == "cancelled"]
    grace = view.trace.scenario.pod.grace
    early = [r for r in cancelled if r.ended_at <= view.signalled_at + view.at_once and r.sent_at + r.work < grace]
    errors = [each for each in view.given_up if each.end == "failed"] + early
    by_second_signal = {each.name for each in view.cut_by_second_signal}
    errors = [each for each in errors if each.name not in by_second_signal]
    return _seen("errors", errors, first=show_time(min(each.ended_at for each in errors))) if errors else None


def exit_zero_with_losses(view: View) -> Evidence | None:
    lost = view.cut + [each for each in view.never_read if each.lost]
    return _seen("exit-zero", lost, view.exit) if lost and exit_code(view.trace) == 0 else None


def exits_before_drained(view: View) -> Evidence | None:
    unexplained = len(view.cut) > len(view.cut_by_the_kill) and not view.cut_by_second_signal
    if view.drained and unexplained:
        cut = [each for each in view.cut if not view.kill or each.ended_at < view.kill.at]
        return _seen("cut", cut, view.exit, first=show_time(min(each.ended_at for each in cut)))
    return None


def readiness_stays_green(view: View) -> Evidence | None:
    check = readiness_failed(view)
    return _seen("green", **check.evidence.values) if view.drained and check.verdict == "fail" else None


def children_killed(view: View) -> Evidence | None:
    killed = [child for child, end in child_ends(view.trace).items() if end == "killed"]
    if killed and not view.sigkilled:
        return _seen("children-killed", killed, view.trace.first(Kind.PROCESS_EXITED, killed[0]), first=killed[0])
    return None


def zombies(view: View) -> Evidence | None:
    if unreaped := [child for child, end in child_ends(view.trace).items() if end == "zombie"]:
        return _seen("zombies", unreaped, view.trace.first(Kind.PROCESS_EXITED, unreaped[0]), first=unreaped[0])
    return None


def forced_kill(view: View) -> Evidence | None:
    if view.kill is None:
        return None
    killed = [child for child, end in child_ends(view.trace).items() if end == "killed"]
    harmed = [each for each in view.trace.unserved if each.ended_at >= view.kill.at]
    return _seen("killed", [*harmed, *killed], view.kill, at=show_time(view.kill.at))


def exits_too_late(view: View) -> Evidence | None:
    grace = effective_grace(view.trace.scenario.pod.grace)
    if not view.kill and view.ended_at >= grace:
        return _seen("late", (), view.exit, at=show_time(view.ended_at), grace=show_time(grace))
    return None


class Fault(NamedTuple):
    find: Callable[[View], Evidence | None]
    topics: str  # of the course, between spaces
    checks: str  # those that it can make fail


_ALL_STEPS = "signal-delivered readiness-failed admission-closed requests-settled"
_OLD_CONNECTIONS = "rule.quiescing ask.in-flight admission-closed"

# Causes stand before their consequences.
FAULTS = {
    "signal-ignored": Fault(signal_ignored, "twist.pid-1", f"{_ALL_STEPS} exit-in-time"),
    "signal-not-forwarded": Fault(signal_not_forwarded, "rule.delivery", f"{_ALL_STEPS} exit-in-time"),
    "wrapper-exits-first": Fault(wrapper_exits_first, "twist.shells", _ALL_STEPS),
    "instant-death": Fault(instant_death, "ask.runtime signal-delivered", _ALL_STEPS),
    "second-signal-cuts-drain": Fault(second_signal_cuts_drain, "rule.second-signal", "cleanup-once"),
    "no-drain-deadline": Fault(no_drain_deadline, "mistake.no-deadline", "exit-in-time"),
    "admits-without-end": Fault(admits_without_end, "mistake.readiness-only", "admission-closed exit-in-time"),
    "keep-alive-holds-drain": Fault(keep_alive_holds_drain, _OLD_CONNECTIONS, "admission-closed exit-in-time"),
    "silent-connection-holds-drain": Fault(silent_connection_holds_drain, _OLD_CONNECTIONS, "exit-in-time"),
    "keep-alive-closes-silently": Fault(keep_alive_closes_silently, _OLD_CONNECTIONS, ""),
    "left-in-backlog": Fault(left_in_backlog, "twist.backlog", ""),
    "closes-before-routing": Fault(closes_before_routing, "twist.routing-lag", ""),
    "errors-while-draining": Fault(errors_while_draining, "mistake.dependencies-first", ""),
    "exits-before-drained": Fault(exits_before_drained, "requests-settled", ""),
    "exit-zero-with-losses": Fault(exit_zero_with_losses, "twist.exit-zero", ""),
    "readiness-stays-green": Fault(readiness_stays_green, "mistake.readiness-only", "readiness-failed"),
    "children-killed": Fault(children_killed, "mistake.children", ""),
    "zombies": Fault(zombies, "rule.children mistake.command-queue", ""),
    "forced-kill": Fault(forced_kill, "follow-up.forced-kill", "exit-in-time"),
    "exits-too-late": Fault(exits_too_late, "twist.two-seconds", "exit-in-time"),
}


class Finding(NamedTuple):
    name: str
    evidence: Evidence

    def words(self, part: str) -> Message:
        """Its title, cause or fix."""
        return Message(f"probe.{self.name}.{part}")


def findings_of(trace: Trace) -> list[Finding]:
    view = View(trace)
    return [Finding(name, evidence) for name, fault in FAULTS.items() if (evidence := fault.find(view))]
