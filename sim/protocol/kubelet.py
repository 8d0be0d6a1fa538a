"""The kubelet's arithmetic, as in `killContainer` of Kubernetes 1.36. Times count from the pod's deletion."""

from typing import Literal, NamedTuple

from sim.units import NEVER, SECOND, Micros

# The documented "2 second extension" is really a floor on the time between the two signals.
MINIMUM_AFTER_SIGNAL = 2 * SECOND
# How long a readiness probe waits for its answer, by default.
PROBE_TIMEOUT = SECOND


class Hook(NamedTuple):
    ends_at: Micros
    result: Literal["done", "failed", "overran"]


def effective_grace(grace: Micros) -> Micros:
    """The grace period that the kubelet uses. Even a forced deletion gets one second."""
    return max(SECOND, grace)


def run_hook(grace: Micros, takes: Micros, fails_after: Micros = NEVER) -> Hook:
    """When the kubelet stops waiting for a preStop hook, and why."""
    if min(takes, fails_after) > effective_grace(grace):
        return Hook(effective_grace(grace), "overran")
    return Hook(fails_after, "failed") if fails_after <= takes else Hook(takes, "done")


def _grace_left(grace: Micros, hook_ended_at: Micros) -> Micros:
    return effective_grace(grace) - _whole_seconds(hook_ended_at)


def last_turn(grace: Micros, hook_ended_at: Micros) -> Micros:
    """When a native sidecar stops waiting for the app's container to exit."""
    return hook_ended_at + _grace_left(grace, hook_ended_at)


def kill_time(grace: Micros, hook_ended_at: Micros, signalled_at: Micros) -> Micros:
    """When SIGKILL is due. Only a native sidecar is signalled later than its hook ends."""
    left = _grace_left(grace, hook_ended_at) - _whole_seconds(signalled_at - hook_ended_at)
    return signalled_at + max(MINIMUM_AFTER_SIGNAL, left)


def _whole_seconds(time: Micros) -> Micros:
    """The kubelet rounds the time spent down to whole seconds, so a fraction of a second costs no grace."""
    return time // SECOND * SECOND
