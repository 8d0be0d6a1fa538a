"""A dialog that asks "which of these?", and the question about unsaved work that the lab and the replay share."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tui.text import say

Way = Literal["leave", "switch"]
Then = Callable[[], object]


class ChoiceDialog(ModalScreen[str]):
    """`choices` maps each answer to its wording. The dialog returns the answer, or None after Escape."""

    CSS_PATH = "choice.tcss"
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


def ask_about_unsaved(app: App[Any], title: str, way: Way, save: Callable[[Then], None], then: Then) -> None:
    """Ask whether to save before `then` drops the user's work.

    `save` must call `then` once the file is written. Escape leaves everything as it is.
    """

    def answered(answer: str | None) -> None:
        if answer == "save":
            save(then)
        elif answer == "discard":
            then()

    choices = {answer: say(f"lab.dialog.{way}.{answer}") for answer in ("save", "discard")}
    app.push_screen(ChoiceDialog(title, choices), answered)
