"""The lab's one question: which of these?"""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tui.text import say


class ChoiceDialog(ModalScreen[str]):
    """`choices` maps each answer to its wording. Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, choices: Mapping[str, str]) -> None:
        super().__init__()
        self._heading, self._choices = title, choices

    def compose(self) -> ComposeResult:
        options = OptionList(*(Option(Text(text), answer) for answer, text in self._choices.items()), classes="dialog")
        options.border_title, options.border_subtitle = Text(self._heading), say("lab.dialog.keys")
        yield options

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.dismiss(selected.option_id)
