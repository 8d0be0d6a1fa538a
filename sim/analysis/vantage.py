"""The one place that asks whether a trace is a probe's.

The model and a real run record from inside the app, whose code the scenario describes. A probe records from outside a
server of which it knows nothing. Most of the analysis holds for both. All that does not is a field of `Vantage`, so
other code asks `vantage_of(trace)` and never looks at `trace.source` to find a probe.

The probe's own modules are imported only when a probe's trace turns up. They build on the general checks and causes,
and a run of the model does not pay for loading them.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sim.trace.requests import Request
from sim.trace.trace import Trace

if TYPE_CHECKING:
    from sim.analysis.causes.links import Chain
    from sim.analysis.checks import Check
    from sim.analysis.probe.findings import Finding


class Vantage(NamedTuple):
    """Where a trace was recorded from, and what follows from that for its analysis."""

    # Whether the app's own steps, calls and handlers were recorded. If so, what is absent did not happen.
    sees_inside: bool
    # Whether the scenario describes the app, so that the model can run it again with other settings.
    model_applies: bool
    checks: "Mapping[str, Callable[[Trace], Check]]"  # these replace the general checks of the same names
    chain: "Callable[[Trace, Request | str], Chain] | None"  # this replaces the general chains of causes
    findings: "Callable[[Trace], Sequence[Finding]]"


INSIDE = Vantage(sees_inside=True, model_applies=True, checks={}, chain=None, findings=lambda _: ())


def vantage_of(trace: Trace) -> Vantage:
    if trace.source != "probe":
        return INSIDE
    from sim.analysis.probe.vantage import OUTSIDE

    return OUTSIDE
