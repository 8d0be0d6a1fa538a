"""The values of `--vary`: lists such as `30s,60s` and ranges such as `0s..10s:2s`."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from sim.errors import InputError, located
from sim.reading.names import match, quote
from sim.reading.values import as_number
from sim.scenario.durations import read_duration, write_duration
from sim.scenario.settings import parse_value
from sim.units import SECOND

MAX_CELLS = 10_000

_RANGE = re.compile(r"([^:{\[]+?)\.\.([^:]+)(?::(.+))?")


def parse_axes(assignments: Iterable[str]) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if not key or not text:
            raise InputError("error.sweep.not-an-axis", value=quote(assignment))
        with located(key):
            if match(key, axes):
                raise InputError("error.sweep.varied-twice")
            values = axes[key] = []
            for item in _items(text):
                if values and re.fullmatch(r"0\d\d", item):
                    raise InputError("error.sweep.comma-in-number")
                values += _range(*ends.groups()) if (ends := _RANGE.fullmatch(item)) else [parse_value(item)]
                refuse_over_limit(len(values))
    return axes


def refuse_over_limit(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError("error.sweep.too-many-cells", limit=MAX_CELLS)


def _items(text: str) -> Iterator[str]:
    """Split at commas, except those inside a distribution or a list."""
    depth = start = 0
    for place, character in enumerate(text + ","):
        depth += (character in "{[") - (character in "}]")
        if place == len(text) or (character in ",，" and not depth):
            if item := text[start:place].strip():
                yield item
            start = place + 1


def _range(first: str, last: str, step: str | None) -> list[Any]:
    """Both ends are included. The step is 1, or 1 s, unless it is given."""
    written = [first.strip(), last.strip(), (step or "1").strip()]
    numbers = [as_number(each) for each in written]
    if None in numbers:
        seconds = [Decimal(read_duration(each)) / SECOND for each in written]
        return [write_duration(int(value * SECOND)) for value in _steps(*seconds)]
    # The figures are Decimals, so that 0.1..0.3:0.1 reaches its end exactly.
    values = _steps(*(Decimal(str(number)) for number in numbers))
    return [int(value) if value == int(value) else float(value) for value in values]


def _steps(first: Decimal, last: Decimal, step: Decimal) -> list[Decimal]:
    if not all(each.is_finite() for each in (first, last, step)) or step <= 0 or last < first:
        raise InputError("error.sweep.bad-range")
    if first < last < first + step:
        raise InputError("error.sweep.step-too-long")
    many = int((last - first) / step) + 1
    refuse_over_limit(many)
    return [first + step * number for number in range(many)]
