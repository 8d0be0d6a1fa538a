"""A canvas that a function draws, for a screen with several small parts."""

from collections.abc import Callable

from tui.kit.canvas import Canvas
from tui.kit.lines import Line


class Drawing(Canvas):
    def __init__(self, draw: Callable[[int, int], list[Line]], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._draw = draw

    def draw(self, width: int, height: int) -> list[Line]:
        return self._draw(width, height)
