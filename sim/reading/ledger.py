"""No output of a command may replace a file that the command read.

A command cannot list its inputs: a scenario names its base, the base names a latency file, and `--set` may name
another. So the one function that reads files notes each of them here, and the one that writes files asks first.
A command also names its outputs before it starts. A clash then shows as soon as the input is opened, before any work.

Files are told apart by device and inode, so links of either kind and other spellings of a path make no difference.
The ledger is kept only inside `keeping_inputs`. A program that uses the API may write wherever it likes.
"""

import os
import stat
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from sim.errors import InputError, located


@dataclass
class _Ledger:
    own_folders: list[Path] = field(default_factory=list)
    # Paths, not inodes: an editor gives a file a new inode each time it saves, and a screen may be open for hours.
    inputs: set[Path] = field(default_factory=set)
    outputs: set[Path] = field(default_factory=set)
    edited: set[Path] = field(default_factory=set)


_kept: ContextVar[_Ledger] = ContextVar("ledger")


@contextmanager
def keeping_inputs(own_folders: Iterable[Path] = ()) -> Iterator[None]:
    """Around one command. The files in `own_folders` are gracelab's, and are kept whether it reads them or not."""
    before = _kept.set(_Ledger([folder.resolve() for folder in own_folders]))
    try:
        yield
    finally:
        _kept.reset(before)


def note_input(path: Path) -> None:
    """The error names no file, since whoever reads one puts its name in front."""
    _ledger().inputs.add(path)
    if _is_among(path, _ledger().outputs):
        raise _is_an_input()


def note_output(path: Path) -> None:
    """For an output that is written later."""
    check_new_output(path)
    _ledger().outputs.add(path)


def check_new_output(path: Path) -> None:
    check_writing(path)
    if _is_among(path, _ledger().outputs):
        with located(path):
            raise InputError("error.file.written-twice")


def check_writing(path: Path) -> None:
    ledger, target = _ledger(), Path(os.path.realpath(path))
    with located(path):
        if os.path.lexists(target) and any(map(target.is_relative_to, ledger.own_folders)):
            raise InputError("error.file.is-built-in")
        if _is_among(path, ledger.inputs) and not is_being_edited(path):
            raise _is_an_input()


def open_for_editing(path: Path) -> None:
    """The one exception: a screen may save over the file that the user opened in it, if the user confirms."""
    _ledger().edited.add(path)


def is_being_edited(path: Path) -> bool:
    return _is_among(path, _ledger().edited)


def _ledger() -> _Ledger:
    return _kept.get(None) or _Ledger()  # outside a command, one that is forgotten at once


def _is_among(path: Path, others: set[Path]) -> bool:
    return bool(others) and _identity(path) in map(_identity, others)


def _identity(path: Path) -> Hashable:
    """Equal for two paths if writing to one would replace the other."""
    # A file is written at its real path. That can exist when `path` does not, as with `missing/../base.toml`.
    target = os.path.realpath(path)
    for spelling in (path, Path(target)):
        try:
            found = spelling.stat()
        except OSError:
            continue
        # Nothing is replaced in a pipe or a device, so one of those equals nothing.
        return (found.st_dev, found.st_ino or target) if stat.S_ISREG(found.st_mode) else object()
    return os.path.normcase(target)


def _is_an_input() -> InputError:
    return InputError("error.file.is-an-input")
