"""One run in a few figures: what `run --json` prints."""

from typing import Any

import msgspec

from sim.analysis import outcomes
from sim.analysis.headline import Headline, headline_of
from sim.trace.events import POD, Kind
from sim.trace.trace import Trace
from sim.units import to_seconds


def summarize(trace: Trace) -> dict[str, Any]:
    """Times are scenario seconds, or None for what never happened."""
    return summary_of(trace, headline_of(trace))


def summary_of(trace: Trace, headline: Headline) -> dict[str, Any]:
    """The same summary, for a caller that has already judged the run."""
    summary = {
        "source": trace.source,
        "scenario": trace.scenario.name,
        "seed": trace.scenario.seed,
        "verdict": headline.outcome,
        "stop_signal_at": to_seconds(trace.time_of(Kind.STOP_SIGNAL_SENT, POD)),
        "sigkill_at": to_seconds(trace.time_of(Kind.SIGKILL_SENT, POD)),
        "exit_at": to_seconds(trace.time_of(Kind.CONTAINER_EXITED, POD)),
        "exit_code": outcomes.exit_code(trace),
        "requests": outcomes.count_requests(trace),
        "losses": headline.losses,
        "jobs": outcomes.count_jobs(trace),
        "children": outcomes.count_children(trace),
        "flush": outcomes.flush_result(trace),
        "checks": {
            name: {"verdict": check.verdict, "evidence": str(check.evidence)} for name, check in headline.checks.items()
        },
    }
    if taken := trace.measurement:
        summary["measurement"] = msgspec.structs.asdict(taken) | {"lateness": to_seconds(taken.lateness)}
    return summary
