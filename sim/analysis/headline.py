"""The one verdict on a whole run. Screens, exports and the exit status all take it from here."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from sim.analysis.checks import Check, run_checks
from sim.analysis.outcomes import count_losses, flush_was_lost, sidecar_was_killed
from sim.analysis.vantage import vantage_of
from sim.scenario.limits import leaves_out_in_flight
from sim.trace.requests import Loss
from sim.trace.trace import Trace

if TYPE_CHECKING:
    from sim.analysis.probe.findings import Finding

# "lossy" passes too. It is kept apart so that a run that loses anything never looks like one that loses nothing.
Outcome = Literal["pass", "lossy", "fail"]

# A flaw fails no check and loses no request, but the run does not earn a ✓.
_FLAWS: dict[str, Callable[[Trace], bool]] = {
    "flush-lost": flush_was_lost,
    "sidecar-killed": sidecar_was_killed,
    "in-flight-left-out": lambda trace: leaves_out_in_flight(trace.scenario),
}


class Headline(NamedTuple):
    checks: dict[str, Check]
    requests: int
    losses: dict[Loss, int]
    flaws: list[str]  # These are keys of _FLAWS.
    findings: "Sequence[Finding]"  # the faults that a probe found

    def named(self, verdict: str) -> list[str]:
        """The names of the checks that have this verdict."""
        return [name for name, check in self.checks.items() if check.verdict == verdict]

    @property
    def drain_was_tested(self) -> bool:
        return self.checks["requests-settled"].verdict != "untested" or any(self.losses.values())

    @property
    def outcome(self) -> Outcome:
        if self.findings or self.named("fail"):
            return "fail"
        return "lossy" if self.flaws or any(self.losses.values()) else "pass"


def headline_of(trace: Trace) -> Headline:
    findings = vantage_of(trace).findings(trace)
    flaws = [name for name, has in _FLAWS.items() if has(trace)]
    return Headline(run_checks(trace), len(trace.requests), count_losses(trace), flaws, findings)
