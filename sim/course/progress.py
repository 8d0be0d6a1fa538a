"""What a learner has done so far, kept in one file in their data folder.

Each change takes a lock, reads the file again, adds to it and writes it. So two windows that are open at once lose
nothing. Trouble with the file never stops a lesson: the changes then wait in memory, and a notice says why. A damaged
file is set aside, and a file from a newer release is left as it is.
"""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Annotated

import msgspec
from filelock import FileLock, Timeout
from msgspec import Meta, Struct
from platformdirs import user_data_path

from sim.errors import InputError
from sim.message import Message
from sim.reading.files import MEGABYTE, decode, write_whole

FORMAT = 1
MAX_BYTES = 10 * MEGABYTE
MAX_INTERVIEWS = 1000
LOCK_WAIT_SECONDS = 2

NonNegative = Annotated[int, Meta(ge=0)]


class LevelRecord(Struct):
    tries: NonNegative = 0
    solved: bool = False


class FamilyRecord(Struct):
    tries: NonNegative = 0
    misses: NonNegative = 0


class InterviewRecord(Struct):
    seed: int
    scores: dict[str, float]


class Progress(Struct):
    format: int = FORMAT
    levels: dict[str, LevelRecord] = {}  # The level that was tried last comes last.
    drill: dict[str, FamilyRecord] = {}
    interviews: list[InterviewRecord] = []
    is_cramming: bool = False  # The learner last opened a level from the short path.

    def has_solved(self, level: str) -> bool:
        return level in self.levels and self.levels[level].solved

    def where_to_go_on(self, path: list[str]) -> int:
        """The index in `path` at which the learner goes on.

        That is the next level not yet tried, so that one miss holds nobody up. If all were tried, it is the next
        unsolved one. The search begins after the level that was tried last, and goes round.
        """
        last = next((path.index(level) for level in reversed(self.levels) if level in path), -1)
        onward = [(last + 1 + step) % len(path) for step in range(len(path))]
        return min(onward, key=lambda index: (self.has_solved(path[index]), path[index] in self.levels))


Change = Callable[[Progress], None]


class _Version(Struct):
    """The one field that every format of the file has. It is read first, to recognize a newer format."""

    format: int


def default_path() -> Path:
    return Path(os.environ.get("GRACELAB_DATA") or user_data_path("gracelab", appauthor=False)) / "progress.json"


class ProgressFile:
    """The progress file, with its latest content in `progress`. Show the user whatever `take_notices` returns."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()
        self.progress = Progress()
        self._notices: list[Message] = []
        self._unsaved: list[Change] = []
        try:
            self.progress = self._read()
        except (OSError, InputError, ValueError, RecursionError):
            # An empty change reads the file again under the lock, as another window may be setting it aside just now.
            self._change(lambda progress: None)

    def record_level(self, name: str, solved: bool) -> None:
        def add(progress: Progress) -> None:
            record = progress.levels[name] = progress.levels.pop(name, LevelRecord())
            record.tries += 1
            record.solved |= solved

        self._change(add)

    def record_cramming(self, is_cramming: bool) -> None:
        if is_cramming != self.progress.is_cramming:
            self._change(lambda progress: setattr(progress, "is_cramming", is_cramming))

    def record_drill(self, family: str, missed: bool) -> None:
        def add(progress: Progress) -> None:
            record = progress.drill.setdefault(family, FamilyRecord())
            record.tries += 1
            record.misses += missed

        self._change(add)

    def record_interview(self, seed: int, scores: dict[str, float]) -> None:
        def add(progress: Progress) -> None:
            progress.interviews = [*progress.interviews, InterviewRecord(seed, scores)][-MAX_INTERVIEWS:]

        self._change(add)

    def take_notices(self) -> list[Message]:
        notices, self._notices = self._notices, []
        return notices

    def _change(self, add: Change) -> None:
        """Make a change and save it. If it cannot be saved, it is kept and saved along with the next one."""
        add(self.progress)
        self._unsaved.append(add)
        try:
            self._save()
        except (InputError, OSError) as error:
            if len(self._unsaved) == 1:
                self._notices.append(Message("error.progress.unsaved", reason=self._reason(error)))

    def _reason(self, error: InputError | OSError) -> Message:
        if isinstance(error, InputError):
            return error.message
        if isinstance(error, Timeout):
            return Message("error.progress.locked", path=str(self.path))
        return Message("error.file.unwritable", path=str(self.path), reason=error.strerror)

    def _save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # After one failure, do not wait for the lock again, or every further answer would stall the screen.
        with FileLock(self.path.with_suffix(".lock"), timeout=LOCK_WAIT_SECONDS if len(self._unsaved) == 1 else 0):
            try:
                latest = self._read()
            except (ValueError, RecursionError):
                self._set_aside()
                latest = self.progress
            else:
                for add in self._unsaved:
                    add(latest)
            write_whole(self.path, [msgspec.json.format(msgspec.json.encode(latest)), b"\n"])
        self.progress, self._unsaved = latest, []

    def _read(self) -> Progress:
        """Read the file. Raises ValueError if it is damaged."""
        try:
            # `read_text` would note the file as an input, and the ledger would then forbid replacing it.
            with self.path.open("rb") as file:
                text = decode(file.read(MAX_BYTES))
        except FileNotFoundError:
            return Progress()
        except InputError as error:
            raise ValueError("not text") from error
        if msgspec.json.decode(text, type=_Version).format > FORMAT:
            raise InputError("error.progress.newer", path=str(self.path))
        return msgspec.json.decode(text, type=Progress)

    def _set_aside(self) -> None:
        names = (self.path.with_suffix(f".damaged-{number}.json") for number in count(1))
        aside = self.path.rename(next(name for name in names if not name.exists()))
        self._notices.append(Message("error.progress.damaged", path=str(aside)))
