"""Reading one cell: a number with a decimal point or a decimal comma, perhaps with a unit."""

import re

from sim.units import MILLISECOND, SECOND

# Microseconds in each unit, and its spellings after `casefold`, which turns the micro sign into the Greek letter.
_SPELLINGS = {
    0.001: "ns nsec nanos nanosecond nanoseconds 纳秒",
    1: "us μs usec μsec micros microsecond microseconds 微秒",
    MILLISECOND: "ms msec msecs millis millisecond milliseconds 毫秒",
    SECOND: "s sec secs second seconds 秒",
    60 * SECOND: "m min mins minute minutes 分钟",
    3600 * SECOND: "h hr hrs hour hours 小时",
}
UNITS = {name: size for size, names in _SPELLINGS.items() for name in names.split()}
LONGEST_CELL = 60

_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
_FIGURE = r"[\d.,](?:[\d.,'’\s]*\d)?(?:e[-+]?\d{1,3})?\.?"
_PART = re.compile(rf"({_FIGURE})\s*({_UNIT})\s*")
# A clock time is h:mm:ss, or a spreadsheet's mm:ss.0. A bare 01:30 is not matched, as it may be hours or minutes.
_CLOCK = re.compile(r"(?:(\d+):|(?=.*[.,]))([0-5]?\d):([0-5]\d(?:[.,]\d+)?)")
_NUMERIC = re.compile(rf"[-−+<>~(]?\s*(?:{_FIGURE}|(?:{_PART.pattern})+)\)?|\d+:\d\d")
_NUMBER = {
    mark: re.compile(
        rf"\+?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d{{1,3}})?"
    )
    for mark, group in (".,", ",.")
}
_TO_FLOAT = {mark: str.maketrans(mark, ".", group + "'’") for mark, group in (".,", ",.")}
_BRACKETED = re.compile(rf"(.*?)[(\[（] ?(?:in )?({_UNIT}) ?[)\]）]")
_SUFFIXED = re.compile(rf"(?:(.*?)(?: in |[ _/.-]))?({_UNIT})")


def is_numeric(cell: str) -> bool:
    """Whether the cell is meant as a figure, even one that is no valid duration."""
    cell = cell.casefold()
    return len(cell) <= LONGEST_CELL and bool(_NUMERIC.fullmatch(cell) or _CLOCK.fullmatch(cell))


def is_bare(cell: str) -> bool:
    """Whether a numeric cell has no unit of its own."""
    return ":" not in cell and not cell[-1].isalpha()


def read_cell(cell: str, decimal: str, unit: float) -> float | None:
    """The cell's duration in microseconds, or None if it is no duration with this decimal mark.

    `unit` is used only if the cell has no unit of its own.
    """
    if len(cell) > LONGEST_CELL:
        return None
    if (number := _number(cell := cell.casefold(), decimal)) is not None:
        return number * unit
    if clock := _CLOCK.fullmatch(cell):
        cell = "{}h{}m{}s".format(*clock.groups("0"))
    if _PART.sub("", cell):
        return None
    total = 0.0
    for figure, name in _PART.findall(cell):
        if (number := _number(figure, decimal)) is None:
            return None
        total += number * UNITS[name]
    return total


def _number(text: str, decimal: str) -> float | None:
    return float("".join(text.translate(_TO_FLOAT[decimal]).split())) if _NUMBER[decimal].fullmatch(text) else None


def split_heading(heading: str) -> tuple[str, str]:
    """Split a heading such as `time (ms)`, `time_ms` or `timeMs` into its name and its unit, which may be empty."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", heading[-200:]).casefold()
    if found := _BRACKETED.fullmatch(words):
        return found[1], found[2]
    # Outside brackets, the end of `latency_min` is more likely a minimum.
    if (found := _SUFFIXED.fullmatch(words)) and found[2] not in ("m", "min", "h", "hour"):
        return (found[1] or "").rstrip(", "), found[2]
    return heading, ""
