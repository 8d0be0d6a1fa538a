"""The base of every stage of the interview: the clock, moving to another stage, help and quitting."""

from collections.abc import Mapping
from math import ceil, inf
from time import monotonic
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from sim.course.interview.interview import Interview
from sim.course.progress import ProgressFile
from tui.course.heading import CourseHeading
from tui.kit.cursor import Cursor
from tui.kit.drawing import Drawing
from tui.kit.help import HelpScreen
from tui.kit.key_hints import Hint, KeyHints, worded
from tui.kit.lines import FAINT, MUTED, Line, Span
from tui.kit.marks import RED
from tui.kit.moving import move_keys
from tui.text import say

_IN_THE_HEADING = ("ask", "design", "prove", "follow-up", "speak", "score")
_HURRY = 120  # With this many seconds left, the clock turns red.
_WARNING_SHOWN = 10  # For this many seconds after the warning, a second `q` quits.


class InterviewContext(NamedTuple):
    """What each stage hands to the next. Stages find each other in `stages`, and so need not import each other."""

    interview: Interview
    store: ProgressFile
    stages: Mapping[str, type["Stage"]]


class Stage(Screen[None]):
    """The screen of one stage. The catalogue has its sentences under `interview.<STAGE>`."""

    STAGE: ClassVar[str]
    KEYS: ClassVar[tuple[Hint, ...]] = ()  # pairs of keys and the name of their label under `interview.key`
    CSS_PATH = "stage.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "leave")]

    def __init__(self, context: InterviewContext) -> None:
        super().__init__()
        self.context, self.interview = context, context.interview
        self._heading, self._hints = CourseHeading(self._write_heading), KeyHints()
        self._warned_at = -inf

    def compose(self) -> ComposeResult:
        yield from (self._heading, *self.body(), self._hints)

    def body(self) -> ComposeResult:
        yield Drawing(self.draw)

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        return worded("interview.key", self.KEYS)

    def on_mount(self) -> None:
        self.redraw()
        self.set_interval(0.5, self.tick)

    def redraw(self) -> None:
        for part in self.query(Drawing):
            part.redraw()
        self._hints.show(*self.hints(), ("q", say("drill.key.quit")), ("question_mark", say("drill.key.help")))

    def tick(self) -> None:
        self._heading.redraw()
        if self.is_active and self.interview.is_overdue:
            self.notify(say("interview.time-up"), severity="warning", markup=False)
            self.action_go("speak")

    def _write_heading(self) -> tuple[Line, Line]:
        steps = [
            Span(say(f"interview.{name}.name"), "bold" if name == self.STAGE else MUTED) for name in _IN_THE_HEADING
        ]
        left = ceil(self.interview.seconds_left)
        style = MUTED if self.interview.has_ended else f"bold {RED}" if left <= _HURRY else "bold"
        path = [span for step in steps for span in (Span(" › ", FAINT), step)]
        return [Span(" "), *path[1:]], [Span(f"{left // 60}:{left % 60:02}", style)]

    def action_go(self, stage: str) -> None:
        if self.is_active:
            self.app.switch_screen(self.context.stages[stage](self.context))

    def action_help(self) -> None:
        about = f"{say(self.interview.case.question())}\n{say(f'interview.{self.STAGE}.about')}"
        keys = [*self.hints(), ("d", say("drill.key.theme")), ("q", say("drill.key.quit"))]
        self.app.push_screen(HelpScreen("gracelab interview", keys, about))

    def action_leave(self) -> None:
        if monotonic() - self._warned_at < _WARNING_SHOWN or self.interview.has_ended or self.STAGE == "opening":
            self.app.clear_notifications()
            self.dismiss()
        else:
            self._warned_at = monotonic()
            self.notify(say("interview.really-quit"), timeout=_WARNING_SHOWN, markup=False)


class ListStage(Stage):
    """A stage with rows to choose from. Enter, or a click on the selected row, runs `action_choose`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *move_keys(),
        Binding("enter,space", "choose"),
    ]
    cursor: Cursor

    def row(self, index: int, line: Line, width: int) -> Line:
        return self.cursor.row(index, line, width, "screen.select")

    def action_move(self, by: int) -> None:
        self.cursor.move(by)
        self.redraw()

    def action_select(self, index: int) -> None:
        if index == self.cursor.index:
            self.action_choose()
        self.action_move(index - self.cursor.index)

    def action_choose(self) -> None:
        raise NotImplementedError
