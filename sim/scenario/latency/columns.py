"""Finding the durations among the titles, separators and other columns of a file.

The layout is judged from the top of the file: first the separator, then the first row with figures, and the row above
that is the header. The rest of the file must keep to this layout. A row that does not is an error and is not skipped,
since skipping could drop just the slow requests that matter most. Only comments, repeated headers and cells that say
"not measured" are passed over.

A scenario may name any file, so errors show line numbers and the headings above numbers, and no other text.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from sim.errors import InputError
from sim.reading.names import plain, quote
from sim.scenario.latency.cells import is_numeric, split_heading

TOP = 200  # The layout is judged from this many lines at the top.
ONE_COLUMN = "\x1f"  # a separator that no file uses
_SEPARATORS = (ONE_COLUMN, "\t", ";", "|", ",", " ")
_NOT_MEASURED = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none"})
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#{3,12}")
# A cell that was meant as a measurement but is no figure: "timeout", "about 120" or "120*", but not "March 2024".
_SPOILT = re.compile(
    rf"(?i)-?inf(?:inity)?|∞|timeout|{_SHEET_ERROR.pattern}|(?:[a-z.]{{1,8}} (?!20\d\d$))?\d[\d.,]*[a-z*?+]{{0,2}}"
    r"|\d[\w.,+*?]{1,5}"
)
_ABOUT_TIME = re.compile(r"duration|latency|elapsed|(?:response|request).?time|耗时|延迟", re.I)
_ABOUT_OTHER = re.compile(r"(?:.*[ _.-])?(?:status|code|id|size|bytes|count|port)|状态码?", re.I)
CHINESE_SUMMARY = "合计|总计|平均值?"
_SUMMARY = re.compile(
    rf"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|median|min|max|count|p\d\d|{CHINESE_SUMMARY}):?",
    re.I,
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


class Column(NamedTuple):
    separator: str
    header: Row  # line 0 and no cells, if the file has none
    position: int


def rows(lines: list[str], separator: str) -> Iterator[Row]:
    """The rows that are not blank, each without the empty cells at its end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first = last = 0
    try:
        for cells in reader:
            first, last = last + 1, reader.line_num
            # A row that spans lines is read again strictly, so that a stray quote cannot swallow the rows after it.
            if first < last:
                list(csv.reader(lines[first - 1 : last], delimiter=separator, skipinitialspace=True, strict=True))
            cells = [(cell if cell.isascii() else normalize("NFKC", cell)).strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and lines[first - 1].strip(",;| \t\n"):
                yield Row(first, cells)
    except csv.Error:
        line = first if first < last == reader.line_num else last + 1
        raise InputError("error.latency.open-quote", line=line) from None


def find_column(lines: list[str], wanted: str | int | None) -> Column:
    """Find the column that `wanted` names or numbers from 1. With None, find the only one that holds figures."""
    if isinstance(wanted, str) and (named := _by_name(lines, wanted)):
        return named
    if isinstance(wanted, str) and re.fullmatch(r"[1-9]\d{0,2}", wanted):
        wanted = int(wanted)
    separator = _separator(lines, several=isinstance(wanted, int) and wanted > 1)
    top = list(islice(rows(lines, separator), TOP))
    start = _first_with_figures(top)
    if start is None:
        raise InputError("error.latency.none")
    header = top[start - 1] if start else Row(0, [])
    filled = sorted({index for row in top[start:] for index, cell in enumerate(row.cells) if is_numeric(cell)})
    known = ", ".join(_label(header, index) for index in filled[:8])
    if wanted is None and len(filled) > 1:
        raise InputError("error.latency.several-columns", known=known)
    if isinstance(wanted, str) or (wanted and wanted - 1 not in filled):
        raise InputError("error.latency.no-such-column", typed=quote(wanted), known=known)
    if wanted is None and _is_something_else(header, filled[0]):
        raise InputError("error.latency.not-durations", known=known)
    if separator != ONE_COLUMN and len(header.cells) < 2:
        # One cell above a table is a title, and not a header.
        header = Row(header.line, [])
    return Column(separator, header, wanted - 1 if wanted else filled[0])


def _is_something_else(header: Row, index: int) -> bool:
    """Whether the header shows that the only column with figures holds something else, such as status codes."""
    timed = [bool(_ABOUT_TIME.search(cell) or split_heading(cell)[1]) for cell in header.cells]
    is_timed = index < len(timed) and timed[index]
    return len(timed) > 1 and not is_timed and (any(timed) or bool(_ABOUT_OTHER.fullmatch(header.cell(index))))


def _label(header: Row, index: int) -> str:
    return quote(header.cell(index)) if 0 < len(header.cell(index)) < 28 else str(index + 1)


def _first_with_figures(top: list[Row]) -> int | None:
    """The index of the first row of measurements. One that is missing or spoilt must not pass for a title."""
    start = next((n for n, row in enumerate(top) if not _is_comment(row) and any(map(is_numeric, row.cells))), None)
    while start and not _is_comment(top[start - 1]) and _stands_for_figure(top[start - 1], top[start]):
        start -= 1
    return start


def _stands_for_figure(row: Row, below: Row) -> bool:
    """Whether `row` has a missing or spoilt measurement wherever the row below it has a figure."""
    above = [row.cell(index) for index, cell in enumerate(below.cells) if is_numeric(cell) or _SPOILT.fullmatch(cell)]
    return bool(above) and all(cell.casefold() in _NOT_MEASURED - {""} or _SPOILT.fullmatch(cell) for cell in above)


def _is_comment(row: Row) -> bool:
    first, *rest = row.cells
    return first[:1] == "#" and not _SHEET_ERROR.fullmatch(first) and not any(map(is_numeric, rest))


def _by_name(lines: list[str], name: str) -> Column | None:
    """Find a column by its heading, trying each separator.

    A title may hold the name too, so the header is the last line with the name before the first figure.
    """
    found = []
    for rank, separator in enumerate(_SEPARATORS):
        column = None
        # With a wrong separator the quotes may not pair up, which is no fault of the file.
        with suppress(InputError):
            for row in islice(rows(lines, separator), TOP):
                if column and is_numeric(row.cell(column.position)):
                    found.append((row.line, -column.header.line, rank, column))
                    break
                if (position := _position(row, name)) is not None:
                    column = Column(separator, row, position)
    if not found:
        return None
    column = min(found)[-1]
    same = [cell for cell in column.header.cells if plain(cell) == plain(column.header.cell(column.position))]
    if len(same) > 1:
        raise InputError("error.latency.column-twice", typed=quote(name))
    return column


def _position(row: Row, name: str) -> int | None:
    names = [plain(cell.lstrip("# ")) for cell in row.cells[:1000]]
    if plain(name) not in names:
        names = [plain(split_heading(cell)[0]) if plain(name) in plain(cell) else "" for cell in row.cells[:1000]]
    return names.index(plain(name)) if name and plain(name) in names else None


def _separator(lines: list[str], several: bool) -> str:
    """Guess the separator. `several` says that the file is known to have more than one column.

    A tab, a semicolon or a bar wins if most lines have it. A comma needs more evidence, since it may be a decimal mark.
    """
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines[:TOP] if line.strip() and not line.startswith("#")]
    for separator in "\t;|":
        if 2 * sum(separator in line for line in unquoted) > len(unquoted):
            return separator
    top = list(islice(rows(lines, ONE_COLUMN), TOP))
    start = _first_with_figures(top)
    if several and not any("," in line for line in unquoted):
        return " "
    if several or start is None or 2 * sum(is_numeric(row.cells[0]) for row in top[start:]) <= len(top[start:]):
        return ","
    # Every row reads as one figure. It is still a table if the header has as many commas, or each row has several.
    texts = [lines[row.line - 1].strip() for row in top[start:] if not lines[row.line - 1].startswith('"')]
    commas = {text.count(",") for text in texts} or {0}
    in_header = len(re.findall(r",(?! (?:ms|s)$)", top[start - 1].cells[0])) if start else 0
    return "," if max(commas) == in_header > 0 or min(commas) > 1 else ONE_COLUMN


def read_column(lines: list[str], column: Column) -> Iterator[tuple[int, str]]:
    """The line and the text of each cell that holds a measurement."""
    separator, header, position = column
    names = list(map(plain, header.cells))
    unit_at = names.index("unit") if "unit" in names else None
    width, labels, last = len(header.cells), Counter[str](), deque[Row](maxlen=10)
    for row in rows(lines, separator):
        if row.line <= header.line or row.cells == header.cells or _is_comment(row):
            continue
        width = width or len(row.cells)
        if len(row.cells) > width or (separator == " " and len(row.cells) < width):
            raise InputError("error.latency.cell-count", line=row.line, count=len(row.cells), width=width)
        if len(row.cells) == 1 and position and separator not in lines[row.line - 1]:
            raise InputError("error.latency.not-a-row", line=row.line)
        if (cell := row.cell(position)).casefold() not in _NOT_MEASURED:
            labels[row.cells[0]] += 1
            last.append(row)
            yield row.line, cell if unit_at is None else cell + row.cell(unit_at)
    for row in last:
        if _SUMMARY.fullmatch(label := next(filter(None, row.cells))) and labels[label] <= 1:
            raise InputError("error.latency.summary-row", line=row.line)
