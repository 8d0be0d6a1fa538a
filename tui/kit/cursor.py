"""A selected row in a list that is longer than its window."""

from tui.kit.lines import BAND, Line, Span, fit, restyled
from tui.kit.marks import BLUE


class Cursor:
    def __init__(self, count: int, index: int = 0) -> None:
        self.count, self.index = count, index
        self._top = 0

    def move(self, by: int) -> None:
        self.index = max(0, min(self.count - 1, self.index + by))

    def visible(self, height: int) -> range:
        """Return the rows to draw. If there is room, one row stays in sight on either side of the selected one."""
        margin = int(height > 3)
        top = max(min(self._top, self.index - margin), self.index + margin + 1 - height)
        self._top = top = max(0, min(top, self.count - height))
        return range(top, min(self.count, top + height))

    def row(self, index: int, line: Line, width: int, action: str = "select", marked: bool = True) -> Line:
        """Put `line` behind a margin of two cells. A click on the row runs `action` with the row's index."""
        chosen, click = index == self.index, f"{action}({index})"
        line = fit([Span(" ▸" if chosen and marked else "  ", BLUE), *line], width)
        line = [Span(span.text, span.style, span.action or click) for span in line]
        return restyled(line, BAND) if chosen else line
