"""The stages of the follow-up questions and of the spoken answer."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sim.course.interview.interview import FOLLOW_UPS
from sim.course.interview.model_answer import SPOKEN_POINTS
from sim.course.interview.scoring import conclude
from tui.course.drill.quiz import Quiz
from tui.course.interview.stage import InterviewContext, ListStage, Stage
from tui.course.multiple_choice import MultipleChoice
from tui.kit.cursor import Cursor
from tui.kit.key_hints import Hint
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.marks import BLUE, GREEN
from tui.text import say

_NAMES = list(FOLLOW_UPS)


class FollowingUp(Stage):
    STAGE = "follow-up"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space,n", "next"), Binding("r", "replay")]

    def __init__(self, context: InterviewContext) -> None:
        super().__init__(context)
        self._topic = _NAMES[0]
        self.quiz = Quiz(self.interview.follow_up(self._topic))

    def body(self) -> ComposeResult:
        yield self.quiz

    def hints(self) -> list[Hint]:
        return self.quiz.hints()

    def on_mount(self) -> None:
        self._pose()

    def _pose(self) -> None:
        heading = f"{_NAMES.index(self._topic) + 1}/{len(_NAMES)}  {say(f'interview.topic.follow-up.{self._topic}')}"
        self.quiz.pose(self.interview.follow_up(self._topic), heading, say("interview.follow-up.aside"))
        self.redraw()

    def on_multiple_choice_answered(self, answered: MultipleChoice.Answered) -> None:
        if self.quiz.chosen is None:
            self.interview.answer(self._topic, answered.index)
            in_words = say(f"interview.in-words.{self._topic}")
            self.quiz.reveal(answered.index, say("interview.follow-up.in-words", answer=in_words))
            self.redraw()

    def action_next(self) -> None:
        if self.quiz.chosen is None:
            return
        if self._topic == _NAMES[-1]:
            self.action_go("speak")
        else:
            self._topic = _NAMES[_NAMES.index(self._topic) + 1]
            self._pose()

    def action_replay(self) -> None:
        self.quiz.replay()


class Speaking(ListStage):
    """The candidate speaks, then ticks the points made. The points are hidden at first, so they cannot be read out."""

    STAGE = "speak"
    KEYS = (("up down", "move"), ("space", "tick"), ("n", "to-score"))
    BINDINGS: ClassVar[list[BindingType]] = [Binding("n", "go('score')")]

    def __init__(self, context: InterviewContext) -> None:
        super().__init__(context)
        self.cursor = Cursor(len(SPOKEN_POINTS))
        self._has_spoken = False
        conclude(context.interview, context.store)

    def hints(self) -> list[Hint]:
        if self._has_spoken:
            return super().hints()
        return [("enter", say("interview.key.spoken")), ("n", say("interview.key.to-score"))]

    def draw(self, width: int, height: int) -> list[Line]:
        lines = [*hanging([], say("interview.speak.heading"), width, f"bold {BLUE}"), []]
        if not self._has_spoken:
            question = hanging([], say(self.interview.case.question()), width)
            return [*lines, *question, [], *hanging([], say("interview.speak.aloud"), width, MUTED)]
        lines += [*hanging([], say("interview.speak.about"), width), []]
        for index, point in enumerate(SPOKEN_POINTS):
            box = Span("[✓] ", GREEN) if point in self.interview.said else Span("[ ] ", MUTED)
            lines.append(self.row(index, [box, Span(say(f"interview.point.{point}"))], width))
        return lines

    def action_choose(self) -> None:
        if self._has_spoken:
            self.interview.said ^= {SPOKEN_POINTS[self.cursor.index]}
        self._has_spoken = True
        self.redraw()
