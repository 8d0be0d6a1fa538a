"""The lower half of the replay: tabs, one view, and the history of what is selected in it."""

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
from tui.lanes.scale import Scale
from tui.marks import BLUE, RED
from tui.replay.lists import Checks, Events, Jobs
from tui.replay.playhead import Playhead
from tui.replay.processes import Processes, Signals
from tui.replay.requests import Grid, Waterfall
from tui.replay.view import View
from tui.text import say
from tui.widgets.canvas import Canvas
from tui.widgets.lanes import Lanes
from tui.widgets.lines import FAINT, MUTED, Line, Run, fit, hanging, spread, width_of

VIEWS: tuple[type[View[Subject]], ...] = (Grid, Waterfall, Signals, Processes, Jobs, Checks, Events)
_VIEW_OF = {"service": Signals, "in-flight": Waterfall, "unserved": Grid, "job": Jobs, "child": Processes}
SIDE, SIDE_FROM = 44, 124  # the history has a column of its own from this width on


def name_of(subject: Subject) -> str:
    match subject:
        case Request():
            return subject.name
        case Event():
            return str(subject.kind)
        case Thread(process, name):
            return f"{process}/{name}"
    return subject


class Deck(Canvas):
    class Moved(Message):
        """The selection has changed, and with it perhaps the playhead."""

    def __init__(self, playhead: Playhead, lanes: Lanes) -> None:
        super().__init__()
        self._playhead, self._lanes, self._tab = playhead, lanes, 0
        self._views: dict[int, View[Subject]] = {}
        self._told: tuple[Subject | None, list[Entry]] = (None, [])

    def show(self, playhead: Playhead, keep_place: bool) -> None:
        place = self.view.cursor.index
        self._playhead, self._views, self._told = playhead, {}, (None, [])
        if keep_place:
            self.view.cursor.move(place - self.view.cursor.index)

    @property
    def view(self) -> View[Subject]:
        if self._tab not in self._views:
            self._views[self._tab] = VIEWS[self._tab](self._playhead)
        return self._views[self._tab]

    def action_tab(self, number: int) -> None:
        before, self._tab = self.view, number % len(VIEWS)
        if before.items is self.view.items:
            self.view.cursor.index = before.cursor.index
        self.redraw()

    def turn(self, by: int) -> None:
        self.action_tab(self._tab + by)

    def move(self, by: int) -> None:
        self.action_select(self.view.cursor.index + by)

    def action_select(self, index: int) -> None:
        if self.view.items:
            self.view.select(index)
            self.post_message(self.Moved())

    def reveal(self, lane: Lane) -> None:
        """Turn to the tab that says more about a lane. Of a consumer's jobs, select the latest so far."""
        self.action_tab(VIEWS.index(_VIEW_OF.get(lane.group, Events)))
        begun = [span.event for span in lane.spans if span.event and span.start <= self._playhead.moment.at]
        events = [*begun[-1:], *(mark.event for mark in lane.marks)]
        if lane.number and events and events[0] and events[0].subject in self.view.items:
            self.action_select(self.view.items.index(events[0].subject))

    def on_mouse_down(self, press: events.MouseDown) -> None:
        if (index := self.view.index_at(press.x, press.y - self._top)) is not None:
            self.action_select(index)

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    @property
    def _top(self) -> int:
        return 2 if self.size.height > 11 else 1

    def draw(self, width: int, height: int) -> list[Line]:
        view, room = self.view, max(1, height - self._top)
        view.scale = Scale.across(self._lanes.window, width)
        if width >= SIDE_FROM and not view.full_width:
            rows = zip_longest(range(room), view.draw(width - SIDE, room)[:room], self._history_column(room))
            body = [[*fit(row or [], width - SIDE), Run(" │ ", FAINT), *(told or [])] for _, row, told in rows]
        else:
            room = max(1, room - 1)
            body = view.draw(width, room)[:room]
            body += [*[[]] * (room - len(body)), self._history_line(width)]
        return [self._tabs(width), *[[]] * (self._top - 1), *body]

    def _tabs(self, width: int) -> Line:
        line = [Run("─", FAINT)]
        for number, view in enumerate(VIEWS):
            label, click = say(f"replay.tab.{view.name}"), f"tab({number})"
            if number == self._tab:
                line.append(Run(f" {number + 1} {label} ", f"bold reverse {BLUE}", click))
            else:
                failing = view is Checks and self._playhead.verdict[0] == "fail"
                line += [
                    Run(f" {number + 1} ", MUTED, click),
                    Run(f"{label} ", f"bold {RED}" if failing else "", click),
                ]
        return [*line, Run("─" * (width - width_of(line)), FAINT)]

    def _history(self) -> tuple[list[Entry], int]:
        """That of the selection, and how much of it has happened."""
        subject = self.view.selected
        if subject is not self._told[0]:
            self._told = subject, [] if subject is None else history(self._playhead.trace, subject)
        return self._told[1], bisect_right(self._told[1], self._playhead.moment, key=attrgetter("moment"))

    def _title(self) -> Line:
        subject = self.view.selected
        return [] if subject is None else [Run(name_of(subject), f"bold {BLUE}", "screen.why")]

    def _place(self) -> Line:
        cursor = self.view.cursor
        return [Run(f" {cursor.index + 1:,}/{cursor.count:,} ", MUTED)] if cursor.count else []

    def _history_line(self, width: int) -> Line:
        entries, passed = self._history()
        line = [Run("  "), *self._title()]
        shown = range(len(entries))[max(0, min(passed - 1, len(entries) - 2)) :][:3]
        for index in shown:
            text, moment = entries[index]
            line += [Run("  " if index == shown[0] else " → ", MUTED), Run(f"{show_time(moment.at)} ", MUTED)]
            line.append(Run(say(text), "" if index < passed else MUTED))
        return spread(line, self._place(), width)

    def _history_column(self, height: int) -> list[Line]:
        entries, passed = self._history()
        lines: list[Line] = []
        now = 0
        for index in range(len(entries))[max(0, passed - height) : passed + height]:
            text, moment = entries[index]
            at = Run(f"{show_time(moment.at):>7} ", MUTED, f"screen.go({moment.at}, {moment.event})")
            lines += hanging([at], say(text), SIDE - 4, "" if index < passed else MUTED)
            now = len(lines) if index < passed else now
        top = max(0, min(now - height // 2, len(lines) - height + 1))
        return [spread(self._title(), self._place(), SIDE - 3), *lines[top : top + height - 1]]
