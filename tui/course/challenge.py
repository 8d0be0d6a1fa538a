"""The screen of a repair or a break level: the learner changes settings, runs them, and reads what that caused."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.widget import Widget

from sim.analysis.checks import run_checks
from sim.course.challenge import Attempt, Challenge
from sim.course.setups import changed
from sim.errors import InputError
from sim.scenario.settings import Setting
from sim.trace.trace import Trace
from tui.course import words
from tui.course.level_screen import LevelScreen, PathPosition, Remark, hint_remark
from tui.course.run_panes import pane_for, size_of_setup
from tui.kit.lines import MUTED, Span, glyph
from tui.kit.marks import BLUE
from tui.kit.settings_form import NOTES, SettingsForm
from tui.kit.work import run_work
from tui.text import say

MOST_ROWS = 6  # A small terminal shows this many knobs, and scrolls to the others.
MANY = 4  # With this many knobs or more, and in a lab, the notes on the chosen knob get one row less.
VERDICT_ROWS = 5  # the verdict, and the line above the controls
CLOSING_ROWS, LAB_CLOSING_ROWS = 11, 9  # what the closing words need
SMALL = 30  # A terminal with fewer rows is small.


def _by_label(challenge: Challenge) -> dict[str, str]:
    """The knobs' keys by their labels. The form needs unique labels, so if two are equal, all knobs show their keys."""
    labelled = {words.knob_label(limits): key for key, limits in challenge.limits.items()}
    return labelled if len(labelled) == len(challenge.limits) else {key: key for key in challenge.limits}


class ChallengeScreen(LevelScreen):
    ACTIONS: ClassVar[tuple[str, ...]] = ("select", "change", "type", "run")

    def __init__(self, challenge: Challenge, position: PathPosition) -> None:
        super().__init__(challenge.level, position)
        self._challenge, self._attempt = challenge, challenge.as_shipped
        self._held = dict(challenge.start)
        self._keys_by_label = _by_label(challenge)
        self._notes = NOTES - (len(self._held) >= MANY or not self._attempt.run.trace)
        self._pane, self._form = pane_for(self._attempt.run, self.level), SettingsForm(self._settings(), self._notes)
        self._hints_given = 0

    def parts(self) -> tuple[Widget, Widget]:
        return self._pane, self._form

    def trace_to_replay(self) -> Trace | None:
        return self._attempt.run.trace

    def _settings(self) -> Iterator[Setting]:
        for label, key in self._keys_by_label.items():
            limits = self._challenge.limits[key]
            yield Setting(label, limits, limits.setting.description if label == key else "", self._held[key])

    def on_mount(self) -> None:
        knobs = len(self._held)
        rows = self._notes + (min(knobs, MOST_ROWS) if self.app.size.height < SMALL else knobs)
        self._form.styles.height = rows
        closing = CLOSING_ROWS if self._attempt.run.trace else LAB_CLOSING_ROWS
        self.query_one(".controls").styles.min_height = max(rows + VERDICT_ROWS, closing)
        self._form.focus()
        self._pane.show(self._attempt.run)
        self.tell(*self._verdict())
        self.offer(*(["select"] if knobs > 1 else []), "change", "run", "hint", "solution", "replay")

    def on_settings_form_changed(self, change: SettingsForm.Changed) -> None:
        key = self._keys_by_label[change.key]
        limits = self._challenge.limits[key]
        self._held[key] = held = limits.read(change.written)
        self._form.show(self._settings())
        meaning = words.meaning_of(limits, held)
        prompt = say("course.try-meaning", value=limits.show(held), meaning=meaning) if meaning else say("course.try")
        stale = (remark._replace(style=MUTED) for remark in self._verdict())
        self.tell(Remark(Span("▶", BLUE, "screen.go_on"), prompt), *stale)

    def action_go_on(self) -> None:
        if self.finished:
            super().action_go_on()
            return
        try:
            size = size_of_setup(changed(self._challenge.setup, held := dict(self._held)))
        except InputError as error:  # Each value is allowed, but together they make no sense.
            self._form.refuse(error)
        else:
            run_work(self, say("kit.running"), size, lambda _: self._challenge.judge(held), partial(self._judged, held))

    def _judged(self, held: dict[str, object], attempt: Attempt) -> None:
        self._attempt = attempt
        self.record(attempt.solved)
        self._pane.show(attempt.run)
        if attempt.solved:
            changes = words.changes_text(self._challenge, held)
            solved = Remark(glyph("pass"), say(f"course.solved.{self.level.kind}", changes=changes), "bold")
            self.finish(solved, *self._outcome(attempt))
        else:
            self.tell(*self._verdict())

    def _verdict(self) -> Iterator[Remark]:
        attempt = self._attempt
        for goal in attempt.goals:
            text = words.goal_text(goal, attempt.run.trace)
            yield Remark(glyph("pass" if goal.met else "fail"), say("course.goal.line", goal=text))
        if checks := words.checks_goal(self.level):
            failed = words.evidence_of(attempt.unmet_checks)
            text = say("course.goal.failing", goal=checks, count=len(failed)) if failed else checks
            yield Remark(glyph("fail" if failed else "pass"), say("course.goal.line", goal=text))
            yield from (Remark(Span("  ·", MUTED), each) for each in failed)
        else:
            yield from self._outcome(attempt)

    def _outcome(self, attempt: Attempt) -> Iterator[Remark]:
        """Remarks on how the run ended. In a lab, they give the rule for the last step that the learner may change."""
        if trace := attempt.run.trace:
            yield Remark(Span(" "), words.ending_of(trace))
            if not attempt.solved:
                taught = {name: check for name, check in run_checks(trace).items() if name in self.level.teaches}
                yield from (Remark(Span("  ·", MUTED), each) for each in words.evidence_of(taught))
        if outcome := self._challenge.deciding_step(attempt):
            yield Remark(Span(" "), say(outcome.rule))

    def action_hint(self) -> None:
        """Show the next hint. After the author's hints comes one that names the settings that the solution changes."""
        hints = [*map(words.prose, self.level.hints)]
        if len(self._held) > 1:
            labels = (words.knob_label(self._challenge.limits[key]) for key in self._challenge.solution)
            hints.append(say("course.hint.knobs", knobs=", ".join(labels)))
        number = self._hints_given % len(hints) if hints else 0
        self._hints_given += 1
        text = say("course.hint.nth", number=number + 1, total=len(hints), hint=hints[number]) if hints else ""
        self.tell(hint_remark(text or say("course.hint.none")), *self._verdict())

    def action_solution(self) -> None:
        self.solution_shown = True
        self._held = self._challenge.start | self._challenge.solution
        self._form.show(self._settings())
        self.tell(hint_remark(say("course.one-solution", changes=words.changes_text(self._challenge, self._held))))
