"""Marked homework as a table, as JSON and as CSV."""

from rich.table import Table
from rich.text import Text

from sim.analysis.outcomes import count_losses, count_requests, exit_code
from sim.course.marking import Marked
from sim.reading.names import printable
from sim.scenario.writing import inline
from sim.trace.requests import LOSSES
from tui.course.words import shortfalls
from tui.kit.marks import GREY
from tui.kit.output import console, marked
from tui.kit.spreadsheet import csv_text
from tui.text import say, say_error

MARK_OF = {"solved": "pass", "unsolved": "fail", "outside-limits": "cancelled", "unreadable": "failed"}


def _reasons(each: Marked) -> list[str]:
    return [say_error(each.error)] if each.error else shortfalls(each.attempt) if each.attempt else []


def _changes(each: Marked) -> str:
    return ", ".join(f"{key} = {inline(written)}" for key, written in each.changes.items())


def mark_record(each: Marked) -> dict[str, object]:
    trace = each.attempt.run.trace if each.attempt else None
    losses = count_losses(trace) if trace else {}
    return {
        "file": printable(str(each.path)),
        "result": each.result,
        "exit_code": exit_code(trace) if trace else None,
        "lost": count_requests(trace)["lost"] if trace else None,
        "changes": each.changes,
        "reasons": _reasons(each),
        **{loss: losses.get(loss) for loss in LOSSES},
    }


def print_marks(title: str, marks: list[Marked]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for each in marks:
        changes = [Text(_changes(each) or say("course.mark.unchanged"), GREY)] if each.attempt else []
        result = marked(MARK_OF[each.result], say(f"course.mark.{each.result}"))
        table.add_row(printable(str(each.path)), result, Text("\n").join([*changes, *map(Text, _reasons(each))]))
    solved = sum(each.result == "solved" for each in marks)
    out = console()
    out.print(Text(title, "bold"), table, "")
    out.print(say("course.solved-of", solved=solved, total=len(marks)), style="bold")


def marks_csv(marks: list[Marked]) -> str:
    rows = [mark_record(each) | {"changes": _changes(each), "reasons": "; ".join(_reasons(each))} for each in marks]
    return csv_text([rows[0].keys(), *(row.values() for row in rows)])
