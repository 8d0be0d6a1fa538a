"""The dialog behind `?`."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen

from tui.kit.key_hints import Hint, key_spans
from tui.kit.lines import MUTED, Line, Span, fit, glyph, hanging, width_of, wrap
from tui.kit.page import Page
from tui.text import say

TWO_COLUMNS_FROM = 12  # A list of this many keys is set in two columns.


class HelpScreen(ModalScreen[None]):
    """`keys` are hints, as in KeyHints. `about` has a line for each paragraph. `marks` are keys of MARKS."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark,enter,space", "dismiss")]

    def __init__(self, title: str, keys: Sequence[Hint], about: str = "", marks: Sequence[str] = ()) -> None:
        super().__init__()
        self._heading, self._keys, self._about, self._marks = title, keys, about, marks

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title = Text(self._heading)
            box.border_subtitle = say("replay.help.close")
            yield Page(self._write)

    def on_click(self) -> None:
        self.dismiss()

    def _write(self, width: int) -> list[Line]:
        about = [[Span(line)] for paragraph in self._about.splitlines() for line in wrap(paragraph, width)]
        parts = [part for part in (about, self._key_table(width), self._legend(width)) if part]
        return [line for part in parts for line in ([], *part)][1:]

    def _key_table(self, width: int) -> list[Line]:
        if len(self._keys) < TWO_COLUMNS_FROM:
            return _column(self._keys, width)
        half = (len(self._keys) + 1) // 2
        columns = (_column(keys, width // 2 - 1) for keys in (self._keys[:half], self._keys[half:]))
        return [fit(left or [], width // 2 + 1) + (right or []) for left, right in zip_longest(*columns)]

    def _legend(self, width: int) -> list[Line]:
        lines: list[Line] = []
        for outcome in self._marks:
            entry = [glyph(outcome), Span(" " + say(f"word.{outcome}") + "  ", MUTED)]
            if not lines or width_of(lines[-1] + entry) > width:
                lines.append([])
            lines[-1] += entry
        return lines


def _column(keys: Sequence[Hint], width: int) -> list[Line]:
    heads = [[span._replace(action="") for span in key_spans(names)] for names, _ in keys]
    indent = max(map(width_of, heads), default=0) + 1
    return [line for head, key in zip(heads, keys, strict=True) for line in hanging(fit(head, indent), key[1], width)]
