"""What is compared, whether it agrees, and each difference in a sentence."""

from sim.analysis.compare import Comparison
from sim.analysis.compare.differences import Difference, Side
from sim.analysis.compare.doubts import MOST_EXCUSED, Doubt
from sim.analysis.narration import describe
from sim.analysis.outcomes import count_requests
from sim.reading.names import printable
from sim.scenario.settings import settings
from sim.scenario.writing import inline
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND, Micros
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.marks import AMBER, BLUE, GREEN, MARKS, PURPLE, RED
from tui.text import say
from tui.text.labels import source_of

TAGS = Span("A ", f"bold {BLUE}"), Span("B ", f"bold {PURPLE}")
CLOSE, APART = Span("≈", f"bold {AMBER}"), Span("≠", f"bold {RED}")
UNKNOWN = Span(MARKS["inconclusive"].glyph, f"bold {MARKS['inconclusive'].colour}")


def exact(time: Micros) -> str:
    """A time with two or three decimals. Two runs can differ by less than the tenth of a second shown elsewhere."""
    return f"{time / SECOND:.{3 if 0 < time < SECOND // 10 else 2}f} s"


def paragraphs(*parts: list[Line]) -> list[Line]:
    """Join the parts that are not empty, with an empty line between them."""
    return [line for part in parts if part for line in ([], *part)][1:]


def name_line(tag: Span, trace: Trace) -> Line:
    about = say("run.heading", source=source_of(trace), seed=trace.scenario.seed)
    if taken := trace.measurement:
        about += f" · {taken.speed:g}×" + (f" · {printable(taken.system)}" if taken.system else "")
    return [Span(" "), tag, Span(printable(trace.scenario.name), "bold"), Span(about, MUTED)]


def verdict(result: Comparison) -> Line:
    mark = {"agree": Span("✓", f"bold {GREEN}"), "differ": APART, "inconclusive": UNKNOWN}[result.verdict]
    line = [Span(f"{mark.text} {say(f'compare.{result.verdict}', count=result.difference_count)}", mark.style)]
    if result.slack:
        close = say("compare.too-close", close=result.too_close, total=len(result.pairs))
        line += [Span(" · ", MUTED), Span(close, MUTED)]
    return line


def reason(result: Comparison, doubt: Doubt) -> str:
    """Why the comparison is inconclusive, and what to do about it."""
    return say(
        f"compare.doubt.{doubt.reason}",
        subject=printable(doubt.subject),
        close=result.too_close,
        total=len(result.pairs),
        share=MOST_EXCUSED,
        a=count_requests(result.a)["lost"],
        b=count_requests(result.b)["lost"],
        **_exactness(result),
    )


def doubts(result: Comparison, width: int, most: int | None = None) -> list[Line]:
    """Why the verdict is inconclusive. Runs that agree still name a check that a close call tipped."""
    notes = [(UNKNOWN, reason(result, doubt)) for doubt in result.doubts]
    if result.agree and result.tipped_checks:
        notes.append((CLOSE, say("compare.tipped", subject=", ".join(result.tipped_checks))))
    return [line for sign, note in notes[:most] for line in hanging([Span(" "), sign, Span(" ")], note, width)]


def rules(result: Comparison) -> str:
    """How exact the comparison was."""
    return say("compare.rules", **_exactness(result)) if result.slack else ""


def _exactness(result: Comparison) -> dict[str, str]:
    return {"tolerance": exact(result.tolerance), "slack": exact(result.slack), "lateness": exact(result.lateness)}


def changed_settings(result: Comparison) -> list[Line]:
    """A line for each setting that differs. A class of traffic that only one run has takes a single line."""
    ours, theirs = (settings(run.scenario) for run in (result.a, result.b))
    changed = {}
    for key in ours | theirs:
        if key not in ours or key not in theirs:
            changed[key.rpartition(".")[0]] = [
                say("compare.present" if key in each else "compare.absent") for each in (ours, theirs)
            ]
        elif ours[key].held != theirs[key].held:
            changed[key] = [printable(inline(each[key].written)) for each in (ours, theirs)]
    return [
        [Span(f" {printable(key)}  ", AMBER), TAGS[0], Span(f"{a}  "), TAGS[1], Span(b)]
        for key, (a, b) in changed.items()
    ]


def outcome(side: Side | None, timed: bool = True) -> Line:
    """How a request, a job or a child ended in one run."""
    if side is None:
        return [Span(f"– {say('compare.not-here')}", MUTED)]
    mark, word = MARKS["retried" if side.retried else side.end], say(f"word.{side.end}")
    at = [Span(f" {exact(side.at)}", MUTED)] if timed and side.at is not None else []
    return [Span(f"{mark.glyph} ", mark.colour), Span(say("compare.retried", end=word) if side.retried else word), *at]


def sentence(difference: Difference) -> str:
    topic, subject, a, b, _ = difference
    if topic == "event":
        event = next(side.event for side in (a, b) if side and side.event)
        if a and b:
            return say("compare.event.both", what=describe(event), a=exact(a.at or 0), b=exact(b.at or 0))
        return say("compare.event.one", what=describe(event), run="A" if a else "B")
    if topic == "exit-code":
        return say("compare.sides", subject=say("compare.exit-code"), a=a.end if a else "?", b=b.end if b else "?")
    ours, theirs = ("".join(span.text for span in outcome(side))[2:] for side in (a, b))
    return say("compare.sides", subject=subject, a=ours, b=theirs)


def difference_lines(difference: Difference, width: int) -> list[Line]:
    at = "" if difference.at >= NEVER else exact(difference.at)
    return hanging([Span(f"{at:>9}  ", MUTED)], sentence(difference), width)
