"""Changes that might repair a setting which a chain of causes points to. They are guesses until they have been run."""

from collections.abc import Callable
from math import ceil
from typing import Any

from sim.analysis.outcomes import ended_by_deadline
from sim.scenario.distributions import quantile
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting
from sim.trace.events import POD, Kind
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND, Micros

Changes = dict[str, Any]

_USUAL_HOOK = 5 * SECOND
_CLEANUP = 5 * SECOND  # The textbook shutdown leaves this much time for the children and the flush.


def remedies(trace: Trace, keys: list[str]) -> list[Changes]:
    """Yield changes to try. A key's default is that of a correct service, so it comes before asking for more time."""
    defaults = [{key: setting(Scenario(), key).written} for key in keys if key not in _REMEDIES]
    return defaults + [remedy for key in keys if key in _REMEDIES for remedy in _REMEDIES[key](trace)]


def _seconds(time: Micros) -> str:
    return f"{ceil(time / SECOND)}s"


def _signalled_at(trace: Trace) -> Micros:
    return trace.time_of(Kind.STOP_SIGNAL_SENT, POD) or 0


def _serve_longer(trace: Trace) -> list[Changes]:
    """Serve on until the slowest likely proxy has caught up, and not only the slowest proxy of this run."""
    routing = trace.scenario.routing
    lag = (trace.time_of(Kind.ENDPOINT_REMOVED) or 0) + quantile(routing.propagation, 0.999) - _signalled_at(trace)
    needed = max(lag, 0) + SECOND
    if needed == trace.scenario.service.keep_serving:
        needed *= 2
    return [{"service.keep_serving": _seconds(needed)}]


def _fit_the_drain(trace: Trace) -> list[Changes]:
    """Shorten the drain if the app was killed. Otherwise lengthen it, and the grace with it."""
    start, grace = _signalled_at(trace), trace.scenario.pod.grace
    if trace.first(Kind.SIGKILL_SENT, POD) or not trace.first(Kind.CONTAINER_EXITED, POD):
        room = grace - start - min(_CLEANUP, grace // 5)
        return [{"service.drain_deadline": f"{room // SECOND}s"}] if room >= SECOND else []
    needed = _all_done_by(trace) + SECOND
    longer = [{"service.drain_deadline": _seconds(grace - start - _CLEANUP)}] if grace > start + _CLEANUP else []
    if needed > start + trace.scenario.service.drain_deadline:
        longer.append({"service.drain_deadline": _seconds(needed - start), "pod.grace": _seconds(needed + _CLEANUP)})
    return longer


def _all_done_by(trace: Trace) -> Micros:
    """Return the time by which all the requests that the deadline ended would have been done."""
    given_up = [each for each in trace.unserved if ended_by_deadline(trace, each) and each.work < NEVER]
    queued = sum(each.work for each in given_up if each.started_at is None)
    ends = [(each.ended_at if each.started_at is None else each.started_at) + each.work for each in given_up]
    return max(ends, default=0) + queued // max(1, trace.scenario.service.concurrency)


def _more_grace(trace: Trace, hook: Micros = 0) -> list[Changes]:
    service, children = trace.scenario.service, trace.scenario.children
    limits = service.drain_deadline + service.flush_limit + (children.wait_limit if children.count else 0)
    return [{"pod.grace": _seconds((hook or _signalled_at(trace)) + limits + SECOND)}] if limits < NEVER else []


def _afford_the_hook(trace: Trace) -> list[Changes]:
    if any(ended.detail == "overran" for ended in trace.all(Kind.HOOK_ENDED, POD)):
        pod, hook = trace.scenario.pod, quantile(trace.scenario.pod.pre_stop, 0.999)
        room = pod.grace - _USUAL_HOOK - _CLEANUP
        shorter = {"pod.pre_stop": _seconds(_USUAL_HOOK)}
        fitted = [shorter | {"service.drain_deadline": _seconds(room)}] if room > 0 else []
        return [shorter, *(_more_grace(trace, hook) if hook < NEVER else []), *fitted]
    return _fit_the_drain(trace) + _more_grace(trace)


def _wait_for_children(trace: Trace) -> list[Changes]:
    slowest = quantile(trace.scenario.children.exit_takes, 0.999)
    longer = [{"children.wait_limit": _seconds(slowest + SECOND)}] if slowest < NEVER else []
    return [{"children.wait_limit": "3s"}, *longer]


_REMEDIES: dict[str, Callable[[Trace], list[Changes]]] = {
    "pod.grace": _more_grace,
    "pod.pre_stop": _afford_the_hook,
    "pod.stop_signal": lambda trace: [{"pod.stop_signal": trace.scenario.service.graceful_signal}],
    "routing.probe_period": lambda _: [{"routing.probe_period": "2s", "routing.probe_threshold": 2}],
    "routing.retry": lambda _: [{"routing.retry": policy} for policy in ("connect", "idempotent", "status")],
    "service.drain_deadline": _fit_the_drain,
    "service.keep_serving": _serve_longer,
    "children.wait_limit": _wait_for_children,
    "sidecar.kind": lambda _: [{"sidecar.kind": "native"}],
    # These keys describe the world and not the service, so changing them would be no fix.
    "signals": lambda _: [],
    "faults": lambda _: [],
}
