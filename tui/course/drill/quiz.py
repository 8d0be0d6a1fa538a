"""One drill question on screen, with its verdict and its replay. The interview's follow-ups use it too."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from sim.course.drill.question import Question
from sim.lab import Lab
from tui.course.multiple_choice import MultipleChoice
from tui.kit.key_hints import Hint
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.marks import BLUE, MARKS
from tui.kit.page import Page
from tui.lab.screen import LabScreen
from tui.replay.screen import ReplayScreen
from tui.text import say


class Quiz(VerticalScroll):
    """Call `pose`, wait for `MultipleChoice.Answered`, then call `reveal`."""

    DEFAULT_CSS = """
    Quiz { padding: 1 2 0 2; max-width: 110; }
    Quiz > MultipleChoice { margin: 1 0; }
    """

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self.chosen: int | None = None
        self._heading = self._aside = self._afterword = ""
        self._choices = MultipleChoice()

    def compose(self) -> ComposeResult:
        yield from (Page(self._write_case), self._choices, Page(self._write_verdict))

    def pose(self, question: Question, heading: str, aside: str = "") -> None:
        self.question, self.chosen, self._heading, self._aside = question, None, heading, aside
        self._choices.ask(say(question.ask), [say(option) for option in question.options])
        self._rewrite()
        self.scroll_home(animate=False)

    def reveal(self, chosen: int, afterword: str = "") -> None:
        self.chosen, self._afterword = chosen, afterword
        self._choices.reveal(self.question.answer, chosen)
        self._rewrite()
        # With the focus here, the arrow keys scroll an explanation that does not fit.
        self.screen.set_focus(self)
        self.scroll_end(animate=False)

    def replay(self) -> None:
        """Open the question's run, but only once the question is answered, since the run shows the answer."""
        run = self.question.run
        if self.chosen is not None:
            self.app.push_screen(LabScreen(run) if isinstance(run, Lab) else ReplayScreen(run))

    def hints(self) -> list[Hint]:
        if self.chosen is None:
            digits = " ".join(str(number + 1) for number in range(len(self.question.options)))
            return [(digits, say("drill.key.answer")), ("up down enter", say("drill.key.choose"))]
        return [("enter", say("drill.key.next")), ("r", say("drill.key.replay"))]

    def _rewrite(self) -> None:
        for page in self.query(Page):
            page.rewrite()

    def _write_case(self, width: int) -> list[Line]:
        aside = hanging([], self._aside, width, MUTED) if self._aside else []
        facts = [line for fact in self.question.given for line in hanging([Span("• ", MUTED)], say(fact), width)]
        return [*hanging([], self._heading, width, f"bold {BLUE}"), *aside, *facts]

    def _write_verdict(self, width: int) -> list[Line]:
        if self.chosen is None:
            return []
        right = self.chosen == self.question.answer
        mark = MARKS["pass" if right else "fail"]
        word = say("drill.screen.right" if right else "drill.screen.wrong")
        verdict = Span(f"{mark.glyph} {word} ", f"bold {mark.colour}")
        afterword = [[], *hanging([], self._afterword, width)] if self._afterword else []
        return hanging([verdict], say(self.question.why), width) + afterword
