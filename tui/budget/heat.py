"""A sweep as a heat map, for print and for the screen. The last key runs across, and the others down."""

from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP
from math import log
from typing import NamedTuple

from rich.cells import cell_len

from sim.reading.names import printable
from sim.whatif.sweep import Sweep
from sim.whatif.sweep.cell import Cell
from tui.budget.figures import Format, amount, on_one_line, percent, seconds
from tui.kit.lines import BAND, MUTED, Line, Span, clip, fit, restyled
from tui.kit.marks import AMBER, BLUE, GREEN, MARKS, PURPLE, RED
from tui.text import say


class Metric(NamedTuple):
    of: Callable[[Cell], float]
    show: Format


def _worst_class(cell: Cell) -> float:
    return max((each.lost_share.value for each in cell.classes.values()), default=0)


METRICS = {
    "lost": Metric(lambda cell: cell.lost_per_run.value, amount),
    "class": Metric(_worst_class, percent),
    "killed": Metric(lambda cell: cell.kill_rate.value, percent),
    "exit": Metric(lambda cell: cell.exit_at[99].value, seconds),
    "jobs": Metric(lambda cell: cell.jobs_per_run["lost"].value, amount),
}
_NONE = Span("·", GREEN)
_SHADES = (Span("░", BLUE), Span("▒", PURPLE), Span("▓", AMBER), Span("█", RED))
_KILLED = Span(MARKS["killed"].glyph, f"bold {RED}")
_UNTESTED = Span(*MARKS["inconclusive"])
_WIDEST_LABEL = 30


class Heat:
    def __init__(self, result: Sweep, metric: str) -> None:
        self.metric, self._cells = metric, result.cells
        *down, across = result.axes or [""]
        self._down, self._across = printable(" · ".join(down)), printable(across)
        self.columns = [on_one_line(value) for value in result.axes.get(across, [""])]
        firsts = result.cells[:: len(self.columns)]
        self.rows = [" · ".join(on_one_line(cell.set[key]) for key in down) for cell in firsts]
        self._values = list(map(METRICS[metric].of, result.cells))
        self._least, self._most = min(filter(None, self._values), default=0), max(self._values)
        self._label_width = min(_WIDEST_LABEL, max(map(cell_len, [self._down, *self.rows]))) + 1
        figures = [self._show(value) for value in (self._least, self._most, self._most * 0.777)]
        self._figure_width = max(map(len, figures))
        self._cell_width = max(self._figure_width + 6, min(_WIDEST_LABEL, max(map(cell_len, self.columns))) + 2)

    def _show(self, value: float) -> str:
        return METRICS[self.metric].show(value, ROUND_HALF_UP)

    def _shade(self, value: float) -> Span:
        """Shade by ratio and not by difference, since losses differ by powers of ten."""
        if not value:
            return _NONE
        part = log(value / self._least) / log(self._most / self._least) if self._most > self._least else 1
        return _SHADES[min(len(_SHADES) - 1, int(part * len(_SHADES)))]

    def _is_untested(self, place: int) -> bool:
        """A 0 means nothing where there was nothing to lose."""
        cell = self._cells[place]
        no_requests = self.metric in ("lost", "class") and not cell.sent
        return not self._values[place] and (no_requests or cell.is_inconclusive)

    def columns_in(self, width: int) -> int:
        return max(1, (width - self._label_width) // self._cell_width)

    def draw(
        self, rows: Sequence[int], columns: range, chosen: int | None = None, room: int = 0, tall: int = 1
    ) -> list[Line]:
        """`chosen` is a place in the sweep's cells. Cells grow to fill a width of `room`, and are `tall` lines high."""
        width = max(self._cell_width, min(20, (room - self._label_width) // len(columns)))
        more = ("‹ " if columns.start else "") + self._across + (" ›" if columns.stop < len(self.columns) else "")
        heads = [Span(" " + clip(self.columns[column], width - 1), "bold") for column in columns]
        lines = [[Span(" " * (self._label_width + 1) + more, MUTED)], [self._label(self._down, MUTED), *heads]]
        for row in rows:
            places = [row * len(self.columns) + column for column in columns]
            for line in range(tall):
                written = line == (tall - 1) // 2
                cells = [span for place in places for span in self._cell(place, place == chosen, width, written)]
                lines.append([self._label(self.rows[row] if written else "", "bold"), *cells])
        return lines

    def _label(self, text: str, style: str) -> Span:
        return Span(clip(text, self._label_width - 1) + " ", style)

    def _cell(self, place: int, chosen: bool, width: int, written: bool) -> Line:
        shade = _UNTESTED if self._is_untested(place) else self._shade(self._values[place])
        line = [
            Span("▸" if chosen and written else " ", "bold"),
            shade._replace(text=shade.text * (2 + max(0, width - self._figure_width - 7))),
            Span(f" {self._show(self._values[place])} ", "bold" if chosen else ""),
            *([_KILLED] if self._cells[place].kill_rate.value else []),
        ]
        line = [span._replace(action=f"choose({place})") for span in fit(line if written else line[:2], width)]
        return restyled(line, BAND) if chosen else line

    def legend(self) -> Line:
        scale = [Span(f"   {self._show(self._least)} ", MUTED), *_SHADES, Span(f" {self._show(self._most)}", MUTED)]
        killed = [Span("   "), _KILLED, Span(" " + say("budget.heat.some-killed"), MUTED)]
        none = [_NONE, Span(" " + say("budget.heat.none"), MUTED)]
        if any(map(self._is_untested, range(len(self._cells)))):
            none += [Span("   "), _UNTESTED, Span(" " + say("word.untested"), MUTED)]
        return [*none, *(scale if self._most else []), *killed]
