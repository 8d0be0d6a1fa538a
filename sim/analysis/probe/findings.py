"""The faults that a probe can name. To add one, write a function, list it in FAULTS, and word it in probe.toml.

Each function returns the evidence for its fault, or None. A fault with its evidence is a finding. Faults in the steps
of a shutdown are looked for only if the server had one (`Observations.drained`), so a server that never heard the
signal is not also blamed for each step that it left out.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim.analysis.outcomes import child_ends, exit_code
from sim.analysis.probe.checks import readiness_failed
from sim.analysis.probe.observations import Observations
from sim.message import Message
from sim.protocol.kubelet import effective_grace
from sim.trace.events import Event, Kind
from sim.trace.requests import DIRECT, Request
from sim.trace.trace import Trace
from sim.units import show_time


class Evidence(NamedTuple):
    text: Message
    harmed: Sequence[Request | str] = ()  # requests, or children by name
    event: Event | None = None  # the event at which the fault shows best


def _evidence(
    key: str, harmed: Sequence[Request | str] = (), event: Event | None = None, /, **values: object
) -> Evidence:
    return Evidence(Message(f"probe.seen.{key}", count=len(harmed), **values), harmed, event)


def signal_ignored(seen: Observations) -> Evidence | None:
    if not seen.unheard or signal_not_forwarded(seen):
        return None
    how = "ignored" if seen.action == "ignore" else "no-handler" if seen.dropped else "no-reaction"
    return _evidence(how, seen.trace.unserved, seen.dropped, signal=seen.signal)


def signal_not_forwarded(seen: Observations) -> Evidence | None:
    if seen.unheard and seen.wrapper and (seen.dropped or seen.action != "ignore"):
        how = "wrapper-dropped" if seen.dropped else "wrapper-kept"
        return _evidence(how, seen.trace.unserved, seen.dropped, signal=seen.signal, wrapper=seen.wrapper)
    return None


def wrapper_exits_first(seen: Observations) -> Evidence | None:
    if died := seen.left_behind:
        return _evidence("wrapper-left", seen.trace.unserved, died, wrapper=seen.wrapper, at=show_time(died.at))
    return None


def instant_death(seen: Observations) -> Evidence | None:
    if not seen.died_at_once:
        return None
    after = show_time(seen.ended_at - seen.signalled_at)
    how = "died" if seen.cut else "died-unhandled"
    return _evidence(how, seen.cut + seen.never_read, seen.exit, signal=seen.signal, after=after)


def second_signal_cuts_drain(seen: Observations) -> Evidence | None:
    if seen.second_signal and (cut := seen.cut_by_second_signal):
        return _evidence("second-signal", cut, seen.second_signal, at=show_time(seen.second_signal.at))
    return None


def no_drain_deadline(seen: Observations) -> Evidence | None:
    # Work that the server had only just accepted shows nothing about a deadline.
    halfway = (seen.signalled_at + seen.ended_at) // 2
    if seen.drained and (waited_for := [each for each in seen.cut_by_the_kill if each.sent_at <= halfway]):
        return _evidence("no-deadline", waited_for, at=show_time(seen.ended_at))
    return None


def admits_without_end(seen: Observations) -> Evidence | None:
    if seen.drained and (late := seen.admitted_to_the_end):
        return _evidence("admitted", late, last=show_time(late[-1].sent_at))
    return None


def keep_alive_holds_drain(seen: Observations) -> Evidence | None:
    if not seen.drained:
        return None
    if seen.closed and (late := [each for each in seen.admitted_after_closing if each.reused]):
        return _evidence("old-connections", late, seen.closed, at=show_time(seen.closed.at))
    still_open = seen.open_at_the_kill("idle")
    busy = [each for each in seen.cut_by_the_kill if each.reused and each.sent_at > seen.noticed_by]
    if (still_open or busy) and len(busy) == len(seen.cut_by_the_kill):
        return _evidence("held.keep-alive", busy, still_open, at=show_time(seen.ended_at))
    return None


def silent_connection_holds_drain(seen: Observations) -> Evidence | None:
    if seen.drained and not seen.cut_by_the_kill and (still_open := seen.open_at_the_kill("silent")):
        return _evidence("held.silent", (), still_open, at=show_time(seen.ended_at))
    return None


def keep_alive_closes_silently(seen: Observations) -> Evidence | None:
    if not seen.drained or seen.kill:
        return None
    closed = seen.trace.first(Kind.IDLE_CONNECTIONS_CLOSED)
    if raced := [each for each in seen.never_read if each.reused and each.lost]:
        return _evidence("raced-with-close", raced, closed)
    answered = [each for each in seen.accepted if each.reused and each.end != "reset"]
    if any(each.ended_at > seen.noticed_by for each in answered) and not seen.trace.first(Kind.CLOSE_ANNOUNCED):
        return _evidence("not-announced", (), closed)
    return None


def left_in_backlog(seen: Observations) -> Evidence | None:
    """Find connections that the server left waiting and never read.

    Any listener that closes may catch a connection that has only just come. Such a one counts only if its request is
    lost.
    """
    new = [each for each in seen.trace.unserved if each.accepted_at is None and not each.reused]
    left = [each for each in new if _waited(seen, each) or (each.end == "reset" and each.lost)]
    if seen.drained and left:
        return _evidence("backlog", left, seen.closed, waited=show_time(max(r.ended_at - r.sent_at for r in left)))
    return None


def _waited(seen: Observations, request: Request) -> bool:
    """Whether the request waited before it was turned away. Behind a full backlog, even a refusal can wait."""
    return request.end in ("reset", "refused") and request.ended_at - request.sent_at > seen.allowance


def closes_before_routing(seen: Observations) -> Evidence | None:
    turned_away = [each for each in seen.trace.unserved if each.end in ("refused", "rejected") and each.lost]
    caught_up = max((event.at for event in seen.trace.all(Kind.PROXY_CAUGHT_UP)), default=seen.trace.end)
    early = [each for each in turned_away if not each.reused or each.sent_at < caught_up]
    routed = [each for each in early if each.proxy != DIRECT and not _waited(seen, each)]
    lost = [each for each in routed if not seen.kill or each.ended_at < seen.kill.at]
    if not lost:
        return None
    first, last = show_time(lost[0].sent_at), show_time(lost[-1].sent_at)
    return _evidence("turned-away", lost, seen.closed or seen.exit, first=first, last=last)


def errors_while_draining(seen: Observations) -> Evidence | None:
    """Find error answers. A drain deadline may cancel work, but not at once if the work had time to finish."""
    cancelled = [each for each in seen.given_up if each.end == "cancelled"]
    grace = seen.trace.scenario.pod.grace
    early = [r for r in cancelled if r.ended_at <= seen.signalled_at + seen.at_once and r.sent_at + r.work < grace]
    errors = [each for each in seen.given_up if each.end == "failed"] + early
    by_second_signal = {each.name for each in seen.cut_by_second_signal}
    errors = [each for each in errors if each.name not in by_second_signal]
    return _evidence("errors", errors, first=show_time(min(each.ended_at for each in errors))) if errors else None


def exit_zero_with_losses(seen: Observations) -> Evidence | None:
    lost = seen.cut + [each for each in seen.never_read if each.lost]
    return _evidence("exit-zero", lost, seen.exit) if lost and exit_code(seen.trace) == 0 else None


def exits_before_drained(seen: Observations) -> Evidence | None:
    unexplained = len(seen.cut) > len(seen.cut_by_the_kill) and not seen.cut_by_second_signal
    if seen.drained and unexplained:
        cut = [each for each in seen.cut if not seen.kill or each.ended_at < seen.kill.at]
        return _evidence("cut", cut, seen.exit, first=show_time(min(each.ended_at for each in cut)))
    return None


def readiness_stays_green(seen: Observations) -> Evidence | None:
    check = readiness_failed(seen)
    return _evidence("green", **check.evidence.values) if seen.drained and check.verdict == "fail" else None


def children_killed(seen: Observations) -> Evidence | None:
    killed = [child for child, end in child_ends(seen.trace).items() if end == "killed"]
    if killed and not seen.sigkilled:
        return _evidence("children-killed", killed, seen.trace.first(Kind.PROCESS_EXITED, killed[0]), first=killed[0])
    return None


def zombies(seen: Observations) -> Evidence | None:
    if unreaped := [child for child, end in child_ends(seen.trace).items() if end == "zombie"]:
        return _evidence("zombies", unreaped, seen.trace.first(Kind.PROCESS_EXITED, unreaped[0]), first=unreaped[0])
    return None


def forced_kill(seen: Observations) -> Evidence | None:
    if seen.kill is None:
        return None
    killed = [child for child, end in child_ends(seen.trace).items() if end == "killed"]
    harmed = [each for each in seen.trace.unserved if each.ended_at >= seen.kill.at]
    return _evidence("killed", [*harmed, *killed], seen.kill, at=show_time(seen.kill.at))


def exits_too_late(seen: Observations) -> Evidence | None:
    grace = effective_grace(seen.trace.scenario.pod.grace)
    if not seen.kill and seen.ended_at >= grace:
        return _evidence("late", (), seen.exit, at=show_time(seen.ended_at), grace=show_time(grace))
    return None


class KnownFault(NamedTuple):
    find: Callable[[Observations], Evidence | None]
    topics: str  # the course's topics that teach the fault, separated by spaces
    checks: str  # the checks that the fault can make fail, separated by spaces


_ALL_STEPS = "signal-delivered readiness-failed admission-closed requests-settled"
_OLD_CONNECTIONS = "rule.quiescing ask.in-flight admission-closed"

# Causes stand before their consequences.
FAULTS = {
    "signal-ignored": KnownFault(signal_ignored, "twist.pid-1", f"{_ALL_STEPS} exit-in-time"),
    "signal-not-forwarded": KnownFault(signal_not_forwarded, "rule.delivery", f"{_ALL_STEPS} exit-in-time"),
    "wrapper-exits-first": KnownFault(wrapper_exits_first, "twist.shells", _ALL_STEPS),
    "instant-death": KnownFault(instant_death, "ask.runtime signal-delivered", _ALL_STEPS),
    "second-signal-cuts-drain": KnownFault(second_signal_cuts_drain, "rule.second-signal", "cleanup-once"),
    "no-drain-deadline": KnownFault(no_drain_deadline, "mistake.no-deadline", "exit-in-time"),
    "admits-without-end": KnownFault(admits_without_end, "mistake.readiness-only", "admission-closed exit-in-time"),
    "keep-alive-holds-drain": KnownFault(keep_alive_holds_drain, _OLD_CONNECTIONS, "admission-closed exit-in-time"),
    "silent-connection-holds-drain": KnownFault(silent_connection_holds_drain, _OLD_CONNECTIONS, "exit-in-time"),
    "keep-alive-closes-silently": KnownFault(keep_alive_closes_silently, _OLD_CONNECTIONS, ""),
    "left-in-backlog": KnownFault(left_in_backlog, "twist.backlog", ""),
    "closes-before-routing": KnownFault(closes_before_routing, "twist.routing-lag", ""),
    "errors-while-draining": KnownFault(errors_while_draining, "mistake.dependencies-first", ""),
    "exits-before-drained": KnownFault(exits_before_drained, "requests-settled", ""),
    "exit-zero-with-losses": KnownFault(exit_zero_with_losses, "twist.exit-zero", ""),
    "readiness-stays-green": KnownFault(readiness_stays_green, "mistake.readiness-only", "readiness-failed"),
    "children-killed": KnownFault(children_killed, "mistake.children", ""),
    "zombies": KnownFault(zombies, "rule.children mistake.command-queue", ""),
    "forced-kill": KnownFault(forced_kill, "follow-up.forced-kill", "exit-in-time"),
    "exits-too-late": KnownFault(exits_too_late, "twist.two-seconds", "exit-in-time"),
}


class Finding(NamedTuple):
    name: str
    evidence: Evidence

    def words(self, part: str) -> Message:
        """The finding's "title", "cause" or "fix"."""
        return Message(f"probe.{self.name}.{part}")


def findings_of(trace: Trace) -> list[Finding]:
    seen = Observations(trace)
    return [Finding(name, evidence) for name, fault in FAULTS.items() if (evidence := fault.find(seen))]
