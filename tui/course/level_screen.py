"""The frame that all four kinds of level share.

From top to bottom it has the heading, the task, a pane that shows the run or its clues, and the controls. The controls
hold what the learner answers with, and under that the remarks: hints, verdicts and, at the end, the lesson.
"""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import Screen
from textual.widget import Widget

from sim.course.level import Level
from sim.course.progress import ProgressFile
from sim.trace.trace import Trace
from tui.course.heading import CourseHeading
from tui.course.progress import show_notices
from tui.course.words import heading, prose
from tui.kit.help import HelpScreen
from tui.kit.key_hints import Hint, KeyHints
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.marks import AMBER, BLUE, GREEN
from tui.kit.page import Page
from tui.replay.screen import open_replay
from tui.text import say

# Textual's names for the keys of each action. The catalogue says what they do.
KEYS = {
    "answer": "up down enter",
    "select": "up down",
    "change": "left right",
    "run": "space",
    "type": "enter",
    "go-on": "enter",
    "next": "enter",
    "hint": "h",
    "solution": "s",
    "replay": "v",
    "again": "r",
    "skip": "n",
    "scroll": "pageup pagedown",
    "levels": "escape",
    "help": "question_mark",
}


class Remark(NamedTuple):
    """One paragraph that the screen says to the learner, with the glyph in front of it."""

    mark: Span
    text: str
    style: str = ""


def hint_remark(text: str) -> Remark:
    return Remark(Span("?", f"bold {AMBER}"), text, AMBER)


def worded(*actions: str) -> list[Hint]:
    return [(KEYS[action], say(f"course.key.{action}")) for action in actions]


class PathPosition(NamedTuple):
    """Where a level stands on the learner's path through the course, and the file that records the result."""

    progress: ProgressFile
    number: int
    total: int
    following: Level | None


class LevelScreen(Screen[int | None]):
    """The base of a level's screen.

    It is dismissed with how far to move along the path: 1 for the next level, or 0 to start this one again. None goes
    back to the list.
    """

    CSS_PATH = "course.tcss"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "go_on"),
        Binding("h", "hint"),
        Binding("s", "solution"),
        Binding("v", "replay"),
        Binding("r", "dismiss(0)"),
        Binding("n", "dismiss(1)"),
        Binding("pagedown", "scroll(1)", priority=True),
        Binding("pageup", "scroll(-1)", priority=True),
        Binding("escape,q", "dismiss"),
    ]
    ACTIONS: ClassVar[tuple[str, ...]] = ("answer",)  # the keys of this kind of level, which the help lists first

    def __init__(self, level: Level, position: PathPosition) -> None:
        super().__init__(classes=level.kind)
        self.level, self.position = level, position
        self.finished = False
        self.solution_shown = False
        self._remarks: list[Remark] = []
        self._remarks_page, self._keys = Page(self._write_remarks), KeyHints()

    def parts(self) -> tuple[Widget, Widget]:
        """The pane that the learner looks at, and the widget that they answer with."""
        raise NotImplementedError

    def trace_to_replay(self) -> Trace | None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        pane, self._control = self.parts()
        yield CourseHeading(self._write_heading, say(f"course.kind.{self.level.kind}"), filled=True)
        with VerticalScroll(classes="task", can_focus=False):
            yield Page(lambda width: hanging([Span(" ")], prose(self.level.task), width - 1))
        yield pane
        remarks = VerticalScroll(self._remarks_page, classes="remarks", can_focus=False)
        yield Vertical(self._control, remarks, classes="controls")
        yield self._keys

    def _write_heading(self) -> tuple[Line, Line]:
        position = self.position
        solved = Span("✓ " if position.progress.progress.has_solved(self.level.place) else "", GREEN)
        return [Span(f" {heading(self.level)}", "bold")], [solved, Span(f"{position.number}/{position.total}", MUTED)]

    def tell(self, *remarks: Remark) -> None:
        """Show these remarks in place of the earlier ones."""
        self._remarks = list(remarks)
        self._remarks_page.rewrite()
        self.query_one(".remarks").scroll_home(animate=False)

    def offer(self, *actions: str) -> None:
        """Show the keys for these actions at the bottom. The replay is left out if there is nothing to replay."""
        replayable = self.trace_to_replay() is not None
        self._keys.show(*worded(*(each for each in actions if each != "replay" or replayable), "levels", "help"))

    def _write_remarks(self, width: int) -> list[Line]:
        return [
            line
            for mark, text, style in self._remarks
            for line in hanging([Span(" "), mark, Span(" ")], text, width - 1, style)
        ]

    def record(self, solved: bool) -> None:
        """Record a try. It does not count as solved if the solution was shown."""
        self.position.progress.record_level(self.level.place, solved and not self.solution_shown)
        self.query_one(CourseHeading).redraw()
        show_notices(self, self.position.progress)

    def finish(self, *verdict: Remark) -> None:
        self.finished, self._control.display = True, False
        self.set_focus(None)
        self.tell(*verdict, *self._closing_words())
        self.offer("next", "again", "replay")

    def _closing_words(self) -> Iterator[Remark]:
        gap = Remark(Span(" "), "")
        if self.solution_shown:
            yield Remark(Span(" "), say("course.shown-not-counted"), MUTED)
        if lesson := prose(self.level.lesson):
            yield from (gap, Remark(Span("★", AMBER), lesson, "bold"))
        if following := self.position.following:
            yield gap
            yield Remark(Span("→", BLUE, "screen.go_on"), say("course.next", level=heading(following)), MUTED)

    def action_go_on(self) -> None:
        if self.finished:
            self.dismiss(1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.finished and action in ("hint", "solution"))

    def action_replay(self) -> None:
        if trace := self.trace_to_replay():
            open_replay(self, trace)

    def action_scroll(self, direction: int) -> None:
        for box in self.query(VerticalScroll):
            box.scroll_relative(y=direction * max(1, box.size.height - 1), animate=False)

    def action_help(self) -> None:
        keys = worded(*self.ACTIONS, "hint", "solution", "replay", "again", "skip", "scroll", "levels")
        kind = self.level.kind
        self.app.push_screen(HelpScreen(say(f"course.kind.{kind}"), keys, say(f"course.about.{kind}")))
