"""The screen of a diagnose level: the clues, and the suspects to choose from."""

from itertools import zip_longest

from textual.containers import VerticalScroll
from textual.widget import Widget

from sim.course.diagnosis import Clue, Clues, Diagnosis, clues_in
from sim.trace.trace import Trace
from sim.units import SECOND, Micros
from tui.course.choosing import ChoosingScreen
from tui.course.level_screen import PathPosition, Remark
from tui.kit.lines import MUTED, Line, Span, fit, glyph, hanging
from tui.kit.marks import BLUE
from tui.kit.page import Page
from tui.text import say

DELETED_AT = 14 * 3600 * SECOND  # Production logs show the time of day, so the pod is deleted at 14:00.


class DiagnosisScreen(ChoosingScreen):
    def __init__(self, diagnosis: Diagnosis, position: PathPosition) -> None:
        super().__init__(diagnosis.level, position)
        self._diagnosis = diagnosis

    def parts(self) -> tuple[Widget, Widget]:
        clues = clues_in(self._diagnosis.trace)
        page = Page(lambda width: write_clues(clues, width))
        return VerticalScroll(page, classes="pane", can_focus=False), self.choices

    def trace_to_replay(self) -> Trace | None:
        return self._diagnosis.trace if self.finished else None

    def on_mount(self) -> None:
        suspects = [say(f"course.suspect.{name}") for name in self.level.suspects]
        self.ask("", suspects, self._diagnosis.right, self.level.hints)

    def answer(self, chosen: int) -> None:
        name = self.level.suspects[chosen]
        self.record(chosen == self.right)
        if chosen == self.right:
            self.waiting = False
            self.finish(Remark(glyph("pass"), say("course.case-closed", cause=say(f"course.suspect.{name}"))))
        else:
            self.rule_out(chosen)
            self.tell(Remark(glyph("fail"), say("course.would-show", tell=say(f"course.tell.{name}"))))


def write_clues(clues: Clues, width: int) -> list[Line]:
    half = min(width // 2, 60)
    left = [*_section("pod", clues.pod, half - 1), [], *_section("clients", clues.clients, half - 1)]
    right = _section("log", clues.log, width - half)
    return [fit(one or [], half) + (other or []) for one, other in zip_longest(left, right)]


def _section(name: str, clues: list[Clue], width: int) -> list[Line]:
    lines = [line for at, text in clues for line in hanging([Span(f" {_clock(at)} ", MUTED)], say(text), width)]
    nothing = [Span(" " + say("course.clues.nothing"), MUTED)]
    return [[Span(" " + say(f"course.clues.{name}"), f"bold {BLUE}")], *(lines or [nothing])]


def _clock(at: Micros) -> str:
    minutes, seconds = divmod((DELETED_AT + at) // SECOND, 60)
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}:{seconds:02}"
