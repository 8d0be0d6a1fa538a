"""The last line of a screen: its keys, each of which can be clicked."""

from collections.abc import Iterable

from textual.keys import key_to_character

from tui.kit.app import has_screen_below
from tui.kit.canvas import Canvas
from tui.kit.lines import MUTED, Line, Span, width_of
from tui.kit.marks import BLUE
from tui.text import say

# A hint holds Textual's names of some keys, with spaces between, and what they do: ("left right", "step").
Hint = tuple[str, str]

_SHOWN = {"left": "←", "right": "→", "up": "↑", "down": "↓", "plus": "+", "minus": "-", "slash": "/"}
_SHOWN |= {"escape": "esc", "pageup": "PgUp", "pagedown": "PgDn"}


def worded(section: str, keys: Iterable[tuple[str, str]], **values: object) -> list[Hint]:
    """Make hints from pairs of keys and the name of their sentence in that section of the catalogue."""
    return [(names, say(f"{section}.{sentence}", **values)) for names, sentence in keys]


def key_label(key: str) -> str:
    character = key_to_character(key) or " "
    return _SHOWN.get(key) or (character if character.isprintable() and character != " " else key)


def key_spans(keys: str) -> Line:
    spans = [Span(key_label(key), f"bold {BLUE}", f"app.simulate_key({key!r})") for key in keys.split()]
    return [part for span in spans for part in (span, Span(" "))]


class KeyHints(Canvas):
    """Give the most useful hints first. Those that do not fit are left out, except for help and the way back.

    Above another screen, `q` leads back and does not quit. Escape does the same, and is the key that is shown.
    """

    DEFAULT_CSS = "KeyHints { dock: bottom; height: 1; background: $surface; }"

    def __init__(self, *hints: Hint) -> None:
        super().__init__()
        self._hints = hints

    def show(self, *hints: Hint) -> None:
        self._hints = hints
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        hints = list(self._hints)
        if has_screen_below(self.screen):
            hints = [("escape", say("kit.back")) if keys == "q" else (keys, does) for keys, does in hints]
        parts = [_hint(keys, does) for keys, does in hints]
        kept = 2 if len(hints) > 1 and hints[-2][0] == "escape" else 1
        while len(parts) > kept and sum(map(width_of, parts)) > width + 1:
            del parts[-kept - 1]
        return [[span for part in parts for span in part]]


def _hint(keys: str, does: str) -> Line:
    spans = key_spans(keys)
    return [Span(" "), *spans, Span(f"{does} ", MUTED, spans[-2].action if spans else "")]
