"""The base of the levels that ask multiple-choice questions: walkthroughs and diagnoses."""

from collections.abc import Sequence

from sim.course.level import Level
from sim.course.prose import Prose
from tui.course.level_screen import LevelScreen, PathPosition, hint_remark
from tui.course.multiple_choice import MultipleChoice
from tui.course.words import prose
from tui.text import say


class ChoosingScreen(LevelScreen):
    """Gives the author's hints first. Each further hint rules out a wrong option, until two options are left."""

    def __init__(self, level: Level, position: PathPosition) -> None:
        super().__init__(level, position)
        self.choices = MultipleChoice()
        self.waiting = False

    def ask(self, prompt: str, options: Sequence[str], right: int, hints: Sequence[Prose]) -> None:
        self.right, self.waiting = right, True
        self._hints, self._given = [prose(hint) for hint in hints], 0
        self._wrong = [index for index in range(len(options)) if index != right]
        self.choices.ask(prompt, options)
        self.offer("answer", "hint", "solution")

    def rule_out(self, index: int) -> None:
        self._wrong.remove(index)
        self.choices.rule_out(index)

    def answer(self, chosen: int) -> None:
        raise NotImplementedError

    def on_multiple_choice_answered(self, answered: MultipleChoice.Answered) -> None:
        # A key that is held down can answer again before the screen has closed the question or the option.
        if self.waiting and answered.index in (self.right, *self._wrong):
            self.answer(answered.index)

    def action_hint(self) -> None:
        if not self.waiting:
            return
        if self._given < len(self._hints):
            self._given += 1
            self.tell(hint_remark(self._hints[self._given - 1]))
            return
        spare = len(self._wrong) > 1
        if spare:
            self.rule_out(self._wrong[0])
        self.tell(*map(hint_remark, [*self._hints[-1:], say("course.hint.ruled-out" if spare else "course.hint.none")]))

    def action_solution(self) -> None:
        if self.waiting:
            self.solution_shown = True
            self.answer(self.right)
