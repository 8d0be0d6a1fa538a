"""Labs in print: the list, one run, and the model beside real threads."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from sim.lab import Lab, LabRun
from tui.kit.lines import clip, wrap
from tui.kit.marks import BLUE, GREY, MARKS
from tui.kit.output import console, marked
from tui.lab.marks import RACE, caveats_of, marks_of
from tui.lab.words import describe_seen, describe_step, lab_title
from tui.text import say

if TYPE_CHECKING:
    from sim.real.lab.agreement import LabComparison

_VERDICT_MARKS = {"same": MARKS["pass"], "differs": MARKS["fail"], "race": RACE, "not-compared": MARKS["untested"]}
_PLAIN_FROM = 1_000  # From this many steps on there is no colour, which would take longer than the run.


def print_list(labs: Iterable[Lab]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style=BLUE, no_wrap=True)
    for lab in labs:
        table.add_row(lab.name, lab_title(lab))
    console().print(table, "", Text(say("lab.print.list-hint"), "dim"), sep="\n")


def print_lab(run: LabRun) -> None:
    width, digits = console().width, _digits(run)
    parts = _heading(run.lab)
    for number, outcome in enumerate(run.outcomes, 1):
        parts += [(f"{number:>{digits}}  ", GREY), (describe_step(outcome.step), "bold")]
        parts += [(f" {mark.glyph}", mark.colour) for mark in marks_of(outcome)]
        parts += [("\n", ""), (_indented(say(outcome.rule), digits + 2, width), "")]
        parts += [(_indented(f"{mark.glyph} {text}", digits + 2, width), GREY) for mark, text in caveats_of(outcome)]
    result = run.result()
    state = describe_seen(run.outcomes[-1].seen._replace(handled=(), returned=())) if run.outcomes else []
    ending = [say("lab.print.handled", count=len(result["handled"])), *(state or [say("lab.print.nothing-pending")])]
    _print([*parts, ("\n" + " · ".join(ending), "bold")], run)


def print_comparison(comparison: "LabComparison") -> None:
    run, verdicts, width = comparison.model, comparison.verdicts, console().width
    indent = _digits(run) + 4
    column = min(40, (width - indent) // 3)
    heads = [say(f"lab.print.{name}") for name in ("step", "model", "real")]
    parts = [*_heading(run.lab), (" " * indent + _side_by_side([[head] for head in heads], indent, column), GREY)]
    for number, (outcome, verdict) in enumerate(zip(run.outcomes, verdicts, strict=True), 1):
        was_run = number <= len(comparison.real)
        real = describe_seen(comparison.real[number - 1]) if was_run else [say("lab.print.not-run")]
        cells = [[describe_step(outcome.step)], describe_seen(outcome.seen) or ["–"], real or ["–"]]
        mark = _VERDICT_MARKS[verdict]
        parts += [(mark.glyph, mark.colour), (f" {number:>{indent - 4}}  ", GREY)]
        parts.append((_side_by_side(cells, indent, column), "bold" if verdict == "differs" else ""))
        if outcome.race:
            parts.append((_indented(f"{RACE.glyph} {say(outcome.race)}", indent, width), RACE.colour))
    _print(parts, run)
    ending = next((verdict for verdict in verdicts if verdict != "same"), "same")
    line = say(f"lab.print.{ending}", count=len(verdicts), number=verdicts.count("same") + 1)
    console().print(marked("pass" if comparison.agree else "fail", line), style="bold")


def _digits(run: LabRun) -> int:
    return max(2, len(str(len(run.outcomes))))


def _heading(lab: Lab) -> list[tuple[str, str]]:
    about = "".join(f" · {part}" for part in (lab_title(lab), "PID 1" if lab.pid1 else "") if part)
    return [(lab.name, "bold"), (f"{about}\n\n", "")]


@lru_cache(maxsize=1024)
def _indented(text: str, indent: int, width: int) -> str:
    return "".join(f"{' ' * indent}{line}\n" for line in wrap(text, width - indent))


def _side_by_side(cells: list[list[str]], indent: int, column: int) -> str:
    wrapped = [[line for text in cell for line in wrap(text, column - 2)] for cell in cells]
    rows = ["".join(clip(text, column) for text in row).rstrip() for row in zip_longest(*wrapped, fillvalue="")]
    return f"\n{' ' * indent}".join(rows) + "\n"


def _print(parts: list[tuple[str, str]], run: LabRun) -> None:
    if len(run.outcomes) < _PLAIN_FROM:
        console().print(Text.assemble(*parts), soft_wrap=True)
    else:
        print("".join(text for text, _ in parts))
