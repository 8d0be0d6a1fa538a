"""The named trials. Each is a small scenario with one question, because in one big run a fault would hide others."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from sim.analysis.probe.observations import Observations
from sim.errors import InputError, located
from sim.message import Message
from sim.plan import Plan
from sim.protocol.kubelet import run_hook
from sim.scenario.schema import ExtraSignal, Routing, Scenario, Traffic
from sim.scenario.settings import change, differences
from sim.units import MILLISECOND, SECOND, Micros

CONTROL = "control"
# Kubernetes promises no figure for routing lag. The trials assume 5 s in 30 s of grace, and less in a shorter one.
LEAST_LAG, MOST_LAG, GRACE_TO_LAG = SECOND // 2, 5 * SECOND, 6


class Trial(NamedTuple):
    build: Callable[[Scenario, Micros], Scenario]  # gets the user's settings and the time of the stop signal
    lacks: Callable[[Observations], Message | None]  # says what was missing, if the trial tested nothing
    # Each pair is an earlier trial and a check. If the server failed that check there, this trial can add nothing.
    pointless_after: tuple[tuple[str, str], ...] = ()
    needs_duration: bool = False  # the path must have `{ms}`
    silent: bool = False  # the trial opens a connection that never sends anything


def base_of(changes: Mapping[str, Any]) -> Scenario:
    """The scenario that the trials start from. All share its pod, and `routing-lag` uses its routing too."""
    asked = change(Scenario(), changes)
    refuse_idle_changes(Scenario(), asked, trials=True)
    lag = min(max(LEAST_LAG, asked.pod.grace // GRACE_TO_LAG), MOST_LAG)
    return change(Scenario(routing=Routing(propagation=lag)), changes)


def _with(base: Scenario, traffic: dict[str, Traffic], routing: Routing | None = None) -> Scenario:
    return replace(base, traffic=traffic, routing=routing or Routing())


def _short(base: Scenario, signal_at: Micros) -> Scenario:
    return _with(base, {"short": Traffic(in_flight=3, duration=signal_at + 500 * MILLISECOND)})


def _long(base: Scenario, signal_at: Micros) -> Scenario:
    """Two long requests hold the drain open, while new ones keep coming and show what the listener does."""
    traffic = {
        "long": Traffic(in_flight=2, duration=base.pod.grace + 60 * SECOND, idempotent=False),
        "new": Traffic(in_flight=0, rate=25, duration=50 * MILLISECOND),
    }
    return _with(base, traffic, Routing(retry="status", removed_by="readiness", probe_period=3600 * SECOND))


def _routing_lag(base: Scenario, signal_at: Micros) -> Scenario:
    return _with(base, {"late": Traffic(in_flight=0, rate=25, duration=10 * MILLISECOND)}, base.routing)


def _idle(base: Scenario, signal_at: Micros) -> Scenario:
    return _with(base, {"idle": Traffic(connection="keep-alive", idle_connections=1)})


def _busy(base: Scenario, signal_at: Micros) -> Scenario:
    """Any close of a connection can cross with a request. Retries keep that accident out of the verdict."""
    busy = Traffic(in_flight=1, rate=50, duration=350 * MILLISECOND, connection="keep-alive", idle_connections=0)
    return _with(base, {"busy": busy}, Routing(retry="status"))


def _silent(base: Scenario, signal_at: Micros) -> Scenario:
    return _with(base, {})


def _second_signal(base: Scenario, signal_at: Micros) -> Scenario:
    again = ExtraSignal(signal_at + 450 * MILLISECOND, base.pod.stop_signal)
    return replace(
        _with(base, {"short": Traffic(in_flight=2, duration=signal_at + 900 * MILLISECOND)}), signals=(again,)
    )


def _lacks_work(seen: Observations) -> Message | None:
    return None if seen.running_at(seen.signalled_at) else Message("evidence.requests.none-in-flight")


def _lacks_long_work(seen: Observations) -> Message | None:
    if any(each.traffic == "long" and each.end != "completed" for each in seen.accepted):
        return None
    return Message("evidence.trial.no-long-request")


def _lacks_arrivals(seen: Observations) -> Message | None:
    return None if seen.trace.requests else Message("evidence.routing.none-came")


def _lacks_keep_alive(seen: Observations) -> Message | None:
    if seen.open_at_the_signal("idle") or any(each.reused for each in seen.running_at(seen.signalled_at)):
        return None
    return Message("evidence.trial.no-keep-alive")


def _lacks_silent(seen: Observations) -> Message | None:
    return None if seen.open_at_the_signal("silent") else Message("evidence.trial.closed-early")


def _lacks_drain(seen: Observations) -> Message | None:
    if seen.second_signal and seen.running_at(seen.second_signal.at):
        return None
    return Message("evidence.trial.none-at-second-signal")


_NEVER_LEAVES = ("short-requests", "exit-in-time")

TRIALS = {
    "short-requests": Trial(_short, _lacks_work),
    "long-requests": Trial(_long, _lacks_long_work, (_NEVER_LEAVES,), needs_duration=True),
    "routing-lag": Trial(_routing_lag, _lacks_arrivals),
    "idle-keep-alive": Trial(_idle, _lacks_keep_alive, (_NEVER_LEAVES,)),
    "busy-keep-alive": Trial(_busy, _lacks_keep_alive, (_NEVER_LEAVES,)),
    "silent-connection": Trial(
        _silent, _lacks_silent, (_NEVER_LEAVES, ("idle-keep-alive", "exit-in-time")), silent=True
    ),
    "second-signal": Trial(_second_signal, _lacks_drain, (_NEVER_LEAVES, ("short-requests", "requests-settled"))),
}
NAMES = (CONTROL, *TRIALS)


def scenario_of(name: str, base: Scenario) -> Scenario:
    hook = run_hook(base.pod.grace, Plan(base).pre_stop, base.pod.pre_stop_fails_after)
    return replace(TRIALS[name].build(base, hook.ends_at), name=name)


def around_the_app(scenario: Scenario) -> Scenario:
    """Keep only what stands outside the container. The other settings describe the model's app, not the user's."""
    return Scenario(
        seed=scenario.seed,
        pod=replace(scenario.pod, entrypoint="exec"),
        routing=scenario.routing,
        traffic=scenario.traffic,
        checks=scenario.checks,
        signals=scenario.signals,
        name=scenario.name,
    )


def refuse_idle_changes(before: Scenario, after: Scenario, *, trials: bool) -> None:
    """Refuse a setting that a probe would ignore, so that it does not look as if it had been tested."""
    for key in differences(before, after):
        with located(key):
            if key == "pod.entrypoint" or not key.startswith(
                ("seed", "pod.", "routing.", "traffic.", "signals", "checks.")
            ):
                raise InputError("error.probe.model-setting")
            if trials and key.startswith(("traffic.", "signals")):
                raise InputError("error.probe.trial-setting")
