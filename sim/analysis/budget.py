"""How a scenario's limits spend its grace if each step takes as long as it may."""

from typing import NamedTuple

from sim.protocol.kubelet import effective_grace
from sim.scenario.distributions import Drawn, Samples, Uniform, quantile
from sim.scenario.schema import Scenario
from sim.units import NEVER, Micros


class Budget(NamedTuple):
    grace: Micros
    parts: dict[str, Micros]  # hook, keep-serving, drain, children, flush; NEVER for a step with no limit

    @property
    def spent(self) -> Micros:
        return min(NEVER, sum(self.parts.values()))

    @property
    def left(self) -> Micros:
        """Negative if the grace is overdrawn. Zero is too little as well, because SIGKILL wins a tie."""
        return self.grace - self.spent

    @property
    def fits(self) -> bool:
        """Spending exactly the grace does not fit, because SIGKILL wins a tie."""
        return self.left > 0


def budget_of(scenario: Scenario) -> Budget:
    pod, service, children = scenario.pod, scenario.service, scenario.children
    # The deadline counts from the signal, so it includes the time spent serving on.
    serving = min(service.keep_serving, service.drain_deadline)
    parts = {
        "hook": min(_longest(pod.pre_stop), pod.pre_stop_fails_after),
        "keep-serving": serving,
        "drain": NEVER if service.drain_deadline >= NEVER else service.drain_deadline - serving,
        "children": children.wait_limit if children.count and children.forward else 0,
        "flush": service.flush_limit,
    }
    return Budget(effective_grace(pod.grace), parts)


def _longest(duration: Drawn) -> Micros:
    """The longest time that can be drawn. For a distribution with no upper bound, its p99 stands in."""
    match duration:
        case Uniform():
            return duration.max
        case Samples():
            return duration.samples[-1]
    return quantile(duration, 0.99)
