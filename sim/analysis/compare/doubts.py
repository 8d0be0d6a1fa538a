"""Why a comparison that found no difference may still have shown too little to call it agreement."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec.structs import replace

from sim.analysis.checks import CHECKS
from sim.analysis.compare.checks import is_unseen
from sim.analysis.compare.differences import Times
from sim.analysis.outcomes import count_requests
from sim.analysis.vantage import vantage_of
from sim.scenario.settings import differences
from sim.trace.events import APP, POD, Kind
from sim.trace.trace import Trace
from sim.units import SECOND, Micros

if TYPE_CHECKING:
    from sim.analysis.compare import Comparison

# A real clock may tip this many requests, or this share of them if that is more, and the runs still agree.
FEW_REQUESTS = 2
MOST_EXCUSED = 0.03

Reason = Literal["late", "too-close", "check", "losses", "settings", "coarse", "unseen", "idle"]


class Doubt(NamedTuple):
    reason: Reason
    subject: str = ""  # the check or the setting that it is about


def find_doubts(result: "Comparison") -> Iterator[Doubt]:
    a, b = result.a, result.b
    if result.too_close > max(FEW_REQUESTS, MOST_EXCUSED * len(result.pairs)):
        yield Doubt("too-close")
    yield from _one_sided_failures(result)
    if result.too_close and _losses_are_far_apart(a, b):
        yield Doubt("losses")
    # Where the scenarios differ, a setting can have tipped a close call as well as the clock can.
    if result.too_close and (changed := _changed_settings(a, b)):
        yield Doubt("settings", changed[0])
    # At a high speed the tolerance is seconds long, and can hide a whole step of the shutdown.
    if result.tolerance > SECOND and any(Times(a, b, SECOND, result.slack, result.drain_moved).events()):
        yield Doubt("coarse")
    if any(not vantage_of(run).sees_inside and not _had_traffic(run) for run in (a, b)):
        yield Doubt("idle")


def _one_sided_failures(result: "Comparison") -> Iterator[Doubt]:
    for name, both in result.own_verdicts.items():
        if both.count("fail") != 1:
            continue
        if is_unseen(result.a, result.b, both):
            yield Doubt("unseen", name)
        elif _fails_plainly(name, _without_the_last_moment(result, (result.a, result.b)[both.index("fail")])):
            yield Doubt("check", name)


def _without_the_last_moment(result: "Comparison", run: Trace) -> Trace:
    """The run without the requests that were sent between the two runs' exits, if those are close together.

    A real process takes a moment to die, and the model's takes none. A request sent in that moment meets a listener in
    one run and none in the other, so there is no doubt about why it was reset there and refused here.
    """
    first, last = sorted(map(_app_exit, (result.a, result.b)))
    if last - first > result.slack:
        return run
    return replace(run, requests=[request for request in run.requests if not first < request.sent_at <= last])


def _app_exit(run: Trace) -> Micros:
    """Before Linux 6.15, an app that goes down with its container has no exit of its own in the trace."""
    exited = run.first(Kind.PROCESS_EXITED, APP) or run.first(Kind.CONTAINER_EXITED, POD)
    return exited.at if exited else 0


def _fails_plainly(name: str, run: Trace) -> bool:
    """Whether the check still fails once a few of the requests that it blames are taken out."""
    for _ in range(FEW_REQUESTS):
        witness = CHECKS[name](run).witness
        run = replace(run, requests=[request for request in run.requests if request is not witness])
    return CHECKS[name](run).verdict == "fail"


def _losses_are_far_apart(a: Trace, b: Trace) -> bool:
    """Whether one run lost far more. Among many requests, a small share of close calls can be all that a run lost."""
    fewer, more = sorted(count_requests(run)["lost"] for run in (a, b))
    return more - fewer > FEW_REQUESTS and more > 2 * fewer


def _changed_settings(a: Trace, b: Trace) -> list[str]:
    """The settings that differ between the two scenarios.

    `share_pid_namespace` is left out. A host that allows no PID namespace sets it itself, and only where it changes
    nothing.
    """
    return [key for key in differences(a.scenario, b.scenario) if key != "pod.share_pid_namespace"]


def _had_traffic(probe: Trace) -> bool:
    """Whether a request was under way after the stop signal. Without one, a probe sees little but the exit."""
    signalled = probe.time_of(Kind.STOP_SIGNAL_SENT, POD)
    return signalled is not None and any(request.ended_at > signalled for request in probe.requests)
