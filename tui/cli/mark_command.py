"""`gracelab mark`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from sim.analysis.outcomes import count_requests, exit_code
from sim.course.catalogue import find_level
from sim.course.marking import Marked, mark
from sim.course.opening import open_challenge
from sim.errors import InputError
from sim.reading.names import printable
from sim.scenario.writing import inline
from tui.cli import status
from tui.cli.learn_command import complete_level
from tui.cli.options import AsJson
from tui.cli.output import console, marked, print_json, progress
from tui.cli.tables import csv_text
from tui.course.words import heading, shortfalls
from tui.marks import GREY
from tui.text import say, say_error

MARK_OF = {"solved": "pass", "unsolved": "fail", "outside-limits": "cancelled", "unreadable": "failed"}


def command(
    source: Annotated[
        str, typer.Argument(metavar="LEVEL", help=say("course.cli.level"), autocompletion=complete_level)
    ],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=say("course.cli.files"), readable=False)],
    as_csv: Annotated[bool, typer.Option("--csv", help=say("course.cli.csv"))] = False,
    as_json: AsJson = False,
) -> None:
    if as_csv and as_json:
        raise InputError("cli.error.csv-or-json")
    challenge, marks = open_challenge(find_level(source)), []
    with progress(say("course.mark.working")) as advance:
        for path in files:
            marks.append(mark(challenge, path))
            advance(len(marks), len(files))
    if as_json:
        print_json({"level": challenge.level.name, "files": [_record(each) for each in marks]})
    elif as_csv:
        rows = [_record(each) | {"changes": _changes(each), "reasons": "; ".join(_reasons(each))} for each in marks]
        print(csv_text([rows[0].keys(), *(row.values() for row in rows)]), end="")
    else:
        _print_table(heading(challenge.level), marks)
    results = {each.result for each in marks}
    if results != {"solved"}:
        raise typer.Exit(status.BAD_INPUT if "unreadable" in results else status.FAILED)


def _reasons(each: Marked) -> list[str]:
    return [say_error(each.error)] if each.error else shortfalls(each.attempt) if each.attempt else []


def _changes(each: Marked) -> str:
    return ", ".join(f"{key} = {inline(written)}" for key, written in each.changes.items())


def _record(each: Marked) -> dict[str, object]:
    trace = each.attempt.run.trace if each.attempt else None
    return {
        "file": printable(str(each.path)),
        "result": each.result,
        "exit_code": exit_code(trace) if trace else None,
        "lost": count_requests(trace)["lost"] if trace else None,
        "changes": each.changes,
        "reasons": _reasons(each),
    }


def _print_table(title: str, marks: list[Marked]) -> None:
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
