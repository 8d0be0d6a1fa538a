"""A form made from the schema: any settings, each with its description and bounds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Input, Label

from sim.errors import InputError
from sim.reading.names import plain
from sim.scenario.settings import Setting, parse_value
from sim.scenario.writing import as_typed
from tui.kit.canvas import Canvas
from tui.kit.cursor import Cursor
from tui.kit.lines import MUTED, Line, Span, clip, fit, hanging, spread
from tui.kit.marks import AMBER, BLUE, RED
from tui.kit.moving import MovedByWheel, move_keys
from tui.kit.nudging import nudged
from tui.text import say, say_error
from tui.text.labels import description_of

# From this width on, each row has room for its description, to the right of VALUE cells for the value.
DESCRIBED_FROM, VALUE = 130, 42
NOTES = 3  # So many rows under the list are kept for notes on the selected setting.
# A value with more characters, such as thousands of samples, is not offered for editing but typed afresh.
LONGEST_TYPED = 2000


def shown(setting: Setting) -> str:
    if len(getattr(setting.held, "samples", ())) > 20:
        return say("form.samples", count=len(setting.held.samples))
    return as_typed(setting.written)


class _Rows(Canvas):
    """The list, and under it the notes on the selected setting."""

    def __init__(self, notes: int) -> None:
        super().__init__()
        self._least_notes = notes
        self.settings: list[Setting] = []
        self.first: dict[str, Setting] = {}  # These are the settings as they were before any change.
        self.cursor = Cursor(0)
        self.problem = ""

    @property
    def selected(self) -> Setting | None:
        return self.settings[self.cursor.index] if self.settings else None

    def draw(self, width: int, height: int) -> list[Line]:
        if self.selected is None:
            return [[Span("  " + say("form.nothing"), MUTED)]]
        room = max(1, min(height - self._least_notes, len(self.settings)))
        indent = min(width // 2, max(cell_len(each.key) for each in self.settings) + 2)
        rows = [
            self.cursor.row(index, self._row(index, indent, width), width, "select")
            for index in self.cursor.visible(room)
        ]
        return rows + self._notes(self.selected, width, height - room)

    def _row(self, index: int, indent: int, width: int) -> Line:
        setting = self.settings[index]
        first = self.first.get(setting.key, setting)
        changed, chosen = first.held != setting.held, index == self.cursor.index
        value = Span(shown(setting), f"bold {AMBER}" if changed else "bold", "form('type')" if chosen else "")
        line = [
            Span(clip(setting.key, indent), "" if chosen else MUTED),
            Span("◂ ", BLUE, "form('nudge(-1)')") if chosen else Span("  "),
            value,
            Span(" ▸", BLUE, "form('nudge(1)')") if chosen else Span("  "),
            Span("  " + say("form.was", value=shown(first)) if changed else "", MUTED),
        ]
        if width >= DESCRIBED_FROM:
            line = [*fit(line, indent + VALUE), Span("  " + description_of(setting), MUTED)]
        place = [Span(f" {index + 1}/{len(self.settings)} ", MUTED)] if chosen else []
        return spread(line, place, width - 2)

    def _notes(self, setting: Setting, width: int, room: int) -> list[Line]:
        if self.problem:
            return hanging([Span("  ✕ ", RED)], self.problem, width, RED)
        bounds = hanging([Span("  ")], setting.kind.bounds.replace("~", say("form.distribution")), width, BLUE)
        # What may be chosen matters more than the end of the description.
        about, left = hanging([Span("  ")], description_of(setting), width - 1), max(0, room - len(bounds))
        if 0 < left < len(about):
            about[left - 1] = [*about[left - 1], Span("…")]
        lines = about[:left] + bounds
        return [[], *lines] if len(lines) < room else lines

    def action_select(self, index: int) -> None:
        self.cursor.move(index - self.cursor.index)
        self.problem = ""
        self.redraw()

    async def action_form(self, action: str) -> None:
        await self.query_ancestor(SettingsForm).run_action(action)


class SettingsForm(MovedByWheel, can_focus=True):
    """Up and down select, left and right change, Enter types a value, and / searches.

    It holds no scenario. Answer `Changed` with `show`, or with `refuse`.
    """

    DEFAULT_CSS = """
    SettingsForm { height: 1fr; }
    SettingsForm _Rows { height: 1fr; }
    SettingsForm Horizontal { dock: top; height: 1; background: $panel; }
    SettingsForm Label { padding: 0 1 0 2; text-style: bold; }
    SettingsForm Input, SettingsForm Input:focus { width: 1fr; background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *move_keys(page=10),
        Binding("right", "nudge(1)"),
        Binding("left", "nudge(-1)"),
        Binding("enter", "type"),
        Binding("slash", "search"),
        Binding("escape", "cancel"),
    ]

    @dataclass
    class Changed(Message):
        key: str
        written: Any  # The setting's kind has already accepted this value.

    def __init__(self, settings: Iterable[Setting] = (), notes: int = NOTES) -> None:
        super().__init__()
        self._rows, self._prompt = _Rows(notes), Label(markup=False)
        self._input = Input(compact=True, max_length=LONGEST_TYPED)
        self._bar = Horizontal(self._prompt, self._input)
        self._bar.display = False
        self._query, self._searching = "", False
        self.show(settings)

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._rows)

    def show(self, settings: Iterable[Setting], first: Iterable[Setting] | None = None) -> None:
        """Values that differ from `first` are marked. By default those are the ones that were shown first."""
        self._settings = list(settings)
        if first is not None or not self._rows.first:
            self._rows.first = {each.key: each for each in first or self._settings}
        self._filter(self._query)

    def refuse(self, error: InputError) -> None:
        self._rows.problem = say_error(error)
        self._rows.redraw()

    def select(self, key: str) -> None:
        self._filter("")
        keys = [each.key for each in self._settings]
        self._rows.action_select(keys.index(key) if key in keys else 0)

    def _filter(self, query: str) -> None:
        rows, word = self._rows, plain(query)
        named = [each for each in self._settings if word in plain(each.key)]
        rows.settings = named or [each for each in self._settings if word in plain(description_of(each))]
        rows.cursor.count, same = len(rows.settings), query == self._query
        self._query = query
        rows.action_select(rows.cursor.index if same else 0)

    def _ask(self, prompt: str, text: str, searching: bool) -> None:
        self._searching = searching
        self._prompt.update(prompt)
        self._bar.display = True
        self._input.value = text
        self.screen.set_focus(self._input)

    def _stop_asking(self) -> None:
        self.screen.set_focus(self)
        self._bar.display = False
        if self._searching:
            found = self._rows.selected
            self._searching = False
            self.select(found.key if found else "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Escape belongs to the screen unless something is being typed. Typing a value locks the selection."""
        typing = self._bar.display
        return typing if action == "cancel" else not typing or (self._searching and action == "move")

    def action_move(self, by: int) -> None:
        self._rows.action_select(self._rows.cursor.index + by)

    def action_nudge(self, direction: int) -> None:
        if (setting := self._rows.selected) and (written := nudged(setting, direction)) is not None:
            self.post_message(self.Changed(setting.key, written))

    def action_type(self) -> None:
        if setting := self._rows.selected:
            text = shown(setting)
            self._ask(f"{setting.key} =", text if len(text) <= LONGEST_TYPED else "", searching=False)

    def action_search(self) -> None:
        self._ask(say("form.search"), "", searching=True)

    def action_cancel(self) -> None:
        self._stop_asking()
        self.action_move(0)

    def on_input_changed(self, changed: Input.Changed) -> None:
        changed.stop()
        if self._searching:
            self._filter(changed.value)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        submitted.stop()
        if (setting := self._rows.selected) and not self._searching and submitted.value != shown(setting):
            written = parse_value(submitted.value)
            try:
                setting.kind.read(written)
            except InputError as error:
                self.refuse(error)
                return
            self.post_message(self.Changed(setting.key, written))
        self._stop_asking()
