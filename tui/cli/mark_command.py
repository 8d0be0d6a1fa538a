"""`gracelab mark`"""

from pathlib import Path
from typing import Annotated

import typer

from sim.course.catalogue import find_level
from sim.course.marking import mark
from sim.course.opening import open_challenge
from sim.errors import InputError
from tui.cli import status
from tui.cli.learn_command import complete_level
from tui.cli.options import AsJson
from tui.course.marking import mark_record, marks_csv, print_marks
from tui.course.words import heading
from tui.kit.output import print_json, progress
from tui.text import say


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
        print_json({"level": challenge.level.name, "files": [mark_record(each) for each in marks]})
    elif as_csv:
        print(marks_csv(marks), end="")
    else:
        print_marks(heading(challenge.level), marks)
    results = {each.result for each in marks}
    if results != {"solved"}:
        raise typer.Exit(status.BAD_INPUT if "unreadable" in results else status.FAILED)
