"""Choosing one of the built-in scenarios."""

from functools import cache
from itertools import groupby
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from sim.reading.names import plain
from sim.scenario.loading import built_in
from sim.scenario.schema import Scenario
from tui.kit.canvas import Canvas
from tui.kit.cursor import Cursor
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lines import MUTED, Line, Span, clip, hanging
from tui.kit.marks import AMBER, BLUE
from tui.kit.moving import MovedByWheel, move_keys
from tui.text import language, say
from tui.text.labels import title_of

NAME = 21  # A scenario's name gets this many cells.


@cache
def library(language: str) -> list[tuple[Scenario, str]]:
    """Return each built-in scenario with its title."""
    return [(scenario, title_of(scenario)) for scenario in built_in()]


class _ScenarioList(Canvas):
    def __init__(self, current: str) -> None:
        super().__init__()
        self.find("")
        self.cursor.move(next((n for n, (each, _) in enumerate(self.found) if each.name == current), 0))
        self._window = Cursor(0)

    def find(self, typed: str) -> None:
        self.typed = typed
        self.found = [each for each in library(language()) if plain(typed) in plain(f"{each[0].name} {each[1]}")]
        self.cursor = Cursor(len(self.found))

    def draw(self, width: int, height: int) -> list[Line]:
        rows: list[Line] = []
        for group, members in groupby(enumerate(self.found), lambda member: member[1][0].group):
            rows += [[], [Span(say(f"word.group.{group}"), f"bold {AMBER}")]][not rows :]
            for index, (scenario, title) in members:
                if index == self.cursor.index:
                    self._window.index = len(rows)
                line = [Span(clip(scenario.name, NAME), BLUE), Span(title)]
                rows.append(self.cursor.row(index, line, width, "screen.open"))
        self._window.count = len(rows)
        shown = [rows[y] for y in self._window.visible(height - 4)]
        search = [Span(say("form.search") + " ", MUTED), Span(self.typed, "bold"), Span("▏", BLUE)]
        title = self.found[self.cursor.index][1] if self.found else say("whatif.picker.nothing")
        return [search, *shown, *[[]] * (height - 3 - len(shown)), *hanging([Span("  ")], title, width, MUTED)]


class PickerScreen(ModalScreen[Scenario], MovedByWheel):
    """Typing narrows the list."""

    CSS_PATH = "picker.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *move_keys(page=10),
        Binding("enter", "open"),
        Binding("escape", "dismiss"),
    ]

    def __init__(self, current: str = "") -> None:
        super().__init__()
        self._list = _ScenarioList(current)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = say("whatif.picker.title")
            yield self._list
            yield KeyHints(*worded("whatif.hint", (("up down", "select"), ("enter", "open"), ("escape", "close"))))

    def on_key(self, key: events.Key) -> None:
        listed = self._list
        if key.is_printable or key.key == "backspace":
            listed.find(listed.typed + (key.character or "") if key.is_printable else listed.typed[:-1])
            listed.redraw()
            key.stop()

    def action_move(self, by: int) -> None:
        self._list.cursor.move(by)
        self._list.redraw()

    def action_open(self, index: int | None = None) -> None:
        if found := self._list.found:
            self.dismiss(found[self._list.cursor.index if index is None else index][0])
