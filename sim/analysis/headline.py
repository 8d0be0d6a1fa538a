"""The one verdict on a whole run, which every view shows."""

from typing import Literal, NamedTuple

from sim.analysis.checks import Check, run_checks
from sim.analysis.outcomes import count_losses, flush_result
from sim.analysis.probe.findings import findings_of
from sim.trace.requests import Loss
from sim.trace.trace import Trace

# "lossy" passes too. It is kept apart so that a run that loses anything never looks like one that loses nothing.
Outcome = Literal["pass", "lossy", "fail"]


class Headline(NamedTuple):
    checks: dict[str, Check]
    requests: int
    losses: dict[Loss, int]
    flush_lost: bool  # the last logs and metrics never arrived
    findings: int  # of a probe

    def named(self, verdict: str) -> list[str]:
        return [name for name, check in self.checks.items() if check.verdict == verdict]

    @property
    def outcome(self) -> Outcome:
        if self.findings or self.named("fail"):
            return "fail"
        return "lossy" if self.flush_lost or any(self.losses.values()) else "pass"


def headline_of(trace: Trace) -> Headline:
    findings = len(findings_of(trace)) if trace.source == "probe" else 0
    flush_lost = flush_result(trace) == "timed-out"
    return Headline(run_checks(trace), len(trace.requests), count_losses(trace), flush_lost, findings)
