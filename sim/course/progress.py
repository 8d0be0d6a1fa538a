"""What a learner has done so far, kept in one file in their data folder.

Each change reads, adds and writes under a lock, so two windows at once lose nothing. Trouble with the file never
stops a lesson: progress then waits in memory, and a notice says why.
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
    levels: dict[str, LevelRecord] = {}
    drill: dict[str, FamilyRecord] = {}
    interviews: list[InterviewRecord] = []

    def has_solved(self, level: str) -> bool:
        return level in self.levels and self.levels[level].solved

    def where_to_go_on(self, path: list[str]) -> int:
        """At the first level that is new, so that one miss holds nobody up. If none is, at the first unsolved."""
        return min(range(len(path)), key=lambda index: (self.has_solved(path[index]), path[index] in self.levels))


Change = Callable[[Progress], None]


class _Version(Struct):
    """All that every format has in common."""

    format: int


def default_path() -> Path:
    return Path(os.environ.get("GRACELAB_DATA") or user_data_path("gracelab", appauthor=False)) / "progress.json"


class ProgressFile:
    """`progress` is what was last read. Show the user whatever `take_notices` returns."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()
        self.progress = Progress()
        self._notices: list[Message] = []
        self._unsaved: list[Change] = []
        try:
            self.progress = self._read()
        except (OSError, InputError, ValueError, RecursionError):
            # Only look again under the lock: another window may be setting the file aside just now.
            self._change(lambda progress: None)

    def record_level(self, name: str, solved: bool) -> None:
        def add(progress: Progress) -> None:
            record = progress.levels.setdefault(name, LevelRecord())
            record.tries += 1
            record.solved |= solved

        self._change(add)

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
        """A change that cannot be saved waits, and is saved with the next."""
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
        # After one failure, do not hold up every further key.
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
        """Raises ValueError if the file is damaged."""
        try:
            with self.path.open("rb") as file:  # not `read_text`, after which the file may not be replaced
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
