"""Two runs side by side."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from sim.trace.trace import Trace
from sim.units import Micros
from tui.compare import words
from tui.compare.board import TABS, Board
from tui.compare.lanes import PairedLanes, pair_lanes
from tui.kit.help import HelpScreen
from tui.kit.key_hints import Hint, KeyHints
from tui.kit.moving import move_keys
from tui.kit.work import run_work, size_of
from tui.text import say

KEYS = (
    ("tab", "tab"),
    ("n", "next"),
    ("left right", "step"),
    ("up down", "scroll"),
    ("a b", "replay"),
    ("escape", "back"),
    ("question_mark", "help"),
)


# The replay opens this screen, so it cannot be imported here. The caller passes a function that opens it.
OpenReplay = Callable[[Widget, Trace, Micros | None], None]


def open_comparison(owner: Widget, a: Trace, b: Trace, open_replay: OpenReplay) -> None:
    def prepared(lanes: PairedLanes) -> None:
        owner.app.push_screen(CompareScreen(lanes, open_replay))

    run_work(owner, say("kit.comparing"), size_of(a) + size_of(b), partial(pair_lanes, a, b), prepared)


class CompareScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
        *(Binding(str(number + 1), f"tab({number})") for number in range(len(TABS))),
        *move_keys(page=15),
        Binding("right", "step(1)"),
        Binding("left", "step(-1)"),
        Binding("n", "next_difference"),
        Binding("a", "replay(0)"),
        Binding("b", "replay(1)"),
        Binding("question_mark", "help"),
        Binding("escape,q", "dismiss"),
    ]

    def __init__(self, lanes: PairedLanes, open_replay: OpenReplay) -> None:
        super().__init__()
        self.result, self.board, self._open_replay = lanes.result, Board(lanes), open_replay

    def compose(self) -> ComposeResult:
        yield from (self.board, KeyHints(*_worded("hint")))

    def action_tab(self, number: int) -> None:
        self.board.action_tab(number)

    def action_turn(self, by: int) -> None:
        self.board.action_tab(TABS.index(self.board.tab) + by)

    def action_move(self, by: int) -> None:
        self.board.action_move(by)

    def action_step(self, columns: int) -> None:
        self.board.step(columns)

    def action_next_difference(self) -> None:
        self.board.next_difference()

    def action_replay(self, which: int) -> None:
        """Open run A (0) or B (1) in the replay, at the playhead or else at the selected difference."""
        run, at, difference = (self.result.a, self.result.b)[which], self.board.playhead, self.board.difference
        if at is None and difference:
            at = difference.at
        self._open_replay(self, run, at)

    def action_help(self) -> None:
        about = f"{say('compare.about')}\n{words.rules(self.result)}"
        self.app.push_screen(HelpScreen(say("compare.title.help"), _worded("key"), about))


def _worded(length: str) -> list[Hint]:
    return [(keys, say(f"compare.{length}.{does}")) for keys, does in KEYS]
