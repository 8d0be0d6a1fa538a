"""Two runs side by side."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from sim.analysis.compare import compare
from sim.trace.state import moment_at
from sim.trace.trace import Trace
from tui.comparison import words
from tui.screens.help import HelpScreen
from tui.text import say
from tui.widgets.comparison_board import TABS, Board
from tui.widgets.key_hints import Hint, KeyHints

KEYS = (
    ("tab", "tab"),
    ("n", "next"),
    ("left right", "step"),
    ("up down", "scroll"),
    ("a b", "replay"),
    ("escape", "back"),
    ("question_mark", "help"),
)


class CompareScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
        *(Binding(str(number + 1), f"tab({number})") for number in range(len(TABS))),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(15)"),
        Binding("pageup", "move(-15)"),
        Binding("right", "step(1)"),
        Binding("left", "step(-1)"),
        Binding("n", "next_difference"),
        Binding("a", "replay(0)"),
        Binding("b", "replay(1)"),
        Binding("question_mark", "help"),
        Binding("escape,q", "dismiss"),
    ]

    def __init__(self, a: Trace, b: Trace) -> None:
        super().__init__()
        self.result = compare(a, b)
        self.board = Board(self.result)

    def compose(self) -> ComposeResult:
        yield from (self.board, KeyHints(*_worded("hint")))

    def action_tab(self, number: int) -> None:
        self.board.action_tab(number)

    def action_turn(self, by: int) -> None:
        self.board.action_tab(TABS.index(self.board.tab) + by)

    def action_move(self, by: int) -> None:
        self.board.move(by)

    def action_step(self, columns: int) -> None:
        self.board.step(columns)

    def action_next_difference(self) -> None:
        self.board.next_difference()

    def action_replay(self, which: int) -> None:
        """At the playhead, or else at the selected difference."""
        from tui.screens.replay import ReplayScreen  # which opens this screen in turn

        run, at, difference = (self.result.a, self.result.b)[which], self.board.playhead, self.board.difference
        if at is None and difference:
            at = difference.at
        self.app.push_screen(ReplayScreen(run, None if at is None else moment_at(run, min(at, run.end))))

    def action_help(self) -> None:
        about = f"{say('compare.about')}\n{words.rules(self.result)}"
        self.app.push_screen(HelpScreen(say("compare.title.help"), _worded("key"), about))


def _worded(length: str) -> list[Hint]:
    return [(keys, say(f"compare.{length}.{does}")) for keys, does in KEYS]
