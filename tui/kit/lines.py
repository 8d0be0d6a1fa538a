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

# A line may break after a Chinese character, a figure with its unit, or a word. Punctuation stays with its piece.
_PIECES = re.compile(
    r"[（“]?(?:[\u4e00-\u9fff]|[\d.]+ (?:秒|m?s\b[.,;:?)]?)|[^\s\u4e00-\u9fff（“]+)[，。；：、？！）”]*\s*|\s+|."
)


class Span(NamedTuple):
    text: str
    style: str = ""  # This is written as Rich writes a style, and may use the theme's `$names`.
    action: str = ""  # A click on the text runs this Textual action.


Line = list[Span]


def glyph(outcome: str) -> Span:
    return Span(*MARKS[outcome])


def width_of(line: Line) -> int:
    return sum([cell_len(span.text) for span in line])


def clip(text: str, width: int) -> str:
    """Pad or cut plain text to exactly `width` cells."""
    if cell_len(text) > width > 0:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(width, 0))


def fit(line: Line, width: int) -> Line:
    """Pad or cut a line to exactly `width` cells."""
    for index, span in enumerate(line):
        size = cell_len(span.text)
        if size > width:
            return [*line[:index], span._replace(text=clip(span.text, width))]
        width -= size
    return [*line, Span(" " * width)] if width else line


def spread(left: Line, right: Line, width: int) -> Line:
    """Put `right` at the far end of the line. Where both do not fit, `left` is cut."""
    return fit(left, max(0, width - width_of(right))) + right


def restyled(line: Line, style: str) -> Line:
    return [Span(span.text, f"{span.style} {style}", span.action) for span in line]


def merged(cells: Iterable[tuple[str, str]]) -> Line:
    """Join neighbouring cells of one style into one span, because painting costs time for each span."""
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
    """Wrap `text` in a column to the right of `head`."""
    indent = width_of(head)
    first, *rest = wrap(text, width - indent)
    return [[*head, Span(first, style)], *([Span(" " * indent + each, style)] for each in rest)]


def to_text(line: Line) -> Text:
    """Make Rich text of a line, for printing. There is no theme then, so the theme's colours become plain ones."""
    colours = {"muted": GREY, "faint": GREY, "band": "default"}
    return Text.assemble(*((span.text, Template(span.style).substitute(colours)) for span in line))
