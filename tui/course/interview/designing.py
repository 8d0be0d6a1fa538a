"""The stages in which the candidate designs the shutdown, and sees how it fares in the seven proofs."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sim.course.interview.proofs import Observation, deciding
from sim.errors import InputError
from tui.course.interview.sheets import note_of
from tui.course.interview.stage import InterviewContext, ListStage, Stage
from tui.kit.cursor import Cursor
from tui.kit.lines import MUTED, Line, Span, glyph, hanging
from tui.kit.marks import BLUE
from tui.kit.page import Page
from tui.kit.settings_form import SettingsForm
from tui.replay.screen import ReplayScreen
from tui.text import say


class Designing(Stage):
    STAGE = "design"
    KEYS = (("up down left right", "change"), ("enter", "type"), ("p", "to-proofs"), ("a", "ask-more"))
    # The key to run is not `n`, because `n` leads here. Pressed twice, it would spend the first run, which counts most.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p", "run"), Binding("a", "go('ask')")]

    def body(self) -> ComposeResult:
        form = SettingsForm()
        form.show(self.interview.case.choices(self.interview.design), self.interview.case.choices({}))
        yield from (Page(self._write_notes), form)

    def _write_notes(self, width: int) -> list[Line]:
        facts, grace = self.interview.known_facts(), self.interview.case.grace
        heading = say("interview.design.notes" if facts else "interview.design.no-notes", grace=grace)
        notes = [line for fact in facts.values() for line in hanging([Span("• ", MUTED)], note_of(fact), width)]
        return hanging([], heading, width, f"bold {BLUE}") + notes

    def on_settings_form_changed(self, changed: SettingsForm.Changed) -> None:
        form = self.query_one(SettingsForm)
        try:
            self.interview.decide(changed.key, changed.written)
        except InputError as error:
            form.refuse(error)
        else:
            form.show(self.interview.case.choices(self.interview.design))

    def action_run(self) -> None:
        self.interview.run_design()
        self.action_go("prove")


class Proving(ListStage):
    STAGE = "prove"
    KEYS = (("up down", "move"), ("enter", "replay"), ("e", "revise"), ("n", "to-follow-ups"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "choose"),
        Binding("e", "go('design')"),
        Binding("n", "go('follow-up')"),
    ]

    def __init__(self, context: InterviewContext) -> None:
        super().__init__(context)
        self._proofs = list(self.interview.runs[-1].values())
        first_failed = min(self._proofs, key=lambda proof: proof.passed)
        self.cursor = Cursor(len(self._proofs), self._proofs.index(first_failed))

    def draw(self, width: int, height: int) -> list[Line]:
        passed = sum(proof.passed for proof in self._proofs)
        lines = [[], [Span(" " + say("interview.prove.heading", passed=passed), f"bold {BLUE}")]]
        for index, proof in enumerate(self._proofs):
            name = Span(f" {index + 1}  {say(f'interview.topic.proof.{proof.name}')}")
            lines.append(self.row(index, [glyph("pass" if proof.passed else "fail"), name], width))
        chosen, trial = self._proofs[self.cursor.index], ""
        for observation in chosen.observations:
            if observation.trial != trial:
                trial = observation.trial
                lines += [[], *hanging([Span(" ")], say(f"interview.trial.{trial}"), width, MUTED)]
            lines += _observation(observation, observation is deciding(chosen.observations), width)
        if passed < len(self._proofs):
            lines += [[], *hanging([Span(" ")], say("interview.prove.revise"), width, MUTED)]
        return lines

    def action_choose(self) -> None:
        self.app.push_screen(ReplayScreen(self._proofs[self.cursor.index].run))


def _observation(observation: Observation, is_deciding: bool, width: int) -> list[Line]:
    head = [Span("  "), glyph("pass" if observation.passed else "fail"), Span(" ")]
    return hanging(head, say(observation.evidence), width, "bold" if is_deciding and not observation.passed else "")
