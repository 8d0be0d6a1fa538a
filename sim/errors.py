"""The two ways in which gracelab declines to do something."""

from collections.abc import Iterator
from contextlib import contextmanager

from sim.message import Message


class GracelabError(Exception):
    """A problem that the user can act on. It names the places that lead to it: a file, and then a key."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.message = Message(key, **values)
        self.places: list[str] = []

    def __str__(self) -> str:
        return ": ".join([*self.places, str(self.message)])


class InputError(GracelabError):
    """A file or an argument is wrong. Commands exit with 2."""


class Unsupported(GracelabError):
    """This machine cannot do it. Commands exit with 3."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of any input error from inside the block."""
    try:
        yield
    except InputError as error:
        error.places.insert(0, str(place))
        raise
