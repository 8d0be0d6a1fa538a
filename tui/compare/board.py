"""A comparison under four tabs: lanes, outcomes, requests and differences."""

from itertools import chain
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from sim.analysis.compare.differences import Difference
from sim.units import Micros
from tui.compare import tables, words
from tui.compare.lanes import MARGIN, PairedLanes
from tui.kit.canvas import Canvas
from tui.kit.cursor import Cursor
from tui.kit.lines import FAINT, MUTED, Line, Span, fit, hanging, spread, width_of
from tui.kit.marks import BLUE, RED
from tui.kit.moving import MovedByWheel, move_keys
from tui.text import say

TABS = LANES, OUTCOMES, REQUESTS, DIFFERENCES = ("lanes", "outcomes", "requests", "differences")
_ABOVE = 3  # rows: the names of the runs, and the tabs


class Board(Canvas, MovedByWheel, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
        *(Binding(str(number + 1), f"tab({number})") for number in range(len(TABS))),
        *move_keys(page=15),
        Binding("right", "step(1)"),
        Binding("left", "step(-1)"),
        Binding("n", "next_difference"),
    ]

    def __init__(self, lanes: PairedLanes) -> None:
        super().__init__()
        self._result = result = lanes.result
        self._lanes = lanes
        self._first, self._settings = result.first, words.changed_settings(result)
        self._requests = tables.requests(result)
        self._outcomes = tables.outcomes(result)
        self._cursors = {REQUESTS: Cursor(len(result.pairs)), DIFFERENCES: Cursor(result.difference_count)}
        self._scrolled, self._more_below = 0, False
        self.tab = LANES
        self.playhead: Micros | None = None

    @property
    def difference(self) -> Difference | None:
        """The selected difference, or None if the runs have none."""
        index = self._cursors[DIFFERENCES].index
        return self._result.difference(index) if index else self._first

    def draw(self, width: int, height: int) -> list[Line]:
        foot, self._more_below = self._foot(width), False
        room = max(1, height - _ABOVE - len(foot))
        body = self._list(width, room) if self.tab in self._cursors else self._page(width, room)
        return [*self._head(width), self._tabs(width), *body, *[[]] * (room - len(body)), *foot]

    def _head(self, width: int) -> list[Line]:
        """One line for each run. The verdict stands beside A, and the close calls or a changed setting beside B."""
        a, b = map(words.name_line, words.TAGS, (self._result.a, self._result.b))
        verdict, *close = words.verdict(self._result)
        note = [Span(" "), *close[1:]]
        if self._settings and not close:
            more = [Span(f"  +{len(self._settings) - 1}", MUTED)] if self._settings[1:] else []
            note = [*fit(self._settings[0], min(width_of(self._settings[0]), width * 3 // 5)), *more]
        return [spread(a, [Span(" "), verdict, Span(" ")], width), spread(b, [*note, Span(" ")], width)]

    def _tabs(self, width: int) -> Line:
        line = [Span("─", FAINT)]
        for number, tab in enumerate(TABS):
            style = f"bold reverse {BLUE}" if tab == self.tab else ""
            line.append(Span(f" {number + 1} {say(f'compare.tab.{tab}')} ", style, f"tab({number})"))
        notes = [] if self.playhead is None else [Span(f" {words.exact(self.playhead)} ", "bold")]
        notes += [Span(f" ↓ {say('compare.scroll')} ", MUTED, "screen.move(5)")] if self._more_below else []
        return [*line, Span("─" * (width - width_of(line + notes) - 1), FAINT), *notes, Span("─", FAINT)]

    def _foot(self, width: int) -> list[Line]:
        """The first reason for an inconclusive verdict, and the selected difference in words."""
        doubt = words.doubts(self._result, width, most=1)
        if not (difference := self.difference):
            return doubt
        place = f" ≠ {self._cursors[DIFFERENCES].index + 1:,}/{self._result.difference_count:,} "
        head = [Span(place, f"bold {RED}", "screen.next_difference")]
        return doubt + hanging(head, words.sentence(difference), width)[:2]

    def _page(self, width: int, room: int) -> list[Line]:
        rules = words.rules(self._result)
        exactness = hanging([Span(" ")], rules, width, MUTED) if rules else []
        if self.tab == OUTCOMES:
            doubts = words.doubts(self._result, width) if self._result.doubts[1:] else []
            lines = words.paragraphs(self._settings, self._outcomes, self._requests, exactness, doubts)
        else:
            lines = self._pointer(width) + self._lanes.draw(width, self.playhead)
            for extra in (self._settings, self._requests, exactness):
                if len(lines) + len(extra) < room:
                    lines = words.paragraphs(lines, extra)
        self._scrolled = max(0, min(self._scrolled, len(lines) - room))
        self._more_below = self._scrolled + room < len(lines)
        return lines[self._scrolled : self._scrolled + room]

    def _pointer(self, width: int) -> list[Line]:
        difference, index = self.difference, self._cursors[DIFFERENCES].index
        label = say("compare.difference", number=index + 1) if index else say("compare.part-here")
        return [self._lanes.pointer(width, difference.at, label) if difference else []]

    def _list(self, width: int, room: int) -> list[Line]:
        cursor = self._cursors[self.tab]
        if not cursor.count:
            return [[], [Span("  " + say(f"compare.none.{self.tab}"), MUTED)]]
        if self.tab == DIFFERENCES:
            rows = ((n, words.difference_lines(self._result.difference(n), 999)[0]) for n in cursor.visible(room))
            return [cursor.row(index, line, width) for index, line in rows]
        pairs = ((index, self._result.pairs[index]) for index in cursor.visible(room - 1))
        return [
            [Span("  "), *tables.heading(f"{cursor.index + 1:,}/{cursor.count:,}")],
            *(cursor.row(index, tables.request_row(pair, pair.request.name, True), width) for index, pair in pairs),
        ]

    def action_tab(self, number: int) -> None:
        self.tab, self._scrolled = TABS[number % len(TABS)], 0
        self.redraw()

    def action_select(self, index: int) -> None:
        self.action_move(index - self._cursors[self.tab].index)

    def action_move(self, by: int) -> None:
        if self.tab in self._cursors:
            self._cursors[self.tab].move(by)
        else:
            self._scrolled += by
        self.redraw()

    def action_turn(self, by: int) -> None:
        self.action_tab(TABS.index(self.tab) + by)

    def action_next_difference(self) -> None:
        """Select the next difference. In the list of requests, stop at close calls too."""
        if self.tab == REQUESTS:
            cursor, pairs = self._cursors[REQUESTS], self._result.pairs
            onward = chain(range(cursor.index + 1, cursor.count), range(cursor.index))
            cursor.index = next((index for index in onward if pairs[index].status != "same"), cursor.index)
        else:
            cursor = self._cursors[DIFFERENCES]
            cursor.index = (cursor.index + 1) % max(1, cursor.count)
        self.redraw()

    def action_step(self, columns: int) -> None:
        """Move the playhead. Past either end it goes away, and the lanes show the whole of both runs."""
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
