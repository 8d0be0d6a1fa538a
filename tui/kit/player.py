"""A screen whose playhead runs by itself: the replay, the presentation and the home screen."""

from time import monotonic

from textual.screen import Screen
from textual.timer import Timer

from sim.trace.state import Moment
from sim.trace.trace import Trace
from sim.units import SECOND
from tui.kit.playhead import Playhead

FRAME = 1 / 30  # This and the next are in seconds.
# After a stall, such as a suspended terminal, the playhead goes on from where it was and does not leap ahead.
LONGEST_FRAME = 0.25


class Player(Screen[None]):
    def __init__(self, run: Trace | Playhead) -> None:
        super().__init__()
        self.playhead = Playhead(run) if isinstance(run, Trace) else run
        self.speed: float = 2  # So many seconds of the scenario pass in one real second.
        self._frames: Timer | None = None

    def redraw(self) -> None:
        raise NotImplementedError

    @property
    def playing(self) -> bool:
        return self._frames is not None

    def play(self, until: Moment) -> None:
        self.pause()
        self._until, self._last_frame = until, monotonic()
        self._frames = self.set_interval(FRAME, self._frame)

    def pause(self) -> None:
        if self._frames:
            self._frames.stop()
        self._frames = None

    def on_screen_suspend(self) -> None:
        self.pause()
        self.redraw()

    def _frame(self) -> None:
        if self.playing:
            before, self._last_frame = self._last_frame, monotonic()
            self.advance(min(self._last_frame - before, LONGEST_FRAME))

    def advance(self, seconds: float) -> None:
        time = self.playhead.moment.at + round(seconds * self.speed * SECOND)
        if time < self._until.at:
            self.playhead.go_to_time(time)
        else:
            self.playhead.go(self._until)
            self.pause()
        self.redraw()
