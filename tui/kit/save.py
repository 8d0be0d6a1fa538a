"""Saving a scenario or a lab under a name that the user types."""

from collections.abc import Callable
from os.path import lexists
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from sim.errors import InputError
from sim.reading.ledger import check_new_output, is_being_edited
from tui.kit.key_hints import KeyHints
from tui.text import say, say_error


class SaveScreen(ModalScreen[Path]):
    """Asks for a path, calls `write` with it, and returns it.

    A file that exists is replaced only after a second Enter. Of the files that were read, only the opened one can be.
    """

    CSS_PATH = "save.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, suggested: str, write: Callable[[Path], None]) -> None:
        super().__init__()
        self._heading, self._write = title, write
        self._input, self._problem = Input(suggested, compact=True), Label(markup=False, classes="problem")
        self._warned_of: Path | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self._heading
            yield from (self._input, self._problem)
            yield KeyHints(("enter", say("whatif.hint.save")), ("escape", say("whatif.hint.close")))

    def on_input_changed(self) -> None:
        self._warned_of = None
        self._problem.update("")

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if not (typed := submitted.value.strip()):
            return
        path = Path.home() / typed[2:] if typed.startswith("~/") else Path(typed)
        if path.name and not path.suffix:
            path = path.with_name(f"{path.name}.toml")
        try:
            self._save(path)
        except InputError as error:
            self._problem.update(say_error(error))

    def _save(self, path: Path) -> None:
        check_new_output(path)
        if lexists(path) and path != self._warned_of:
            self._warned_of = path
            self._problem.update(
                say("replay.save.opened" if is_being_edited(path) else "whatif.save.exists", path=path)
            )
        else:
            self._write(path)
            self.dismiss(path)
