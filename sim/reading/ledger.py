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
    # The ledger keeps paths and looks up their inodes each time. A screen may be open for hours, and an editor may give
    # a file a new inode whenever it saves.
    inputs: set[Path] = field(default_factory=set)
    outputs: set[Path] = field(default_factory=set)
    edited: set[Path] = field(default_factory=set)


_kept: ContextVar[_Ledger] = ContextVar("ledger")


@contextmanager
def keeping_inputs(own_folders: Iterable[Path] = ()) -> Iterator[None]:
    """Keep a ledger during one command. Files in `own_folders` are gracelab's, and are protected even if unread."""
    before = _kept.set(_Ledger([folder.resolve() for folder in own_folders]))
    try:
        yield
    finally:
        _kept.reset(before)


def note_input(path: Path) -> None:
    """Note a file that is being read. The error names no file, because the caller puts the name in front."""
    _ledger().inputs.add(path)
    if _is_among(path, _ledger().outputs):
        raise _is_an_input()


def note_output(path: Path) -> None:
    """Note a file that will be written later, so that it cannot be read as an input first."""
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
    """Let a screen save over the file that the user opened in it. This is the one exception to the rule."""
    _ledger().edited.add(path)


def is_being_edited(path: Path) -> bool:
    return _is_among(path, _ledger().edited)


def _ledger() -> _Ledger:
    # Outside a command, each call gets an empty ledger, which forbids nothing.
    return _kept.get(None) or _Ledger()


def _is_among(path: Path, others: set[Path]) -> bool:
    return bool(others) and _identity(path) in map(_identity, others)


def _identity(path: Path) -> Hashable:
    """A value that is equal for two paths if writing to one would replace the other."""
    # A file is written at its real path. That can exist when `path` does not, as with `missing/../base.toml`.
    target = os.path.realpath(path)
    for spelling in (path, Path(target)):
        try:
            found = spelling.stat()
        except OSError:
            continue
        # Writing to a pipe or a device replaces nothing, so its identity equals no other.
        return (found.st_dev, found.st_ino or target) if stat.S_ISREG(found.st_mode) else object()
    return os.path.normcase(target)


def _is_an_input() -> InputError:
    return InputError("error.file.is-an-input")
