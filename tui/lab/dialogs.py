"""The lab's two questions: which of these, and under what name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from sim.errors import InputError
from sim.lab.sandbox import Sandbox
from tui.text import say, say_error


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


class SaveDialog(ModalScreen[Path]):
    """It stays open until the file is written, and asks before it replaces one."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__()
        self._sandbox = sandbox
        self._may_replace: Path | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = say("lab.dialog.save"), say("lab.dialog.keys")
            yield Input(f"{self._sandbox.lab.name or 'my-lab'}.toml", compact=True)
            yield Static(classes="problem", markup=False)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if not (typed := submitted.value.strip()):
            return
        typed += "" if typed.lower().endswith(".toml") else ".toml"  # or a built-in lab could hide it
        path = Path(os.path.expanduser(typed))  # noqa: PTH111 (pathlib raises for an unknown ~name)
        if os.path.isfile(path) and path != self._may_replace:  # noqa: PTH113 (and for a name that is too long)
            self._may_replace = path
            self.query_one(Static).update(say("lab.dialog.exists"))
            return
        try:
            self._sandbox.save(path)
        except InputError as error:
            self.query_one(Static).update(say_error(error))
        else:
            self.dismiss(path)
