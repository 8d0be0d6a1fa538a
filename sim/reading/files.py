"""Reading and writing users' files, with errors that they can act on."""

import os
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim.errors import InputError

MEGABYTE = 1_000_000
MAX_TOML_BYTES = 10 * MEGABYTE
SHIPPED = Path(__file__).parents[2] / "scenarios"


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for, so read one byte too many.
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError("cannot be read: {reason}", reason=error.strerror) from None
    if len(content) > limit:
        raise InputError("is larger than the limit of {limit} MB", limit=limit // MEGABYTE)
    return content


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it again with the encoding UTF-8") from None


def read_text(path: Path, limit: int) -> str:
    return decode(read_bytes(path, limit))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError("is not valid TOML: {reason}", reason=str(error)) from None


def write_whole(path: Path, content: str | Iterable[bytes]) -> None:
    """Write text, or chunks of bytes, so that the file is either complete or as it was."""
    chunks = [content.encode()] if isinstance(content, str) else content
    try:
        with _draft_of(path) as draft, draft.open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise InputError("{path}: cannot be written: {reason}", path=str(path), reason=error.strerror) from None


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    if path.exists() and not path.is_file():
        yield path  # /dev/stdout or a pipe must be written to, not replaced
        return
    target = path.resolve()
    draft = target.with_name(f".gracelab-{os.urandom(6).hex()}.tmp")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
