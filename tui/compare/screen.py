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
from tui.compare.board import Board
from tui.compare.lanes import PairedLanes, pair_lanes
from tui.kit.help import HelpScreen
from tui.kit.key_hints import KeyHints, worded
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
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "replay(0)"),
        Binding("b", "replay(1)"),
        Binding("escape,q", "dismiss"),
    ]

    def __init__(self, lanes: PairedLanes, open_replay: OpenReplay) -> None:
        super().__init__()
        self.result, self.board, self._open_replay = lanes.result, Board(lanes), open_replay

    def compose(self) -> ComposeResult:
        yield from (self.board, KeyHints(*worded("compare.hint", KEYS)))

    def action_replay(self, which: int) -> None:
        """Open run A (0) or B (1) in the replay, at the playhead or else at the selected difference."""
        run, at, difference = (self.result.a, self.result.b)[which], self.board.playhead, self.board.difference
        if at is None and difference:
            at = difference.at
        self._open_replay(self, run, at)

    def action_help(self) -> None:
        about = f"{say('compare.about')}\n{words.rules(self.result)}"
        self.app.push_screen(HelpScreen(say("compare.title.help"), worded("compare.key", KEYS), about))
