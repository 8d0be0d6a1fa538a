"""What the tabs of the replay have in common."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from sim.analysis.history import Subject
from tui.kit.cursor import Cursor
from tui.kit.lanes.scale import Scale
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.playhead import Playhead
from tui.text import say

Item = TypeVar("Item", bound=Subject, covariant=True)


class Tab(Generic[Item]):
    """A list of things of one kind, one of which is selected. By default it draws a heading and a row for each."""

    name: ClassVar[str]
    full_width: ClassVar[bool] = False
    scale: Scale  # This is the scale of the lanes above, so that a tab can line up with them.

    def __init__(self, playhead: Playhead) -> None:
        self.playhead, self.trace = playhead, playhead.trace
        self.items = self.find_items()
        self.cursor = Cursor(len(self.items))
        if self.items and not self.went_wrong(0):
            self.select_next_failure()

    def find_items(self) -> Sequence[Item]:
        raise NotImplementedError

    def went_wrong(self, index: int) -> bool:
        return False

    def heading(self, width: int) -> list[Line]:
        return []

    def row(self, index: int, width: int) -> Line:
        raise NotImplementedError

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor.index] if self.items else None

    def select(self, index: int) -> None:
        self.cursor.move(index - self.cursor.index)

    def select_next_failure(self) -> bool:
        count, here = len(self.items), self.cursor.index
        found = next(filter(self.went_wrong, (index % count for index in range(here + 1, here + 1 + count))), None)
        if found is not None:
            self.select(found)
        return found is not None

    def index_at(self, x: int, y: int) -> int | None:
        """Return the item under a click. Only a tab whose items are not rows needs this, since rows handle clicks."""
        return None

    def draw(self, width: int, height: int) -> list[Line]:
        if not self.items:
            return [[], *hanging([Span("  ")], say(f"replay.none.{self.name}"), width, MUTED)]
        return self.draw_items(width, height)

    def draw_items(self, width: int, height: int) -> list[Line]:
        heading = [[Span("  "), *line] for line in self.heading(width - 2)]
        rows = self.cursor.visible(height - len(heading))
        return heading + [self.cursor.row(index, self.row(index, width - 2), width) for index in rows]
