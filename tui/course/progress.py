"""Opening the learner's progress file, and showing its notices on a screen."""

from typing import TYPE_CHECKING

from sim.course.progress import ProgressFile
from sim.reading.ledger import note_output
from tui.text import say

if TYPE_CHECKING:
    from textual.widget import Widget


def open_progress() -> ProgressFile:
    """Open the progress file and note it as an output, so that no save dialog of a replay or a lab can replace it."""
    file = ProgressFile()
    note_output(file.path)
    return file


def show_notices(screen: "Widget", file: ProgressFile) -> None:
    for notice in file.take_notices():
        screen.notify(say(notice), severity="warning", timeout=15, markup=False)
