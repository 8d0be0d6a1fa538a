"""The outcomes of two runs in two columns."""

from collections import Counter
from collections.abc import Iterator

from sim.analysis.compare import Comparison
from sim.analysis.compare.differences import Side, difference_of
from sim.analysis.compare.pairs import Pair, Status
from sim.analysis.outcomes import child_ends, count_losses, exit_code, job_outcomes
from sim.trace.events import POD, Kind
from sim.trace.requests import LOSSES
from sim.trace.trace import Trace
from tui.compare.words import APART, CLOSE, TAGS, UNKNOWN, exact, outcome
from tui.kit.lines import FAINT, MUTED, Line, Span, fit, glyph
from tui.text import say

_SAME = Span("=", FAINT)
SIGNS: dict[Status, Span] = {"same": _SAME, "differs": APART, "late": APART, "close": CLOSE, "follows": CLOSE}
_HEAD, _COLUMN = 23, 26  # These are widths, in cells.
_TIMES = {"stop-signal": Kind.STOP_SIGNAL_SENT, "sigkill": Kind.SIGKILL_SENT, "exit": Kind.CONTAINER_EXITED}


def row(head: str, a: Line, sign: Span, b: Line, style: str = "") -> Line:
    return [*fit([Span(f" {head}", style)], _HEAD), *fit(a, _COLUMN), sign, Span("  "), *fit(b, _COLUMN)]


def heading(title: str) -> Line:
    return row(title, [TAGS[0]], Span(" "), [TAGS[1]], "bold")


def outcomes(result: Comparison) -> list[Line]:
    return [heading(say("compare.title.outcomes")), *_times(result), *_ends(result), *_checks(result)]


def _times(result: Comparison) -> list[Line]:
    lines = []
    apart = {each.subject for each in result.others if each.topic == "event" and _is_the_pods(each.a or each.b)}
    for name, kind in _TIMES.items():
        times = [run.time_of(kind, POD) for run in (result.a, result.b)]
        if times != [None, None]:
            a, b = ([Span("–", MUTED) if time is None else Span(exact(time))] for time in times)
            sign = CLOSE if result.drain_moved and kind is Kind.CONTAINER_EXITED else _SAME
            lines.append(row(say(f"compare.{name}"), a, APART if kind in apart else sign, b))
    return lines


def _is_the_pods(side: Side | None) -> bool:
    return side is not None and side.event is not None and side.event.subject == POD


def _ends(result: Comparison) -> list[Line]:
    apart = {each.topic for each in result.others}
    runs = result.a, result.b
    codes = [[Span("–" if code is None else str(code))] for code in map(exit_code, runs)]
    lines = [row(say("compare.exit-code"), codes[0], APART if "exit-code" in apart else _SAME, codes[1])]
    if result.pairs:
        a, b = ([Span(f"{len(run.requests):,}")] for run in runs)
        lines += [row(say("word.requests"), a, SIGNS[result.request_status], b), *_losses(result)]
    for topic, name, ends_of in (("job", "jobs", _job_ends), ("child", "children", child_ends)):
        a, b = (_counted(Counter(ends_of(run).values())) for run in runs)
        if a or b:
            # A probe may not see jobs or children. Its empty side is then marked as unknown, and not as different.
            lines.append(row(say(f"word.{name}"), a, APART if topic in apart else _SAME if a and b else UNKNOWN, b))
    return lines


def _losses(result: Comparison) -> Iterator[Line]:
    """Yield a row for each way in which either run lost requests. The ways differ too much to be added up."""
    both = count_losses(result.a), count_losses(result.b)
    for loss in LOSSES:
        if loss == "cut_off" or any(losses[loss] for losses in both):
            key = "word.loss.cancelled-brief" if loss == "cancelled" else f"word.loss.{loss}"
            a, b = ([Span(say(key, n=losses[loss]), "" if losses[loss] else MUTED)] for losses in both)
            yield row("", a, Span(" "), b)


def _job_ends(run: Trace) -> dict[str, str]:
    return {job: ended.end for job, ended in job_outcomes(run).items()}


def _counted(ends: Counter[str]) -> Line:
    """The counts of each end. A single end is named; several show only their glyphs, to fit the column."""
    return [
        part
        for end, count in sorted(ends.items())
        for part in (glyph(end), Span(f" {count:,} {say(f'word.{end}') if len(ends) == 1 else ''} "))
    ]


def _checks(result: Comparison) -> list[Line]:
    """Show each run's own verdicts, so that a check which a close call tipped stays in sight."""
    lines = []
    for name, (a, b) in result.own_verdicts.items():
        status = result.check_status(name)
        lines.append(row(name, outcome(Side(a)), UNKNOWN if status == "unseen" else SIGNS[status], outcome(Side(b))))
    return lines


def request_row(pair: Pair, head: str, timed: bool) -> Line:
    _, _, a, b, _ = difference_of(pair)
    return row(head, outcome(a, timed), SIGNS[pair.status], outcome(b, timed))


def requests(result: Comparison) -> list[Line]:
    """The table of requests, in which those that fared alike share a line."""
    fates = [
        (pair.status, pair.a and (pair.a.end, pair.a.retried), pair.b and (pair.b.end, pair.b.retried))
        for pair in result.pairs
    ]
    examples = dict(zip(fates, result.pairs, strict=True))
    lines = [heading(say("compare.title.requests"))]
    for fate, count in sorted(Counter(fates).most_common(), key=lambda counted: list(SIGNS).index(counted[0][0])):
        head = say(f"compare.status.{fate[0]}", count=count)
        lines.append(request_row(examples[fate], head, timed=False))
    return lines if result.pairs else []
