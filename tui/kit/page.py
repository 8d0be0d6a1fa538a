"""Lines that take as much height as they need. Put a Page in a container that scrolls."""

from collections.abc import Callable

from textual.geometry import Size

from tui.kit.canvas import Canvas
from tui.kit.lines import Line


class Page(Canvas):
    """`write` is called with the width, and returns the lines."""

    DEFAULT_CSS = "Page { height: auto; }"

    def __init__(self, write: Callable[[int], list[Line]]) -> None:
        super().__init__()
        self._write = write

    def draw(self, width: int, height: int) -> list[Line]:
        return self._write(width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._write(width))

    def rewrite(self) -> None:
        self.redraw()
        # A page that had no height has drawn no lines, so it too must be measured again.
        if not self.lines or len(self.lines) != self.size.height:
            self.refresh(layout=True)
