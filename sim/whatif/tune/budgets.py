"""Turns a wait and a deadline into a whole budget: the hooks, the app's settings, and the grace that follows."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from sim.analysis.outcomes import was_killed
from sim.scenario.distributions import LONGEST
from sim.scenario.limits import check_whole
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting
from sim.units import NEVER, SECOND, Micros
from sim.whatif.tune.worst_case import ceiling, exit_at_limits, slowest_exit, spending, whole_seconds

PRE_STOP, KEEP_SERVING, DRAIN, GRACE = "pod.pre_stop", "service.keep_serving", "service.drain_deadline", "pod.grace"
SIDECAR_HOOK = "sidecar.pre_stop"

# A wait has one of four purposes. "routing": the proxies catch up. "drains": requests end that no deadline can save.
# "pools": keep-alive pools empty. "thins": so many requests are served first that the same losses are a small share.
Purpose = Literal["routing", "drains", "pools", "thins"]


class Candidate(NamedTuple):
    """Figures are whole seconds, as the kubelet's grace and sleep are. A figure whose key is held is ignored."""

    waits_in: str | None  # This is PRE_STOP or KEEP_SERVING, or None if both are held.
    wait: int
    drain: int  # The drain counts from the end of keep-serving.
    spare: int = 0  # The grace is this much longer than the slowest exit needs.
    purpose: Purpose = "routing"


class Budgets:
    def __init__(self, given: Scenario, held: Collection[str], longest_work: int) -> None:
        self.given, self.held, self._longest_work = given, held, longest_work
        delay = given.service.handler_delay
        self.least_hook = delay // SECOND + 1 if 0 < delay < NEVER else 0

    def limits_of(self, candidate: Candidate) -> Scenario:
        """Return the scenario with the candidate's hooks and deadline, and its grace as it was."""
        given, held = self.given, self.held
        pod, service, sidecar = given.pod, given.service, given.sidecar
        if PRE_STOP not in held:
            hook = candidate.wait if candidate.waits_in == PRE_STOP else self.least_hook
            pod = replace(pod, pre_stop=hook * SECOND)
        if candidate.waits_in == KEEP_SERVING:
            service = replace(service, keep_serving=candidate.wait * SECOND)
        if DRAIN not in held:
            serving = whole_seconds(service.keep_serving) if service.keep_serving < NEVER else 0
            service = replace(service, drain_deadline=(serving + candidate.drain) * SECOND)
        if sidecar.kind == "ordinary" and SIDECAR_HOOK not in held:
            # An ordinary sidecar is stopped alongside the app, so its own hook must keep it up past the deadline.
            drain = service.drain_deadline if service.drain_deadline < NEVER else self._longest_work * SECOND
            missing = min(ceiling(pod.pre_stop), LONGEST) + drain - sidecar.exit_takes
            sidecar = replace(sidecar, pre_stop=max(0, missing // SECOND + 1) * SECOND)
        return replace(given, pod=pod, service=service, sidecar=sidecar)

    def tightest(self, candidate: Candidate) -> Scenario:
        """Set the grace to the first whole second after the slowest exit, since SIGKILL wins a tie."""
        scenario = self.limits_of(candidate)
        slowest = slowest_exit(scenario)
        needed = sum(spending(slowest).values())
        if needed >= LONGEST or was_killed(slowest):
            # No grace is enough. Leave time for what does end, so that a run shows what does not.
            ending = [ceiling(scenario.pod.pre_stop), scenario.service.drain_deadline]
            needed = max(scenario.pod.grace, sum(time for time in ending if time < NEVER) + 5 * SECOND) - SECOND
        seconds = max(needed // SECOND + 1 + candidate.spare, whole_seconds(longest_hook(scenario)))
        return with_grace(scenario, seconds)

    def recommended(self, candidate: Candidate) -> Scenario:
        """Set a grace that covers every step's own limit. It costs nothing when the pod exits sooner."""
        if GRACE in self.held:
            return check_whole(self.limits_of(candidate))
        tightest = self.tightest(candidate)
        seconds = max(tightest.pod.grace // SECOND, exit_at_limits(tightest) // SECOND + 1)
        return check_whole(with_grace(tightest, seconds))

    def within_held_grace(self, candidate: Candidate) -> Candidate:
        """Shorten the drain until it fits a held grace. The confirmation then shows whether it is enough."""
        over = (self.tightest(candidate).pod.grace - self.given.pod.grace) // SECOND if GRACE in self.held else 0
        return candidate._replace(drain=max(1, candidate.drain - max(0, over)))

    def changes_of(self, tuned: Scenario) -> dict[str, Any]:
        """Return the budget as dotted keys, as `--set` takes them."""
        serving = [KEEP_SERVING] if tuned.service.keep_serving or self.given.service.keep_serving else []
        sidecar = [SIDECAR_HOOK] if tuned.sidecar.kind == "ordinary" else []
        written = {key: setting(tuned, key).written for key in (PRE_STOP, *serving, DRAIN, GRACE, *sidecar)}
        # A held distribution is left out.
        return {key: value for key, value in written.items() if isinstance(value, str)}


def longest_hook(scenario: Scenario) -> Micros:
    """The API refuses a pod in which a container's sleep is longer than the grace. A hook that hangs is no sleep."""
    sidecar = 0 if scenario.sidecar.kind == "none" else scenario.sidecar.pre_stop
    return max([hook for hook in (0, scenario.pod.pre_stop, sidecar) if isinstance(hook, int) and hook < NEVER])


def with_grace(scenario: Scenario, seconds: int) -> Scenario:
    return replace(scenario, pod=replace(scenario.pod, grace=min(seconds * SECOND, LONGEST)))
