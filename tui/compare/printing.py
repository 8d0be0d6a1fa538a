"""A comparison in print."""

from itertools import islice

from sim.analysis.compare import Comparison
from tui.compare import tables, words
from tui.compare.lanes import PairedLanes
from tui.kit.lines import MUTED, Line, Span, hanging, to_text
from tui.kit.output import console
from tui.text import say

MOST_PRINTED = 8


def print_comparison(lanes: PairedLanes) -> None:
    out, result = console(), lanes.result
    width, first = min(max(out.width, 60), 160), result.first
    names = [words.name_line(tag, run) for tag, run in zip(words.TAGS, (result.a, result.b), strict=True)]
    parts = [
        names,
        words.changed_settings(result),
        ([lanes.pointer(width, first.at, say("compare.part-here"))] if first else []) + lanes.draw(width),
        tables.outcomes(result),
        tables.requests(result),
        _differences(result, width),
        hanging([Span(" ")], rules, width, MUTED) if (rules := words.rules(result)) else [],
        words.doubts(result, width),
    ]
    for line in words.paragraphs(*parts, [[Span(" "), *words.verdict(result)]]):
        text = to_text(line)
        text.rstrip()
        out.print(text, soft_wrap=True)


def _differences(result: Comparison, width: int) -> list[Line]:
    if not result.difference_count:
        return []
    lines = [[Span(" " + say("compare.title.differences"), "bold")]]
    for difference in islice(result.differences(), MOST_PRINTED):
        lines += words.difference_lines(difference, width)
    if (more := result.difference_count - MOST_PRINTED) > 0:
        lines.append([Span(" " * 11 + say("compare.more", count=more), MUTED)])
    return lines
