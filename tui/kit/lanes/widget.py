"""The lanes of a trace, with a playhead."""

from dataclasses import dataclass

from textual import events
from textual.geometry import Size
from textual.message import Message

from sim.analysis.lanes import Lane
from sim.trace.state import Moment
from sim.units import MILLISECOND, Micros
from tui.kit.canvas import Canvas
from tui.kit.lanes.picture import Future, Picture, arrange
from tui.kit.lanes.scale import LABEL, Window
from tui.kit.lines import Line
from tui.kit.playhead import Playhead

NARROWEST = 20 * MILLISECOND


class Lanes(Canvas):
    """With no moment it shows the whole run. It takes the height that it needs, up to the rows that `allow` gives."""

    DEFAULT_CSS = "Lanes { height: auto; }"

    @dataclass
    class Scrubbed(Message):
        at: Micros

    @dataclass
    class Picked(Message):
        lane: Lane

    def __init__(self, playhead: Playhead, *, future: Future = "dim") -> None:
        super().__init__()
        self.future, self._room = future, 10
        self.magnified, self.with_states = 1, True
        self._picture: Picture | None = None
        self.show(playhead)

    def show(self, playhead: Playhead, at_least: Micros = 0) -> None:
        """Show a run at its playhead, on an axis that is `at_least` so long."""
        self._timeline = playhead.timeline._replace(end=max(playhead.timeline.end, at_least))
        self._tally = playhead.tally
        self._moment: Moment | None = playhead.moment
        self._centre()
        self.refresh(layout=True)

    def go(self, moment: Moment | None) -> None:
        self._moment = moment
        if moment and self.magnified > 1 and not self.window[0] <= moment.at <= self.window[1]:
            self._centre()
        self.redraw()

    def zoom(self, factor: float) -> None:
        """Zoom around the playhead."""
        self.magnified = int(max(1, min(self.magnified * factor, self._timeline.end // NARROWEST)))
        self._centre()

    def allow(self, room: int) -> None:
        self._room, self._picture = room, None
        self.redraw()
        self.refresh(layout=True)

    def _centre(self) -> None:
        span = self._timeline.end // self.magnified
        start = max(0, min((self._moment.at if self._moment else 0) - span // 2, self._timeline.end - span))
        self.window: Window = (start, start + max(span, 1))
        self._picture = None
        self._drawn = None
        self.refresh()

    @property
    def picture(self) -> Picture:
        self._picture = self._picture or Picture(self._timeline, self.size.width, self._room, self.window)
        return self._picture

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return 2 + sum(height for _, height in arrange(self._timeline.lanes, self._room))

    def draw(self, width: int, height: int) -> list[Line]:
        return self.picture.draw(self._moment, self.future, self._tally, self.with_states)

    def on_resize(self) -> None:
        self._picture = None

    def on_mouse_down(self, press: events.MouseDown) -> None:
        x, y = press.get_content_offset_capture(self)
        rows, scale = self.picture.rows, self.picture.scale
        if LABEL <= x < LABEL + scale.columns:
            self.post_message(self.Scrubbed(scale.time(x - LABEL)))
        elif 0 < y <= len(rows) and (lane := rows[y - 1][0]):
            self.post_message(self.Picked(lane))

    def on_mouse_move(self, move: events.MouseMove) -> None:
        x, _ = move.get_content_offset_capture(self)
        if move.button and x >= LABEL - 1:
            self.post_message(self.Scrubbed(self.picture.scale.time(x - LABEL)))
