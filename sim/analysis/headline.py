"""The one verdict on a whole run. Screens, exports and the exit status all take it from here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from sim.analysis.checks import Check, run_checks
from sim.analysis.outcomes import count_losses, flush_result
from sim.analysis.vantage import vantage_of
from sim.trace.requests import Loss
from sim.trace.trace import Trace

if TYPE_CHECKING:
    from sim.analysis.probe.findings import Finding

# "lossy" passes too. It is kept apart so that a run that loses anything never looks like one that loses nothing.
Outcome = Literal["pass", "lossy", "fail"]


class Headline(NamedTuple):
    checks: dict[str, Check]
    requests: int
    losses: dict[Loss, int]
    flush_lost: bool  # the last logs and metrics never arrived
    findings: "Sequence[Finding]"  # the faults that a probe found

    def named(self, verdict: str) -> list[str]:
        """The names of the checks that have this verdict."""
        return [name for name, check in self.checks.items() if check.verdict == verdict]

    @property
    def outcome(self) -> Outcome:
        if self.findings or self.named("fail"):
            return "fail"
        return "lossy" if self.flush_lost or any(self.losses.values()) else "pass"


def headline_of(trace: Trace) -> Headline:
    findings = vantage_of(trace).findings(trace)
    flush_lost = flush_result(trace) == "timed-out"
    return Headline(run_checks(trace), len(trace.requests), count_losses(trace), flush_lost, findings)
