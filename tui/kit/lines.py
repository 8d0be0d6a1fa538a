"""Lines of styled text, and how to fit them to a width. Widths are in cells: a Chinese character takes two."""

import re
from collections.abc import Iterable
from itertools import groupby
from string import Template
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.text import Text

from tui.kit.marks import GREY, MARKS

MUTED, FAINT, BAND = "$muted", "$faint", "on $band"

# Where a line may break: after a Chinese character, a figure with its unit, or a word, and the punctuation on it.
_PIECES = re.compile(
    r"[（“]?(?:[\u4e00-\u9fff]|[\d.]+ (?:秒|m?s\b[.,;:?)]?)|[^\s\u4e00-\u9fff（“]+)[，。；：、？！）”]*\s*|\s+|."
)


class Span(NamedTuple):
    text: str
    style: str = ""  # as Rich writes it, with the theme's `$names`
    action: str = ""  # the Textual action that a click on it runs


Line = list[Span]


def glyph(outcome: str) -> Span:
    return Span(*MARKS[outcome])


def width_of(line: Line) -> int:
    return sum([cell_len(run.text) for run in line])


def clip(text: str, width: int) -> str:
    """Exactly `width` cells."""
    if cell_len(text) > width > 0:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(width, 0))


def fit(line: Line, width: int) -> Line:
    """Padded or cut to exactly `width` cells."""
    for index, run in enumerate(line):
        size = cell_len(run.text)
        if size > width:
            return [*line[:index], run._replace(text=clip(run.text, width))]
        width -= size
    return [*line, Span(" " * width)] if width else line


def spread(left: Line, right: Line, width: int) -> Line:
    """`right` stands at the far end, and `left` gives way to it."""
    return fit(left, max(0, width - width_of(right))) + right


def restyled(line: Line, style: str) -> Line:
    return [Span(run.text, f"{run.style} {style}", run.action) for run in line]


def merged(cells: Iterable[tuple[str, str]]) -> Line:
    """Neighbours of one style as one run: the cost of painting goes with the number of runs."""
    return [Span("".join([cell[0] for cell in alike]), style) for style, alike in groupby(cells, lambda cell: cell[1])]


def wrap(text: str, width: int) -> list[str]:
    lines, width = [""], max(width, 2)
    for piece in _PIECES.findall(text):
        for part in chop_cells(piece, width) if cell_len(piece.rstrip()) > width else [piece]:
            if cell_len(lines[-1] + part.rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return [line.rstrip() for line in lines]


def hanging(head: Line, text: str, width: int, style: str = "") -> list[Line]:
    """`text` wrapped beside `head`."""
    indent = width_of(head)
    first, *rest = wrap(text, width - indent)
    return [[*head, Span(first, style)], *([Span(" " * indent + each, style)] for each in rest)]


def to_text(line: Line) -> Text:
    """For printing, where there is no theme."""
    colours = {"muted": GREY, "faint": GREY, "band": "default"}
    return Text.assemble(*((run.text, Template(run.style).substitute(colours)) for run in line))
