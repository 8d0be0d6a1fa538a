"""The end of the interview: the scores, the model answer, and what the candidate did not find out."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll

from sim.course.interview.interview import Interview
from tui.course.interview import sheets
from tui.course.interview.stage import Stage
from tui.course.progress import show_notices
from tui.kit.drawing import Drawing
from tui.kit.lines import BAND, MUTED, Line, Span
from tui.kit.page import Page
from tui.replay.screen import ReplayScreen
from tui.text import say

_PAGES: dict[str, Callable[[Interview, int], list[Line]]] = {
    "score": sheets.score_page,
    "short": lambda interview, width: sheets.short_page(interview.case, width),
    "full": lambda interview, width: sheets.full_page(interview.case, width),
    "facts": sheets.facts_page,
    "design": sheets.design_page,
}


class Report(Stage):
    STAGE = "score"
    KEYS = (("left right", "page"), ("up down", "scroll"), ("r", "replay-model"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,tab,n,enter", "turn(1)"),
        Binding("left,shift+tab", "turn(-1)"),
        *(Binding(str(number + 1), f"open({number})") for number in range(len(_PAGES))),
        Binding("r", "replay"),
    ]
    _open = 0

    def body(self) -> ComposeResult:
        yield Drawing(self.draw)
        yield VerticalScroll(Page(lambda width: list(_PAGES.values())[self._open](self.interview, width)))

    def on_mount(self) -> None:
        show_notices(self, self.context.store)

    def draw(self, width: int, height: int) -> list[Line]:
        styles = [f"bold {BAND}" if number == self._open else MUTED for number in range(len(_PAGES))]
        tabs = [f" {number} {say(f'interview.tab.{name}')} " for number, name in enumerate(_PAGES, 1)]
        return [[Span(tab, styles[number], f"screen.open({number})") for number, tab in enumerate(tabs)]]

    def action_turn(self, by: int) -> None:
        self.action_open((self._open + by) % len(_PAGES))

    def action_open(self, number: int) -> None:
        self._open = number
        self.query_one(Page).rewrite()
        self.query_one(VerticalScroll).scroll_home(animate=False)
        self.redraw()

    def action_replay(self) -> None:
        self.app.push_screen(ReplayScreen(self.interview.case.model_run()))
