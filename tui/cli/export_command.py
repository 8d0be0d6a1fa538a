"""`gracelab export`"""

from pathlib import Path
from typing import Annotated

import typer

from sim.errors import InputError, located
from sim.reading.files import write_whole
from sim.reading.names import printable
from tui.cli.options import AsJson, Assignments, ScenarioOrTrace, Seed, open_trace, protect
from tui.kit.output import print_json
from tui.text import say

FORMATS = {".html": "html", ".htm": "html", ".svg": "svg", ".json": "perfetto"}


def command(
    source: ScenarioOrTrace,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help=say("export.help.output"))],
    assignments: Assignments = None,
    seed: Seed = None,
    dark: Annotated[bool, typer.Option("--dark", help=say("export.help.dark"))] = False,
    as_json: AsJson = False,
) -> None:
    from tui.export.page import page
    from tui.export.perfetto import perfetto
    from tui.export.slide import slide

    kind = _format_of(output)
    protect(output)
    trace = open_trace(source, assignments, seed)
    write_whole(output, perfetto(trace) if kind == "perfetto" else {"html": page, "svg": slide}[kind](trace, dark))
    if as_json:
        print_json({"path": str(output), "format": kind})
    else:
        print(say(f"export.wrote.{kind}", path=printable(str(output))))


def _format_of(output: Path) -> str:
    with located(output):
        if output.suffix.lower() not in FORMATS:
            raise InputError("cli.error.export-format")
    return FORMATS[output.suffix.lower()]
