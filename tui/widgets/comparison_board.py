"""A comparison under four tabs: lanes, outcomes, requests and differences."""

from functools import cached_property
from itertools import chain

from textual import events

from sim.analysis.compare import Comparison, Difference
from sim.units import Micros
from tui.comparison import tables, words
from tui.comparison.lanes import MARGIN, PairedLanes
from tui.marks import BLUE, RED
from tui.text import say
from tui.widgets.canvas import Canvas
from tui.widgets.cursor import Cursor
from tui.widgets.lines import FAINT, MUTED, Line, Run, fit, hanging, spread, width_of

TABS = LANES, OUTCOMES, REQUESTS, DIFFERENCES = ("lanes", "outcomes", "requests", "differences")
_ABOVE = 3  # rows: the names of the runs, and the tabs


class Board(Canvas):
    def __init__(self, result: Comparison) -> None:
        super().__init__()
        self._result, self._lanes = result, PairedLanes(result)
        self._first, self._settings = result.first, words.changed_settings(result)
        self._requests = tables.requests(result)
        self._outcomes = [*tables.outcomes(result), [], *self._requests]
        self._cursors = {REQUESTS: Cursor(len(result.pairs)), DIFFERENCES: Cursor(result.difference_count)}
        self._scrolled = 0
        self.tab = LANES
        self.playhead: Micros | None = None

    @cached_property
    def _differences(self) -> list[Difference]:
        return list(self._result.differences())

    @property
    def difference(self) -> Difference | None:
        """The selected one."""
        index = self._cursors[DIFFERENCES].index
        return self._differences[index] if index else self._first

    def draw(self, width: int, height: int) -> list[Line]:
        a, b = (
            words.name_line(tag, run) for tag, run in zip(words.TAGS, (self._result.a, self._result.b), strict=True)
        )
        verdict, *close = words.verdict(self._result)
        close = [run._replace(text=run.text.removeprefix(" ·")) for run in close]
        head = [spread(a, [Run(" "), verdict, Run(" ")], width), spread(b, [*close, Run(" ")], width)]
        foot = self._foot(width)
        room = max(1, height - _ABOVE - len(foot))
        body = self._list(width, room) if self.tab in self._cursors else self._page(width, room)
        return [*head, self._tabs(width), *body, *[[]] * (room - len(body)), *foot]

    def _tabs(self, width: int) -> Line:
        line = [Run("─", FAINT)]
        for number, tab in enumerate(TABS):
            style = f"bold reverse {BLUE}" if tab == self.tab else ""
            line.append(Run(f" {number + 1} {say(f'compare.tab.{tab}')} ", style, f"tab({number})"))
        clock = [] if self.playhead is None else [Run(f" {words.exact(self.playhead)} ", "bold")]
        return [*line, Run("─" * (width - width_of(line + clock) - 1), FAINT), *clock, Run("─", FAINT)]

    def _foot(self, width: int) -> list[Line]:
        """What was changed, and the selected difference."""
        lines = []
        if self._settings and self.tab == LANES:
            lines.append(fit([run for line in self._settings for run in (Run(" "), *line, Run("  "))], width))
        if difference := self.difference:
            place = Run(
                f" ≠ {self._cursors[DIFFERENCES].index + 1:,}/{self._result.difference_count:,} ", f"bold {RED}"
            )
            return lines + hanging([place], words.sentence(difference), width)[:2]
        rules = words.rules(self._result) if self.tab != LANES else ""
        return lines + (hanging([Run(" ")], rules, width, MUTED) if rules else [])

    def _page(self, width: int, room: int) -> list[Line]:
        if self.tab == OUTCOMES:
            lines = [*([Run(" "), *line] for line in self._settings), *[[]] * bool(self._settings), *self._outcomes]
        else:
            difference = self.difference
            lines = self._lanes.draw(width, difference.at if difference else None, self.playhead)
            if len(lines) + len(self._requests) < room:
                lines += [[], *self._requests]
        self._scrolled = max(0, min(self._scrolled, len(lines) - room))
        shown = lines[self._scrolled : self._scrolled + room]
        if self._scrolled + room < len(lines):
            shown[-1] = spread(shown[-1], [Run(f" ↓ {say('compare.scroll')} ", MUTED)], width)
        return shown

    def _list(self, width: int, room: int) -> list[Line]:
        cursor = self._cursors[self.tab]
        if not cursor.count:
            return [[], [Run("  " + say(f"compare.none.{self.tab}"), MUTED)]]
        if self.tab == DIFFERENCES:
            rows = ((n, words.difference_lines(self._differences[n], 999)[0]) for n in cursor.visible(room))
            return [cursor.row(index, line, width) for index, line in rows]
        pairs = ((index, self._result.pairs[index]) for index in cursor.visible(room - 1))
        return [
            [Run("  "), *tables.heading(f"{cursor.index + 1:,}/{cursor.count:,}")],
            *(cursor.row(index, tables.request_row(pair, pair.request.name, True), width) for index, pair in pairs),
        ]

    def action_tab(self, number: int) -> None:
        self.tab, self._scrolled = TABS[number % len(TABS)], 0
        self.redraw()

    def action_select(self, index: int) -> None:
        self.move(index - self._cursors[self.tab].index)

    def move(self, by: int) -> None:
        if self.tab in self._cursors:
            self._cursors[self.tab].move(by)
        else:
            self._scrolled += by
        self.redraw()

    def next_difference(self) -> None:
        """Among the requests, one that is too close to call is worth a look too."""
        if self.tab == REQUESTS:
            cursor, pairs = self._cursors[REQUESTS], self._result.pairs
            onward = chain(range(cursor.index + 1, cursor.count), range(cursor.index))
            cursor.index = next((index for index in onward if pairs[index].status != "same"), cursor.index)
        else:
            cursor = self._cursors[DIFFERENCES]
            cursor.index = (cursor.index + 1) % max(1, cursor.count)
        self.redraw()

    def step(self, columns: int) -> None:
        """Past either end, the playhead goes away, and the lanes show the whole of both runs."""
        scale = self._lanes.scale(self.size.width)
        beyond = -1 if columns > 0 else scale.columns
        self._go((beyond if self.playhead is None else scale.column(self.playhead)) + columns)

    def _go(self, column: int) -> None:
        scale = self._lanes.scale(self.size.width)
        self.tab, self.playhead = LANES, scale.time(column) if 0 <= column < scale.columns else None
        self.redraw()

    def on_mouse_down(self, press: events.MouseDown) -> None:
        self._drag(press)

    def on_mouse_move(self, move: events.MouseMove) -> None:
        self._drag(move)

    def _drag(self, mouse: events.MouseEvent) -> None:
        if mouse.button and self.tab == LANES and mouse.y >= _ABOVE:
            self._go(mouse.x - MARGIN)

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
