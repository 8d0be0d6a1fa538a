"""Marking homework: a student's file is judged against a level, under the same limits as on the screen."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from sim.course.challenge import Attempt, Challenge
from sim.errors import InputError
from sim.lab.loading import load_lab
from sim.lab.schema import Lab
from sim.scenario.loading import load

Result = Literal["solved", "unsolved", "outside-limits", "unreadable"]


class Marked(NamedTuple):
    path: Path
    result: Result
    changes: dict[str, Any]  # as a file would write them
    attempt: Attempt | None = None
    error: InputError | None = None


def mark(challenge: Challenge, path: Path) -> Marked:
    """Mark one file. A bad file gives a result and not an exception, and a file outside the limits is not run."""
    try:
        setup = load_lab(path) if isinstance(challenge.setup, Lab) else load(path)
    except InputError as error:
        error.places = [place for place in error.places if place != str(path)]
        return Marked(path, "unreadable", {}, error=error)
    try:
        changes = challenge.changes_in(setup)
        attempt = challenge.judge(changes)
    except InputError as error:
        return Marked(path, "outside-limits", {}, error=error)
    written = {key: challenge.limits[key].write(held) for key, held in changes.items()}
    return Marked(path, "solved" if attempt.solved else "unsolved", written, attempt)
