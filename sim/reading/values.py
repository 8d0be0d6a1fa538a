"""The kinds of value that a key can take. Each reads what people type, and writes it back."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sim import linux
from sim.errors import InputError
from sim.reading.names import choose, plain, printable, quote


class Value:
    """The base of all kinds of value. It accepts anything, and keeps it as written."""

    choices: tuple[str, ...] = ()
    bounds = ""  # what is allowed, as forms and the docs show it

    def read(self, written: Any) -> Any:
        return written

    def write(self, value: Any) -> Any:
        return value


class Text(Value):
    def __init__(self, longest: int = 10_000) -> None:
        self.longest = longest

    def read(self, written: Any) -> str:
        if isinstance(written, dict | list):
            raise InputError("error.value.not-text", value=quote(written))
        if len(text := str(written)) > self.longest:
            raise InputError("error.value.too-long", limit=self.longest)
        return printable(text)


class Choice(Value):
    def __init__(self, choices: Iterable[str]) -> None:
        self.choices = tuple(choices)
        self.bounds = " | ".join(self.choices)

    def read(self, written: Any) -> Any:
        return choose(str(written), self.choices)


class Flag(Choice):
    def __init__(self) -> None:
        super().__init__(["true", "false"])

    def read(self, written: Any) -> bool:
        word = plain(str(written))
        if word in ("yes", "on", "1", "no", "off", "0"):
            return word in ("yes", "on", "1")
        return choose(str(written), self.choices) == "true"


class SignalName(Choice):
    """A signal, written as `SIGTERM`, `term` or 15."""

    def read(self, written: Any) -> str:
        if written in self.choices:
            return str(written)
        word = plain(str(written))
        for name in self.choices:
            if word in (name.lower().removeprefix("sig"), str(linux.NUMBERS.get(name))):
                return name
        return choose(str(written), self.choices)


class Number(Value):
    def __init__(self, least: float, most: float) -> None:
        self.least, self.most = least, most
        self.bounds = f"{least:,} .. {most:,}"

    def read(self, written: Any) -> Any:
        number = as_number(written)
        # NaN fails both comparisons.
        if number is None or not self.least <= number <= self.most:
            raise InputError("error.value.not-a-number", bounds=self.bounds, value=quote(written))
        return number


class Count(Number):
    def read(self, written: Any) -> Any:
        number = super().read(written)
        if number != int(number):
            raise InputError("error.value.not-whole", value=quote(written))
        return int(number)


def as_number(written: Any) -> float | None:
    if isinstance(written, str):
        with suppress(ValueError):
            return float(written)
    return written if type(written) in (int, float) else None
