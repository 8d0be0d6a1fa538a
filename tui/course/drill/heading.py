"""The first line of a practice screen."""

from collections.abc import Callable

from tui.kit.canvas import Canvas
from tui.kit.lines import Line, Span, spread
from tui.kit.marks import BLUE


class Heading(Canvas):
    """`write` gives what stands on the left, after the product's name, and what stands on the right."""

    DEFAULT_CSS = "Heading { dock: top; height: 1; background: $surface; }"

    def __init__(self, write: Callable[[], tuple[Line, Line]]) -> None:
        super().__init__()
        self._write = write

    def draw(self, width: int, height: int) -> list[Line]:
        left, right = self._write()
        return [spread([Span(" gracelab ", f"bold {BLUE}"), *left], [*right, Span(" ")], width)]
