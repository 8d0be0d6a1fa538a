"""`gracelab import`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sim.errors import InputError, located
from sim.reading.files import MEGABYTE, decode, read_text
from sim.scenario.writing import inline
from tui.cli.options import AsJson
from tui.kit.output import print_json
from tui.text import say

MAX_BYTES = 10 * MEGABYTE


def command(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE...", help=say("import.files"))] = None,
    container: Annotated[str | None, typer.Option(metavar="NAME", help=say("import.container"))] = None,
    as_json: AsJson = False,
) -> None:
    # This is imported late, since `gracelab --help` does not need PyYAML.
    from sim.scenario.manifests.draft import draft_scenario
    from tui.manifests.printing import toml_lines

    if not files and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("cli.error.nothing-to-import")
    draft = draft_scenario(((name, _read(name)) for name in files or ["-"]), container)
    toml = "\n".join(toml_lines(draft)) + "\n"
    if as_json:
        entries = [entry._asdict() | {"note": say(entry.note)} for entry in draft.entries]
        print_json({"title": draft.title, "set": draft.changes, "entries": entries, "toml": toml})
    else:
        sys.stdout.buffer.write(toml.encode())  # TOML is UTF-8, whatever the locale is.
    for entry in draft.entries:
        if entry.origin == "guessed":
            print(say("import.check", key=entry.key, value=inline(entry.value), note=entry.note), file=sys.stderr)


def _read(name: str) -> str:
    with located(name):
        if name != "-":
            return read_text(Path(name), MAX_BYTES)
        content = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
        if len(content) > MAX_BYTES:
            raise InputError("error.file.too-large", limit=MAX_BYTES // MEGABYTE)
        return decode(content)
