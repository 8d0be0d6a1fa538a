"""Doing something to a pod in the middle of a run. The result is a scenario whose run has the same past."""

from typing import Any

from sim.errors import InputError
from sim.scenario.durations import write_duration
from sim.scenario.schema import Scenario
from sim.scenario.settings import change, setting
from sim.trace.events import APP, POD, Kind
from sim.trace.trace import Trace
from sim.units import MILLISECOND, Micros, show_time


def takes_effect(now: Micros) -> Micros:
    """Return the next whole millisecond. At `now` itself, a tie could put the act before what the user has seen."""
    return (now // MILLISECOND + 1) * MILLISECOND


def send_signal(trace: Trace, now: Micros, signal: str) -> Scenario:
    return _with_one_more(trace, now, "signals", signal=signal)


def take_telemetry_down(trace: Trace, now: Micros) -> Scenario:
    if _has_happened(trace, Kind.FAULT, APP, now):
        raise InputError("error.intervene.telemetry-down")
    return _with_one_more(trace, now, "faults", kind="telemetry-down")


def hang_child(trace: Trace, now: Micros, preferred: str = "") -> Scenario:
    """Hang the child named `preferred` if it can still hang, or else the first child that can."""
    children = [started.subject for started in trace.all(Kind.PROCESS_STARTED) if started.detail == APP]
    able = [
        child
        for child in children
        if not any(_has_happened(trace, kind, child, now) for kind in (Kind.PROCESS_EXITED, Kind.FAULT))
    ]
    if not able:
        raise InputError("error.intervene.no-child")
    number = children.index(preferred if preferred in able else able[0]) + 1
    return _with_one_more(trace, now, "faults", kind="child-hangs", child=number)


def _has_happened(trace: Trace, kind: Kind, subject: str, now: Micros) -> bool:
    at = trace.time_of(kind, subject)
    return at is not None and at <= takes_effect(now)


def _with_one_more(trace: Trace, now: Micros, key: str, **item: Any) -> Scenario:
    if trace.source != "model":
        raise InputError("error.intervene.not-the-model")
    if _has_happened(trace, Kind.CONTAINER_EXITED, POD, now):
        raise InputError("error.intervene.too-late", at=show_time(now))
    item["at"] = write_duration(takes_effect(now))
    return change(trace.scenario, {key: [*setting(trace.scenario, key).written, item]})
