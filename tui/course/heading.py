"""The first line of the course's screens."""

from collections.abc import Callable

from tui.kit.canvas import Canvas
from tui.kit.lines import Line, Span, spread
from tui.kit.marks import BLUE


class CourseHeading(Canvas):
    """`badge` comes first. `write` returns what follows the badge, and what stands at the right edge."""

    DEFAULT_CSS = "CourseHeading { dock: top; height: 1; background: $surface; }"

    def __init__(self, write: Callable[[], tuple[Line, Line]], badge: str = "gracelab", filled: bool = False) -> None:
        super().__init__()
        self._write, self._badge = write, Span(f" {badge} ", f"bold reverse {BLUE}" if filled else f"bold {BLUE}")

    def draw(self, width: int, height: int) -> list[Line]:
        left, right = self._write()
        return [spread([self._badge, *left], [*right, Span(" ")], width)]
