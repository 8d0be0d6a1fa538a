"""Matching a typed name to a known one."""

import re
import reprlib
from collections.abc import Collection

from sim.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SEPARATORS = str.maketrans("", "", "-_ ")
_SHORT = reprlib.Repr()
_SHORT.maxstring = 60


def printable(text: str) -> str:
    """Replace control characters, so that a terminal shows the text and does not obey it."""
    return _CONTROL.sub("\ufffd", text)


def quote(value: object) -> str:
    """A user's value for an error message, cut short if it is long."""
    return _SHORT.repr(value)


def plain(name: str) -> str:
    """A name without its case and separators, so that `preStop`, `pre-stop` and `PRE_STOP` are equal."""
    return name.casefold().translate(_SEPARATORS)


def match(typed: str, known: Collection[str]) -> str | None:
    if typed in known:
        return typed
    wanted = plain(typed)
    return next((name for name in known if plain(name) == wanted), None)


def nearest(typed: str, known: Collection[str], cutoff: float = 0.55) -> str | None:
    # This is imported late to keep start-up short, since only a mistyped name needs it.
    import difflib

    by_plain = {plain(name): name for name in known}
    close = difflib.get_close_matches(plain(typed)[:100], by_plain, n=1, cutoff=cutoff)
    return by_plain[close[0]] if close else None


def choose(typed: str, known: Collection[str]) -> str:
    """The known name that was meant. If there is none, raise an InputError that suggests the nearest."""
    if (name := match(typed, known)) is not None:
        return name
    if near := nearest(typed, known):
        raise InputError("error.name.did-you-mean", typed=quote(typed), near=near)
    raise InputError("error.name.choose-from", typed=quote(typed), known=", ".join(known) or "-")
