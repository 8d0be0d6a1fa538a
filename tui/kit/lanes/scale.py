"""Where a time lies on the screen. The lanes, the budget and the waterfall share it, so that they line up."""

from typing import NamedTuple

from sim.analysis.lanes import ticks
from sim.units import SECOND, Micros

LABEL = 11  # The name of a lane gets this many cells.
TICKS_APART = 8  # Ticks are at least this many cells apart.

Window = tuple[Micros, Micros]


class Scale(NamedTuple):
    start: Micros
    end: Micros
    columns: int

    @classmethod
    def across(cls, window: Window, width: int) -> "Scale":
        """Make a scale over what is left of `width` between the names on the left and the states on the right."""
        return cls(*window, max(2, width - LABEL - (18 if width < 110 else 24)))

    def column(self, time: Micros) -> int:
        """A time outside the window gives a number outside the columns."""
        return (time - self.start) * (self.columns - 1) // (self.end - self.start)

    def time(self, column: int) -> Micros:
        """Return the first time that falls in a column."""
        return self.start - (-column * (self.end - self.start) // (self.columns - 1))

    def ticks(self) -> range:
        step = ticks(self.end - self.start, self.columns // TICKS_APART + 1).step
        return range(-(-self.start // step) * step, self.end + 1, step)


def tick_label(time: Micros) -> str:
    return f"{time / SECOND:.3f}".rstrip("0").rstrip(".") + "s"
