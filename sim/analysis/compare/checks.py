"""The checks of two runs, side by side."""

from collections.abc import Iterator

from msgspec.structs import replace

from sim.analysis.checks import Verdict, run_checks
from sim.analysis.compare.differences import Difference, Side
from sim.analysis.compare.pairs import EXCUSED, Pair
from sim.analysis.vantage import vantage_of
from sim.trace.trace import Trace
from sim.units import NEVER

Verdicts = dict[str, tuple[Verdict, Verdict]]


def verdicts_of(a: Trace, b: Trace) -> Verdicts:
    ours, theirs = run_checks(a), run_checks(b)
    return {name: (ours[name].verdict, theirs[name].verdict) for name in ours}


def verdicts_without_close_calls(a: Trace, b: Trace, pairs: list[Pair]) -> Verdicts:
    """Judge both runs without the excused requests, and with the same slack."""
    called = [pair for pair in pairs if pair.status not in EXCUSED]
    measurement = max(a, b, key=lambda run: run.slack).measurement
    return verdicts_of(
        replace(a, requests=[pair.a for pair in called if pair.a], measurement=measurement),
        replace(b, requests=[pair.b for pair in called if pair.b], measurement=measurement),
    )


def is_unseen(a: Trace, b: Trace, both: tuple[Verdict, Verdict]) -> bool:
    """Whether a probe left the check untested. It stands outside the server, so the check may have gone either way."""
    sides = zip((a, b), both, strict=True)
    return any(verdict == "untested" and not vantage_of(run).sees_inside for run, verdict in sides)


def differing_checks(a: Trace, b: Trace, verdicts: Verdicts) -> Iterator[Difference]:
    for name, both in verdicts.items():
        if both[0] != both[1] and not is_unseen(a, b, both):
            yield Difference("check", name, Side(both[0]), Side(both[1]), NEVER)
