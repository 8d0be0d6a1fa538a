"""The drill on screen: a question, then its verdict, then the next question."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from sim.course.drill.families import Drill
from tui.course.drill.quiz import Quiz
from tui.course.drill.worksheet import name_of
from tui.course.heading import CourseHeading
from tui.course.multiple_choice import MultipleChoice
from tui.course.progress import show_notices
from tui.kit.help import HelpScreen
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lines import MUTED, Line, Span, glyph
from tui.text import say

_HELP = (
    *(("1 2 3 4 5", "answer"), ("up down enter", "choose"), ("enter", "next"), ("r", "replay")),
    *(("d", "theme"), ("q", "quit")),
)


class DrillScreen(Screen[None]):
    """Asks `count` questions, or goes on until the learner quits if `count` is None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space,n", "next"),
        Binding("r", "replay"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, drill: Drill, count: int | None = None) -> None:
        super().__init__()
        self._drill, self._count = drill, count
        self._number = 1
        self.quiz = Quiz(drill.next_question())
        self._heading, self._hints = CourseHeading(self._write_heading), KeyHints()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self.quiz, self._hints)

    def on_mount(self) -> None:
        self._pose()

    def _pose(self) -> None:
        name = name_of(self.quiz.question.family)
        self.quiz.pose(self.quiz.question, say("drill.screen.review", name=name) if self._drill.is_review else name)
        self._redraw()

    def _redraw(self) -> None:
        self._heading.redraw()
        self._hints.show(*self.quiz.hints(), ("q", say("drill.key.quit")), ("question_mark", say("drill.key.help")))
        show_notices(self, self._drill.store)

    def _write_heading(self) -> tuple[Line, Line]:
        number = say("drill.screen.number", number=f"{self._number}/{self._count}" if self._count else self._number)
        missed = len(self._drill.missed)
        tally = [glyph("pass"), Span(f" {self._drill.answered - missed}  "), glyph("fail"), Span(f" {missed}")]
        return [Span(say("drill.screen.title", seed=self._drill.seed), MUTED)], [Span(f"{number}   "), *tally]

    def on_multiple_choice_answered(self, answered: MultipleChoice.Answered) -> None:
        if self.quiz.chosen is None:
            self._drill.answer(self.quiz.question, answered.index)
            self.quiz.reveal(answered.index)
            self._redraw()

    def action_next(self) -> None:
        if self.quiz.chosen is None:
            return
        if self._number == self._count:
            self.dismiss()
        else:
            self._number += 1
            self.quiz.question = self._drill.next_question()
            self._pose()

    def action_replay(self) -> None:
        self.quiz.replay()

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen("gracelab drill", worded("drill.key", _HELP), say("drill.screen.about")))
