"""What a slow proxy can lose, even if no run of a sweep happened to draw one.

A proxy that catches up after the listener has closed loses every request that it sends meanwhile. If that happens in
one run of a hundred, a sweep sees it twice or not at all, and the bursts that it sees are mostly far smaller than the
average burst. An interval made from those alone is too low. But the scenario states how the lag is distributed, so the
size of a larger burst is known, and the upper bound allows for one of that size.
"""

from sim.protocol.retry import is_retried
from sim.scenario.distributions import Drawn, Exponential, LogNormal, quantile
from sim.scenario.schema import Scenario
from sim.trace.requests import End, Request
from sim.units import SECOND
from sim.whatif.sweep.totals import Totals

# With fewer runs that lose anything, a lag that has no maximum gives no upper bound.
FEWEST_LOSSY_RUNS = 10
# The bound allows for the largest burst that this many sweeps would typically see between them.
_SWEEPS = 4
# A new connection meets this end during the drain, for each kind of admission. After the exit it is refused.
_LATE_ENDS: dict[str, End] = {"close": "refused", "reject": "rejected", "stop-accepting": "reset", "open": "refused"}


def has_tail(duration: Drawn) -> bool:
    return isinstance(duration, LogNormal | Exponential)


def losing_if_late(scenario: Scenario) -> list[str]:
    """Return the classes that lose a request if a proxy sends it after admission has closed."""
    end = _LATE_ENDS[scenario.service.admission]
    return [
        name
        for name, traffic in scenario.traffic.items()
        if traffic.rate and traffic.connection != "direct"
        if not is_retried(scenario, Request(name, number=1, proxy=1, sent_at=1, work=0, end=end))
    ]


def unseen_bursts(scenario: Scenario, totals: Totals) -> dict[str, float]:
    """Estimate how many more requests of each class one very slow proxy would lose than a usual one."""
    lag, proxies = scenario.routing.propagation, scenario.routing.proxies
    slow = quantile(lag, 1 - 1 / (_SWEEPS * totals.runs * proxies))
    late = max(0, slow - max(totals.least_cover, quantile(lag, 0.5)))
    return {name: scenario.traffic[name].rate / proxies * late / SECOND for name in losing_if_late(scenario)}


def without_upper_bound(scenario: Scenario, totals: Totals) -> list[str]:
    """Return the classes whose mean loss may come nearly all from runs too rare to have been seen."""
    too_few = totals.runs_with["loss"] < FEWEST_LOSSY_RUNS
    return losing_if_late(scenario) if too_few and has_tail(scenario.routing.propagation) else []
