"""A comparison as `--json` prints it."""

from itertools import islice
from typing import Any

import sim
from sim.analysis.compare import Comparison
from sim.analysis.compare.differences import Difference, Side, difference_of
from sim.analysis.compare.pairs import EXCUSED
from sim.units import NEVER, to_seconds
from tui.compare import tables, words

MOST_IN_JSON = 1_000


def comparison_record(result: Comparison) -> dict[str, Any]:
    differences = [_difference(each) for each in islice(result.differences(), MOST_IN_JSON)]
    close = islice((pair for pair in result.pairs if pair.status in EXCUSED), MOST_IN_JSON)
    return {
        "verdict": result.verdict,
        "agree": result.agree,
        "doubts": [doubt._asdict() | {"text": words.reason(result, doubt)} for doubt in result.doubts],
        "a": sim.summarize(result.a),
        "b": sim.summarize(result.b),
        "requests": {"total": len(result.pairs)} | {status: result.counts[status] for status in tables.SIGNS},
        "too_close": result.too_close,
        "tipped_checks": result.tipped_checks,
        "tolerance": to_seconds(result.tolerance),
        "slack": to_seconds(result.slack),
        "overloaded": result.overloaded,
        "difference_count": result.difference_count,
        "first_difference": differences[0] if differences else None,
        "differences": differences,
        "close_calls": [_difference(difference_of(pair)) for pair in close],
    }


def _difference(difference: Difference) -> dict[str, Any]:
    def side(seen: Side | None) -> dict[str, Any] | None:
        return {"end": seen.end or None, "at": to_seconds(seen.at), "retried": seen.retried} if seen else None

    return {
        "at": to_seconds(difference.at if difference.at < NEVER else None),
        "topic": difference.topic,
        "subject": difference.subject,
        "a": side(difference.a),
        "b": side(difference.b),
        "text": words.sentence(difference),
    }
