"""The first two stages: the interviewer puts the question, and the candidate asks about it."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from sim.course.catalogue import levels
from sim.course.interview.interview import QUESTIONS_ALLOWED
from tui.course.interview.stage import InterviewContext, ListStage, Stage
from tui.kit.cursor import Cursor
from tui.kit.lines import MUTED, Line, Span, hanging, spread
from tui.kit.marks import BLUE, GREEN
from tui.kit.work import preload
from tui.text import say

_REPLY_ROWS = 5


class Opening(Stage):
    STAGE = "opening"
    KEYS = (("enter", "begin"),)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "begin")]

    def on_mount(self) -> None:
        # The score will name levels to revisit, so they are loaded while the candidate reads.
        preload(self, levels)

    def draw(self, width: int, height: int) -> list[Line]:
        case = self.interview.case
        lines = [[Span(say("interview.opening.heading", seed=case.seed, minutes=self.interview.minutes), MUTED)], []]
        lines += [*hanging([], say(case.question()), width, "bold"), []]
        for number, step in enumerate(("ask", "design", "prove", "follow-up", "speak"), 1):
            plan = say(f"interview.opening.{step}", allowed=QUESTIONS_ALLOWED)
            lines += hanging([Span(f"{number}  ", BLUE)], plan, width)
        return [*lines, [], *hanging([], say("interview.opening.about"), width, MUTED)]

    def action_begin(self) -> None:
        self.interview.begin()
        self.action_go("ask")


class Asking(ListStage):
    STAGE = "ask"
    KEYS = (("up down", "move"), ("enter", "ask"), ("n", "to-design"))
    BINDINGS: ClassVar[list[BindingType]] = [Binding("n", "go('design')")]

    def __init__(self, context: InterviewContext) -> None:
        super().__init__(context)
        self.cursor = Cursor(len(self.interview.on_offer))

    def draw(self, width: int, height: int) -> list[Line]:
        left = Span(say("interview.ask.left", count=self.interview.questions_left), MUTED)
        title = spread([Span(" " + say("interview.ask.heading"), f"bold {BLUE}")], [left], width)
        rows = [
            self.row(index, self._question(index), width) for index in self.cursor.visible(height - _REPLY_ROWS - 1)
        ]
        return [title, *rows, [], *self._reply(width)]

    def _question(self, index: int) -> Line:
        topic = self.interview.on_offer[index]
        asked = topic in self.interview.asked
        mark = Span("✓ ", GREEN) if topic in self.interview.known_facts() else Span("– " if asked else "  ", MUTED)
        return [mark, Span(say(f"interview.topic.ask.{topic}"), MUTED if asked else "")]

    def _reply(self, width: int) -> list[Line]:
        if reply := self.interview.reply(self.interview.on_offer[self.cursor.index]):
            return hanging([Span(" » ", f"bold {BLUE}")], say(reply), width)
        waiting = say("interview.ask.waiting" if self.interview.questions_left else "interview.ask.no-more")
        return hanging([Span("   ")], waiting, width, MUTED)

    def action_choose(self) -> None:
        self.interview.ask(self.interview.on_offer[self.cursor.index])
        self.redraw()
