"""The Textual app. It holds the themes, and shows whichever screen a command gives it."""

import gc
from typing import Any, ClassVar

from textual.actions import SkipAction
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme
from textual.widget import Widget

from tui.kit.marks import AMBER, BLUE, GREEN, PURPLE, RED


def _theme(name: str, text: str, page: str, surface: str, band: str, faint: str, muted: str) -> Theme:
    """`$band` lies behind a selected line, `$faint` draws rules and the future, `$muted` is secondary text."""
    return Theme(
        name=f"gracelab-{name}",
        dark=name == "dark",
        primary=BLUE,
        secondary=PURPLE,
        accent=AMBER,
        success=GREEN,
        warning=AMBER,
        error=RED,
        foreground=text,
        background=page,
        surface=surface,
        panel=band,
        variables={"band": band, "faint": faint, "muted": muted},
    )


DARK = _theme("dark", "#e3e7ee", "#11151c", "#1a202a", "#283244", "#414b5c", "#949dad")
LIGHT = _theme("light", "#1c2330", "#fcfcfa", "#eff1f4", "#dbe5f2", "#bcc3ce", "#5a6473")


def has_screen_below(screen: Screen[Any]) -> bool:
    return screen in screen.app.screen_stack[2:]  # Textual's own blank screen is always at the bottom.


# Textual's own bindings are left out, because its Ctrl+Q would quit without asking about unsaved work.
class GracelabApp(App[None], inherit_bindings=False):
    """Shows one screen, as in `GracelabApp(screen).run()`. The app ends when that screen is dismissed."""

    CSS_PATH = "app.tcss"
    TITLE = "gracelab"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # Dragging the mouse moves through time, so it must not select text.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("escape", "cancel_work", priority=True),
        Binding("escape", "go_back"),
        Binding("d", "toggle_dark"),
        Binding("question_mark", "screen.help"),
    ]

    def __init__(self, screen: Screen[Any], *, light: bool = False) -> None:
        super().__init__()
        self._first = screen
        self.crash: Exception | None = None
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = LIGHT.name if light else DARK.name
        self.animation_level = "none"
        # Without this, a key would now and then wait while Python searches every imported module for garbage.
        gc.freeze()

    def on_mount(self) -> None:
        self.push_screen(self._first)

    def pop_screen(self) -> AwaitComplete:
        # Textual keeps the painted lines of its last 1,024 widgets, which slows every garbage collection. Refreshing
        # the widgets of a closing screen drops their lines.
        for widget in self.screen.walk_children(Widget, with_self=True):
            widget.refresh()
        if not has_screen_below(self.screen):
            self.exit()
        return super().pop_screen()

    def action_go_back(self) -> None:
        """Where a screen has no use for Escape, it does what `q` does there. But it never ends the app."""
        if has_screen_below(self.screen):
            self.simulate_key("q")

    def action_cancel_work(self) -> None:
        if not (bars := self.screen.query(".working")):
            raise SkipAction
        for bar in bars:
            # WorkBar cannot be named here, since `work` imports this module.
            bar.cancel()  # type: ignore[attr-defined]

    def _fatal_error(self) -> None:
        """Textual would print the exception itself and return as if all were well. It is kept for the command."""
        self.crash = self._exception
        self._close_messages_no_wait()

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
