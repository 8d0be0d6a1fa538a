"""Reading and writing users' files, with errors that they can act on."""

import math
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from sim.errors import InputError, located
from sim.message import Message
from sim.reading.ledger import check_writing, note_input
from sim.reading.values import Count

MEGABYTE = 1_000_000
MAX_TOML_BYTES = 10 * MEGABYTE
TOML_FORMAT = 1
SHIPPED = Path(__file__).parents[2] / "scenarios"
# Excel saves in GBK, which is a part of GB18030, or in cp1252. PowerShell's `>` writes UTF-16.
LEGACY_ENCODINGS = ("gb18030", "cp1252")
_UTF_8 = ("ascii", "utf_8")


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            note_input(path)
            # A pipe or a device has no size to ask for, so read one byte too many.
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError("error.file.unreadable", reason=error.strerror) from None
    if len(content) > limit:
        raise InputError("error.file.too-large", limit=limit // MEGABYTE)
    return content


def decode(content: bytes) -> str:
    # With no threshold, the library drops no encoding for giving odd-looking text. It lists its best guess first, but
    # bytes that are valid UTF-8 are always read as UTF-8.
    encodings = [*_UTF_8, "utf_16", *LEGACY_ENCODINGS]
    readings = from_bytes(content, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    if not readings:
        raise not_text()
    return str(min(readings, key=lambda reading: reading.encoding not in _UTF_8))


def not_text() -> InputError:
    return InputError("error.file.not-text")


def read_text(path: Path, limit: int) -> str:
    return decode(_read_bytes(path, limit))


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_TOML_BYTES)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError("error.file.not-toml", reason=str(error), hint=_hint(text, str(error))) from None


def read_versioned(path: Path) -> dict[str, Any]:
    """Read the TOML of a scenario, a lab or a level. A file with no `format` key has the first format."""
    written = read_toml(path)
    with located("format"):
        refuse_newer(Count(1, 1_000).read(written.pop("format", 1)), TOML_FORMAT)
    return written


def refuse_newer(version: int, known: int) -> None:
    if version > known:
        raise InputError("error.file.newer", version=version)


def _hint(text: str, reason: str) -> Message | str:
    """A hint for a TOML mistake that is hard to see, or that tomllib's own message does not explain."""
    place = re.search(r"line (\d+), column (\d+)", reason)
    if place is None:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    if not line[column : column + 1].isascii():
        return Message("error.file.hint.character", name=unicodedata.name(line[column], "?").lower())
    if re.search(r"^apiVersion:", text, re.MULTILINE):
        return Message("error.file.hint.manifest")
    if line.startswith("```"):
        return Message("error.file.hint.markdown")
    if line[:column].count('"') % 2 == 0 and re.search(r"=\s*[\d.]*\s?[A-Za-z]", line[: column + 2]):
        return Message("error.file.hint.quotes")
    return ""


def write_whole(path: Path, content: str | Iterable[bytes]) -> None:
    """Write text, or chunks of bytes, so that the file is either complete or as it was."""
    check_writing(path)
    chunks = [content.encode()] if isinstance(content, str) else content
    try:
        with _temporary_file(path) as temporary, temporary.open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise InputError("error.file.unwritable", path=str(path), reason=error.strerror) from None


@contextmanager
def _temporary_file(path: Path) -> Iterator[Path]:
    """Give a path to write to, and move that file over `path` only if the writing succeeds."""
    if path.exists() and not path.is_file():
        # /dev/stdout or a pipe must be written to, and not replaced.
        yield path
        return
    # `Path.resolve` would raise RuntimeError where symbolic links form a loop.
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".gracelab-{os.urandom(6).hex()}.tmp")
    try:
        yield temporary
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
