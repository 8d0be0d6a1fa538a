"""Printing. Strings are never read as markup: style them with `rich.text.Text`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from rich.console import Console
from rich.text import Text

from sim.callbacks import OnProgress, ignore_progress
from sim.errors import Unsupported
from tui.kit.marks import MARKS


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with status 1, which in gracelab means that a check failed.


def console(*, stderr: bool = False) -> Console:
    return _Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))


def marked(outcome: str, text: str = "") -> Text:
    """Return an outcome's glyph in its colour, followed by `text`."""
    mark = MARKS[outcome]
    return Text.assemble((mark.glyph, mark.colour), f" {text}" if text else "")


@contextmanager
def progress(label: str) -> Iterator[OnProgress]:
    """Show a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, drawn_at = bar.add_task(label, total=None), 0.0

        def advance(done: float, total: float) -> None:
            """The bar is redrawn here, because Rich would otherwise start a thread to do it."""
            nonlocal drawn_at
            if monotonic() > drawn_at + 0.1:
                drawn_at = monotonic()
                bar.update(task, completed=done, total=total, refresh=True)

        yield advance


def require_terminal(instead: str = "gracelab run") -> None:
    """Refuse to open a screen without a terminal, and name the command to use `instead`."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Unsupported("cli.error.no-terminal", instead=instead)
