"""The widget for a multiple-choice question, answered with a digit, with the arrows and Enter, or with a click."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from tui.kit.marks import GREY, MARKS


class MultipleChoice(Widget):
    """Call `ask`, wait for `MultipleChoice.Answered`, then call `rule_out` or `reveal`. Strings are never markup."""

    # The styles stand here because screens with different style sheets use this widget.
    DEFAULT_CSS = """
    MultipleChoice { height: auto; }
    MultipleChoice > Static { text-style: bold; }
    MultipleChoice > OptionList, MultipleChoice > OptionList:focus {
        height: auto; max-height: 100; border: none; padding: 0; background: transparent; background-tint: transparent;
    }
    MultipleChoice > OptionList > .option-list--option-disabled { color: $foreground; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding(str(n), f"choose({n - 1})", show=False) for n in range(1, 10)]

    @dataclass
    class Answered(Message):
        index: int

    _options: Sequence[str] = ()

    def compose(self) -> ComposeResult:
        yield Static(markup=False)
        yield OptionList(markup=False)

    @property
    def _list(self) -> OptionList:
        return self.query_one(OptionList)

    def ask(self, prompt: str, options: Sequence[str]) -> None:
        self._options = options
        self.query_one(Static).update(prompt)
        self.query_one(Static).display = bool(prompt)
        self._list.set_options(Option(self._row(index)) for index in range(len(options)))
        self._list.can_focus = True
        self._list.highlighted = 0
        self._list.focus()

    def rule_out(self, index: int) -> None:
        """Cross one option out, and leave the others open."""
        self._close(index, "fail")
        self._list.action_first()

    def reveal(self, right: int, chosen: int | None = None) -> None:
        """Tick the right option and end the question. Enter then belongs to the screen again."""
        for index in range(len(self._options)):
            self._close(index, "pass" if index == right else "fail" if index == chosen else "untested")
        self._list.highlighted = None
        self._list.can_focus = False
        self.screen.set_focus(None)

    def _close(self, index: int, verdict: str) -> None:
        self._list.replace_option_prompt_at_index(index, self._row(index, verdict))
        self._list.disable_option_at_index(index)

    def _row(self, index: int, verdict: str = "") -> Table:
        glyph, style = MARKS[verdict] if verdict in ("pass", "fail") else (str(index + 1), GREY if verdict else "")
        row = Table.grid(padding=(0, 1))
        row.add_column(width=3, justify="center")
        row.add_row(Text(glyph, style), Text(self._options[index], style))
        return row

    def action_choose(self, index: int) -> None:
        if index < len(self._options) and not self._list.get_option_at_index(index).disabled:
            self.post_message(self.Answered(index))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.action_choose(event.option_index)
