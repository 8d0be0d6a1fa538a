"""The learner's progress, as every screen of the course needs it."""

from typing import TYPE_CHECKING

from sim.course.progress import ProgressFile
from sim.reading.ledger import note_output
from tui.text import say

if TYPE_CHECKING:
    from textual.widget import Widget


def open_progress() -> ProgressFile:
    """A level can open the replay or the lab, whose save dialogs must not replace this file."""
    file = ProgressFile()
    note_output(file.path)
    return file


def show_notices(screen: "Widget", file: ProgressFile) -> None:
    for notice in file.take_notices():
        screen.notify(say(notice), severity="warning", timeout=15, markup=False)
