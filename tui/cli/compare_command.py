"""`gracelab compare`"""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

import sim
from sim.analysis.compare import Comparison, compare
from sim.analysis.compare.differences import Difference, Side, difference_of
from sim.analysis.compare.pairs import EXCUSED
from sim.errors import located
from sim.real.capacity import Mistimed
from sim.trace.trace import Trace
from sim.units import NEVER, to_seconds
from tui.cli.options import (
    AsJson,
    Assignments,
    ScenarioOrTrace,
    Seed,
    Speed,
    complete_scenario,
    open_trace,
    protect,
    saved_trace,
    scenario_of,
)
from tui.cli.output import console, print_json, require_terminal
from tui.cli.run_command import run_for_real
from tui.cli.screen import Light, show
from tui.cli.status import FAILED, INCONCLUSIVE, OK
from tui.comparison import tables, words
from tui.comparison.lanes import PairedLanes
from tui.text import say
from tui.widgets.lines import MUTED, Line, Run, hanging, to_text

MOST_PRINTED, MOST_IN_JSON = 8, 1_000
_STATUS = {"agree": OK, "differ": FAILED, "inconclusive": INCONCLUSIVE}

Other = Annotated[
    str | None, typer.Argument(metavar="[OTHER]", help=say("compare.help.other"), autocompletion=complete_scenario)
]


def command(
    first: ScenarioOrTrace,
    other: Other = None,
    assignments: Assignments = None,
    seed: Seed = None,
    speed: Speed = 10,
    save: Annotated[Path | None, typer.Option("--save", metavar="TRACE", help=say("compare.help.save"))] = None,
    screen: Annotated[bool, typer.Option("--screen", help=say("compare.help.screen"))] = False,
    as_json: AsJson = False,
    light: Light = False,
) -> None:
    if screen:
        require_terminal()
    protect(save, first, other)
    runs = _open([name for name in (first, other) if name is not None], assignments, seed)
    a, b = runs if len(runs) == 2 else _with_its_twin(runs[0], first, speed)
    if save:
        sim.save_trace(b, save)
    result = _show(a, b, light) if screen else compare(a, b)
    if as_json:
        print_json(_as_data(result))
    elif not screen:
        _print(result)
    raise typer.Exit(_STATUS[result.verdict])


def _open(sources: list[str], assignments: list[str] | None, seed: int | None) -> list[Trace]:
    """--set and --seed change each scenario. Beside one, a saved trace stays as it is."""
    saved = [saved_trace(source) is not None for source in sources]
    return [
        open_trace(source) if is_saved and not all(saved) else open_trace(source, assignments, seed)
        for source, is_saved in zip(sources, saved, strict=True)
    ]


def _with_its_twin(trace: Trace, name: str, speed: float) -> list[Trace]:
    """The model first, and then what was measured."""
    if trace.source != "model":
        with located(name):
            return [sim.simulate(scenario_of(trace)), trace]
    try:
        return [trace, run_for_real(trace.scenario, speed)]
    except Mistimed as refusal:  # `run` has no verdict to give then, but a comparison has: inconclusive
        return [trace, refusal.trace]


def _show(a: Trace, b: Trace, light: bool) -> Comparison:
    from tui.screens.compare import CompareScreen

    screen = CompareScreen(a, b)
    show(screen, light)
    return screen.result


def _print(result: Comparison) -> None:
    out = console()
    width, first, lanes = min(max(out.width, 60), 160), result.first, PairedLanes(result)
    names = [words.name_line(tag, run) for tag, run in zip(words.TAGS, (result.a, result.b), strict=True)]
    parts = [
        names,
        words.changed_settings(result),
        ([lanes.pointer(width, first.at, say("compare.part-here"))] if first else []) + lanes.draw(width),
        tables.outcomes(result),
        tables.requests(result),
        _differences(result, width),
        hanging([Run(" ")], rules, width, MUTED) if (rules := words.rules(result)) else [],
        words.doubts(result, width),
    ]
    for line in words.paragraphs(*parts, [[Run(" "), *words.verdict(result)]]):
        text = to_text(line)
        text.rstrip()
        out.print(text, soft_wrap=True)


def _differences(result: Comparison, width: int) -> list[Line]:
    if not result.difference_count:
        return []
    lines = [[Run(" " + say("compare.title.differences"), "bold")]]
    for difference in islice(result.differences(), MOST_PRINTED):
        lines += words.difference_lines(difference, width)
    if (more := result.difference_count - MOST_PRINTED) > 0:
        lines.append([Run(" " * 11 + say("compare.more", count=more), MUTED)])
    return lines


def _as_data(result: Comparison) -> dict[str, Any]:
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
