"""Tables as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable

from sim.reading.names import printable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Excel takes a file for UTF-8 only if it begins with a byte order mark.

    Some programs take that mark for a part of the first heading, so plain ASCII, which needs none, gets none.
    """
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(map(_no_formula, row) for row in rows)
    text = table.getvalue()
    return text if text.isascii() else "\N{BYTE ORDER MARK}" + text


def _no_formula(value: object) -> str:
    """A spreadsheet would run a cell that begins with one of these. Behind an apostrophe it is text."""
    text = "" if value is None else printable(str(value))
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
