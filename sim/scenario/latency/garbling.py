"""Text that an encoding has garbled, as when `µs` from cp1252 is read as the Chinese `祍`.

A garbled cell among the figures is an error anyway. But a garbled heading would pass for one with no unit, a garbled
first figure for a title, and a garbled total for a measurement. The durations would then be wrong, with no error.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from sim.errors import InputError
from sim.reading.files import LEGACY_ENCODINGS
from sim.scenario.latency.cells import UNITS
from sim.scenario.latency.columns import CHINESE_SUMMARY, TOP, Column

# The text that affects how a file is read, and that a wrong encoding can hide. GBK takes two bytes for a character, so
# it also swallows the ASCII character that follows one that is not ASCII.
_MEANINGFUL = re.compile(
    rf"""
      {"|".join(name for name in UNITS if not name.islower())}  # the Chinese units, which have no case
    | {CHINESE_SUMMARY}
    | (?<![^\d\s(\[_/.,;|"-]) [µμ]s(?:ec)?\b
    | [\xa0_\[] [mun]?s\b                                       # another unit, whose start can be swallowed
    | (?<![^\t,;|"]) \xa0+ \d                                   # a figure behind no-break spaces
    | [a-z][à-ÿ] \|                                             # a separator that can be swallowed
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A program that saves a sign which its encoding lacks writes a question mark, or the replacement character.
_LOST_UNIT = re.compile(r"[?\ufffd]s(?:ec)?[)\]]?$|[(\[](?:\?\?|\ufffd+)[)\]]$")


def refuse_garbled_lines(lines: list[str]) -> None:
    """Refuse a line that shows more units, totals or figures once a mix-up of two encodings is undone."""
    doubtful = [number for number, line in enumerate(lines, 1) if not line.isascii()]
    # Only the two ends of the file are looked at, since headings stand at the top and totals at the bottom.
    for number in doubtful[:TOP] + doubtful[-TOP:]:
        line = lines[number - 1]
        shown = len(_MEANINGFUL.findall(line))
        if any(len(_MEANINGFUL.findall(text)) > shown for text in _with_mix_ups_undone(line)):
            raise _garbled(number)


def _with_mix_ups_undone(line: str) -> Iterator[str]:
    for read_as in LEGACY_ENCODINGS:
        for written_as in (*LEGACY_ENCODINGS, "utf_8"):
            with suppress(UnicodeError):
                yield line.encode(read_as).decode(written_as)


def refuse_lost_unit(column: Column) -> None:
    if _LOST_UNIT.search(column.header.cell(column.position)):
        raise _garbled(column.header.line)


def _garbled(line: int) -> InputError:
    return InputError("error.latency.garbled", line=line)
