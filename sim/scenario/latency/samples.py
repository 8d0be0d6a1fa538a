"""`{ file = "latency.csv", column = "duration", unit = "ms" }` becomes the samples in that file."""

import io
import os.path
import re
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct

from sim.errors import InputError, located
from sim.reading.files import MEGABYTE, not_text, read_text
from sim.reading.names import choose, quote
from sim.reading.tables import read_table
from sim.reading.values import Choice, Count, Text, Value
from sim.scenario.distributions import LONGEST, MAX_SAMPLES, Samples
from sim.scenario.latency.cells import UNITS, is_bare, is_numeric, read_cell, split_heading
from sim.scenario.latency.columns import ONE_COLUMN, Column, find_column, read_column
from sim.scenario.latency.garbling import refuse_garbled_lines, refuse_lost_unit

MAX_BYTES = 50 * MEGABYTE
# Some programs leave an empty line after each row.
MAX_LINES = 2 * MAX_SAMPLES + 1000
MAX_LINE_LENGTH = 20_000

Cells = dict[str, int]  # each different text, and the first line that has it


class _Unit(Value):
    def read(self, written: Any) -> str:
        name = str(written).strip().casefold()
        return name if name in UNITS else choose(name, ("ns", "us", "ms", "s", "min", "h"))


class _NameOrNumber(Value):
    def read(self, written: Any) -> Any:
        return (Text(200) if isinstance(written, str) else Count(1, 1000)).read(written)


class LatencyFile(Struct):
    file: Annotated[Path, Value()]
    column: Annotated[str | int | None, _NameOrNumber()] = None
    unit: Annotated[str, _Unit()] = ""
    decimal: Annotated[str, Choice(".,")] = ""


def read_samples(written: dict[str, Any]) -> Samples:
    source = read_table(LatencyFile, written)
    if not isinstance(source.file, Path):
        raise InputError("error.latency.not-allowed-here")
    with located(source.file):
        # A pipe or a terminal would keep gracelab waiting.
        if not os.path.isfile(source.file):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise InputError("error.latency.no-file")
        return parse_samples(read_text(source.file, MAX_BYTES), source)


def parse_samples(text: str, source: LatencyFile) -> Samples:
    lines = _lines(text)
    refuse_garbled_lines(lines)
    column = find_column(lines, source.column)
    refuse_lost_unit(column)
    found = list(islice(read_column(lines, column), MAX_SAMPLES + 2))
    heading = column.header.cell(column.position)
    # The first cell may be a unit alone, in a row of units below the names.
    if found and not split_heading(found[0][1])[0]:
        heading = found.pop(0)[1]
    if not 0 < len(found) <= MAX_SAMPLES:
        raise InputError("error.latency.count", limit=MAX_SAMPLES)
    cells: Cells = {}
    for line, cell in found:
        cells.setdefault(cell, line)
    if not source.decimal and not isinstance(source.column, str):
        _refuse_pairs(cells, column, lines)
    times = _times(cells, _unit(cells, source.unit, heading), source.decimal, column.separator)
    return Samples(tuple(sorted(times[cell] for _, cell in found)))


def _lines(text: str) -> list[str]:
    if "\0" in text:
        raise not_text()
    if re.fullmatch(r"\[[\d\s.,e+-]*\]", text.strip()):
        raise InputError("error.latency.list")
    lines = list(islice(io.StringIO(text, newline=None), MAX_LINES + 1))
    if len(lines) > MAX_LINES or max(map(len, lines), default=0) > MAX_LINE_LENGTH:
        raise InputError("error.latency.too-large", lines=MAX_LINES, length=MAX_LINE_LENGTH)
    # A first line such as `sep=;` is a hint for Excel, and not a header.
    if lines and lines[0].lower().startswith("sep="):
        lines[0] = "\n"
    return lines


def _refuse_pairs(cells: Cells, column: Column, lines: list[str]) -> None:
    """Refuse rows such as `1,120` and `2,95`, which may be one column or two, unless a header settles it."""
    heading = column.header.cell(0)
    gaps = " " * (" " in heading) if heading else ", "
    if column.separator != ONE_COLUMN or not gaps:
        return
    if all(re.fullmatch(rf"\d+[{gaps}] *(?!0\d)[\d.]+", lines[line - 1].strip()) for line in cells.values()):
        cell, line = next(iter(cells.items()))
        raise InputError("error.latency.number-or-columns", line=line, value=quote(cell))


def _unit(cells: Cells, stated: str, heading: str) -> float:
    """How many microseconds a figure of 1 stands for, in a cell that has no unit of its own."""
    headed = split_heading(heading)[1]
    if stated and headed and UNITS[stated] != UNITS[headed]:
        raise InputError("error.latency.units-differ", headed=headed, stated=stated)
    if not (stated or headed) and any(is_numeric(cell) and is_bare(cell) for cell in cells):
        raise InputError("error.latency.no-unit")
    return UNITS[stated or headed or "s"]


def _times(cells: Cells, unit: float, decimal: str, separator: str) -> dict[str, int]:
    """The microseconds for each cell. One decimal mark holds for the whole column, so `0,5` settles what `1,234` is."""
    readings = [_reading(cells, mark, unit) for mark in decimal or ".,"]
    best = max(readings, key=len)
    if len(best) < len(cells):
        raise _not_a_duration(*list(cells.items())[len(best)])
    if len(readings[0]) == len(readings[-1]) and readings[0] != readings[-1] and not _has_points(cells, separator):
        cell = next(cell for cell in cells if readings[0][cell] != readings[-1][cell])
        raise InputError("error.latency.decimal-mark", line=cells[cell], value=quote(cell))
    for cell, time in best.items():
        if time > LONGEST:
            raise InputError("error.latency.too-long", line=cells[cell])
    return {cell: round(time) for cell, time in best.items()}


def _reading(cells: Cells, decimal: str, unit: float) -> dict[str, float]:
    """The times up to the first cell that cannot be read with this decimal mark."""
    times = {}
    for cell in cells:
        if (time := read_cell(cell, decimal, unit)) is None:
            break
        times[cell] = time
    return times


def _has_points(cells: Cells, separator: str) -> bool:
    """Whether the point in cells such as `1.234` can safely be taken for a decimal point.

    Programs print decimals on every row, and countries that write 1.234 for 1234 separate their columns with `;`.
    """
    if separator == ";" or any("," in cell for cell in cells):
        return False
    return separator == "," or all("." in cell for cell in cells)


def _not_a_duration(cell: str, line: int) -> InputError:
    if is_numeric(cell) and len(cell) <= 12:
        return InputError("error.latency.bad-figure", line=line, value=quote(cell))
    return InputError("error.latency.not-a-figure", line=line)
