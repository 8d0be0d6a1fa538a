"""The lower half of the replay: the row of tabs, the open tab, and the history of what is selected in it."""

from bisect import bisect_right
from itertools import zip_longest
from operator import attrgetter

from textual import events
from textual.message import Message

from sim.analysis.history import Entry, Subject, Thread, history
from sim.analysis.lanes import Lane
from sim.trace.events import Event
from sim.trace.requests import Request
from sim.units import show_time
from tui.kit.canvas import Canvas
from tui.kit.lanes.scale import Scale
from tui.kit.lanes.widget import Lanes
from tui.kit.lines import FAINT, MUTED, Line, Span, fit, hanging, spread, width_of
from tui.kit.marks import BLUE, RED
from tui.kit.moving import MovedByWheel
from tui.kit.playhead import Playhead
from tui.replay.lists import Checks, Events, Jobs
from tui.replay.opening import opening_lines
from tui.replay.processes import Processes, Signals
from tui.replay.requests import Grid, Waterfall
from tui.replay.tab import Tab
from tui.text import say

TABS: tuple[type[Tab[Subject]], ...] = (Grid, Waterfall, Signals, Processes, Jobs, Checks, Events)
_TAB_OF = {"service": Signals, "in-flight": Waterfall, "unserved": Grid, "job": Jobs, "child": Processes}
SIDE, SIDE_FROM = 44, 124  # From SIDE_FROM cells of width on, the history has a column of its own, SIDE cells wide.


def name_of(subject: Subject) -> str:
    match subject:
        case Request():
            return subject.name
        case Event():
            return str(subject.kind)
        case Thread(process, name):
            return f"{process}/{name}"
    return subject


class Tabs(Canvas, MovedByWheel):
    class Moved(Message):
        """The selection has changed, and with it perhaps the playhead."""

    def __init__(self, playhead: Playhead, lanes: Lanes) -> None:
        super().__init__()
        self._playhead, self._lanes, self._number = playhead, lanes, 0
        self._opened: dict[int, Tab[Subject]] = {}
        self._told: tuple[Subject | None, list[Entry]] = (None, [])
        self.is_opening = False

    def show(self, playhead: Playhead, keep_place: bool) -> None:
        place = self.current.cursor.index
        self._playhead, self._opened, self._told = playhead, {}, (None, [])
        if keep_place:
            self.current.cursor.move(place - self.current.cursor.index)

    @property
    def current(self) -> Tab[Subject]:
        if self._number not in self._opened:
            self._opened[self._number] = TABS[self._number](self._playhead)
        return self._opened[self._number]

    def action_tab(self, number: int) -> None:
        before, self._number = self.current, number % len(TABS)
        if before.items is self.current.items:
            self.current.cursor.index = before.cursor.index
        self.redraw()

    def turn(self, by: int) -> None:
        self.action_tab(self._number + by)

    def action_move(self, by: int) -> None:
        self.action_select(self.current.cursor.index + by)

    def action_select(self, index: int) -> None:
        if self.current.items:
            self.current.select(index)
            self.post_message(self.Moved())

    def reveal(self, lane: Lane) -> None:
        """Turn to the tab that says more about a lane. Of a consumer's jobs, select the latest so far."""
        self.action_tab(TABS.index(_TAB_OF.get(lane.group, Events)))
        begun = [each.event for each in lane.periods if each.event and each.start <= self._playhead.moment.at]
        events = [*begun[-1:], *(point.event for point in lane.points)]
        if lane.number and events and events[0] and events[0].subject in self.current.items:
            self.action_select(self.current.items.index(events[0].subject))

    def on_mouse_down(self, press: events.MouseDown) -> None:
        if not self.is_opening and (index := self.current.index_at(press.x, press.y - self._top)) is not None:
            self.action_select(index)

    @property
    def _top(self) -> int:
        return 2 if self.size.height > 11 else 1

    def draw(self, width: int, height: int) -> list[Line]:
        if self.is_opening:
            return [self._tabs(width), [], *opening_lines(self._playhead, width)]
        tab, room = self.current, max(1, height - self._top)
        tab.scale = Scale.across(self._lanes.window, width)
        if width >= SIDE_FROM and not tab.full_width:
            rows = zip_longest(range(room), tab.draw(width - SIDE, room)[:room], self._history_column(room))
            body = [[*fit(row or [], width - SIDE), Span(" │ ", FAINT), *(told or [])] for _, row, told in rows]
        else:
            room = max(1, room - 1)
            body = tab.draw(width, room)[:room]
            body += [*[[]] * (room - len(body)), self._history_line(width)]
        return [self._tabs(width), *[[]] * (self._top - 1), *body]

    def _tabs(self, width: int) -> Line:
        line = [Span("─", FAINT)]
        for number, tab in enumerate(TABS):
            label, click = say(f"replay.tab.{tab.name}"), f"tab({number})"
            if number == self._number and not self.is_opening:
                line.append(Span(f" {number + 1} {label} ", f"bold reverse {BLUE}", click))
            else:
                failing = tab is Checks and self._playhead.verdict[0] == "fail"
                line += [
                    Span(f" {number + 1} ", MUTED, click),
                    Span(f"{label} ", f"bold {RED}" if failing else "", click),
                ]
        return [*line, Span("─" * (width - width_of(line)), FAINT)]

    def _history(self) -> tuple[list[Entry], int]:
        """Return the history of the selected item, and how many of its entries have happened."""
        subject = self.current.selected
        if subject is not self._told[0]:
            self._told = subject, [] if subject is None else history(self._playhead.trace, subject)
        return self._told[1], bisect_right(self._told[1], self._playhead.moment, key=attrgetter("moment"))

    def _title(self) -> Line:
        subject = self.current.selected
        return [] if subject is None else [Span(name_of(subject), f"bold {BLUE}", "screen.why")]

    def _place(self) -> Line:
        cursor = self.current.cursor
        return [Span(f" {cursor.index + 1:,}/{cursor.count:,} ", MUTED)] if cursor.count else []

    def _history_line(self, width: int) -> Line:
        entries, passed = self._history()
        line = [Span("  "), *self._title()]
        shown = range(len(entries))[max(0, min(passed - 1, len(entries) - 2)) :][:3]
        for index in shown:
            text, moment = entries[index]
            line += [Span("  " if index == shown[0] else " → ", MUTED), Span(f"{show_time(moment.at)} ", MUTED)]
            line.append(Span(say(text), "" if index < passed else MUTED))
        return spread(line, self._place(), width)

    def _history_column(self, height: int) -> list[Line]:
        entries, passed = self._history()
        lines: list[Line] = []
        now = 0
        for index in range(len(entries))[max(0, passed - height) : passed + height]:
            text, moment = entries[index]
            at = Span(f"{show_time(moment.at):>7} ", MUTED, f"screen.go({moment.at}, {moment.event})")
            lines += hanging([at], say(text), SIDE - 4, "" if index < passed else MUTED)
            now = len(lines) if index < passed else now
        top = max(0, min(now - height // 2, len(lines) - height + 1))
        return [spread(self._title(), self._place(), SIDE - 3), *lines[top : top + height - 1]]
