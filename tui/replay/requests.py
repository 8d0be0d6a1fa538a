"""Requests as a grid and as a waterfall."""

from collections.abc import Sequence
from itertools import zip_longest
from math import ceil

from sim.trace.requests import ENDS, Request
from sim.trace.state import Moment, state_of
from sim.units import show_time
from tui.kit.lanes.scale import LABEL
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, fit, glyph, merged
from tui.kit.marks import MARKS, RED
from tui.replay.tab import Tab
from tui.text import say

COUNTS = 25  # The counts beside the grid get this many cells.
MOST_MARKS = 600  # More marks would be no easier to read, and slower to paint.
_CELLS = {state: (mark.glyph, FAINT if state == "unsent" else mark.colour) for state, mark in MARKS.items()}


def look_of(request: Request, moment: Moment) -> str:
    state = state_of(request, moment)
    return "retried" if request.retried and state == request.end else state


class _Requests(Tab[Request]):
    def find_items(self) -> Sequence[Request]:
        return self.trace.requests

    def went_wrong(self, index: int) -> bool:
        return self.items[index].lost


class Grid(_Requests):
    """One mark for each request, in order of sending. If there are too many to fit, they are sampled evenly."""

    name = "requests"
    _per_row = _pitch = _every = 1

    def draw_items(self, width: int, height: int) -> list[Line]:
        room = max(10, width - COUNTS - 5)
        self._arrange(room, max(1, height))
        moment, chosen = self.playhead.moment, self.cursor.index // self._every
        cells = [_CELLS[look_of(request, moment)] for request in self.items[:: self._every]]
        mark, colour = _CELLS[look_of(self.items[self.cursor.index], moment)]
        cells[chosen] = (mark, f"{colour} bold reverse")
        rows = [self._marks(cells[first : first + self._per_row]) for first in range(0, len(cells), self._per_row)]
        if self._every > 1:
            rows.append([Span("  " + say("replay.sampled", every=self._every), MUTED)])
        return [fit(row or [], room + 5) + (count or []) for row, count in zip_longest(rows, self._counts())]

    def _arrange(self, room: int, height: int) -> None:
        count = len(self.items)
        fits = count <= min(MOST_MARKS, room * height)
        self._every = 1 if fits else ceil(count / min(MOST_MARKS, room * max(1, height - 1)))
        self._pitch = 2 if ceil(count / self._every) <= room // 2 * (height - (not fits)) else 1
        self._per_row = room // self._pitch

    def _marks(self, cells: list[tuple[str, str]]) -> Line:
        line = [Span("  ")]
        gap = " " * (self._pitch - 1)
        for span in merged(cells):
            text = gap.join(span.text)
            line += [Span(text, span.style), Span(gap)] if "reverse" in span.style else [Span(text + gap, span.style)]
        return line

    def index_at(self, x: int, y: int) -> int | None:
        column = (x - 2) // self._pitch
        index = (y * self._per_row + column) * self._every
        return index if 0 <= column < self._per_row and y >= 0 and index < len(self.items) else None

    def _counts(self) -> list[Line]:
        """Count the requests in each state. These lines are also the legend of the grid."""
        tally, whole = self.playhead.tally.at(self.playhead.moment), self.playhead.tally.at(self.playhead.end)
        digits = len(f"{len(self.items):,}")

        def line(mark: Span, count: int, words: str, style: str = "") -> Line:
            return [mark, Span(f" {count:>{digits},} ", f"bold {style}" if count else MUTED), Span(words, MUTED)]

        lines = [line(glyph("running"), tally["in_flight"], say("replay.in-flight"))]
        lines += [line(glyph(end), tally[end], say(f"word.{end}")) for end in ENDS if whole[end] or end == "completed"]
        if whole["retried"]:
            lines.append(line(glyph("retried"), tally["retried"], say("replay.of-them-retried")))
        return [*lines, line(Span(" "), tally["lost"], say("word.lost"), RED)]


class Waterfall(_Requests):
    """One bar for each request, under the time axis of the lanes."""

    name = "waterfall"
    full_width = True

    def row(self, index: int, width: int) -> Line:
        request, moment = self.items[index], self.playhead.moment
        look = look_of(request, moment)
        took = min(moment.at, request.ended_at) - request.sent_at
        spent = f" {show_time(took)}" if took > 0 and self.scale.columns > 80 else ""
        label = request.name if len(request.name) < LABEL - 2 else f"…{request.name[4 - LABEL :]}"
        state = [Span("  "), glyph(look), Span(" " + say(f"word.{look}")), Span(spent, MUTED)]
        return [Span(clip(label, LABEL - 2), MUTED), *self._bar(request, look), *state]

    def _bar(self, request: Request, look: str) -> Line:
        scale, (mark, colour) = self.scale, _CELLS[look]
        now, ended = scale.column(self.playhead.moment.at), scale.column(request.ended_at)
        started = ended if request.started_at is None else scale.column(request.started_at)
        head = -1 if look == "unsent" else min(now, ended)
        stretches = [
            (scale.column(request.sent_at), " ", ""),
            (min(started, head), "┄", colour),
            (head, "━", colour),
            (head + 1, mark, f"bold {colour}"),
            (ended + 1, "─", FAINT),
            (scale.columns, " ", ""),
        ]
        line, drawn = [], 0
        for until, character, style in stretches:
            if (length := min(until, scale.columns) - drawn) > 0:
                line.append(Span(character * length, style))
                drawn += length
        return line
