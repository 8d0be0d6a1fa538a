"""The heading, the list of steps and the explanation. Each draws the sandbox as it stands."""

from collections import defaultdict

from textual import events

from sim.lab import StepResult
from sim.lab.sandbox import Sandbox
from sim.trace.events import Kind
from tui.kit.canvas import Canvas
from tui.kit.lines import BAND, FAINT, MUTED, Line, Span, hanging, restyled, spread, width_of
from tui.kit.marks import BLUE, Mark
from tui.lab.marks import EVENT_MARKS, caveats_of, mark_of_return, marks_of
from tui.lab.words import describe_handlers, describe_return, describe_step, lab_title
from tui.text import say

_ROOM_FOR_RULES = 24  # A list with this many lines also shows the rule under each earlier step.


class Panel(Canvas):
    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__()
        self.sandbox = sandbox


class Heading(Panel):
    def draw(self, width: int, height: int) -> list[Line]:
        lab = self.sandbox.lab
        title = lab_title(lab).replace("\n", " ") or lab.name or say("lab.screen.sandbox")
        left = [Span(f" {say('lab.screen.name')}", f"bold {BLUE}"), Span(" · ", MUTED), Span(title, "bold")]
        place = say("lab.screen.place", at=self.sandbox.at, total=len(lab.steps))
        return [spread(left, [Span(f"  {place} ", MUTED)], width)]


class StepList(Panel):
    """The list of steps. What a step did stays hidden until it is taken, so that the learner can guess first."""

    def draw(self, width: int, height: int) -> list[Line]:
        at, count = self.sandbox.at, len(self.sandbox.lab.steps) + 1
        taken: list[Line] = []
        for number in range(max(0, at - height), at + 1):
            taken.append(self._line(number, width))
            taken += self._rule_under(number, width) if height >= _ROOM_FOR_RULES and 0 < number < at else []
        ahead = [self._line(number, width) for number in range(at + 1, min(count, at + height))]
        return (taken[-max(1, height - min(len(ahead), height // 3)) :] + ahead)[:height]

    def _rule_under(self, number: int, width: int) -> list[Line]:
        return hanging([Span(" " * 6)], say(self.sandbox.run.outcomes[number - 1].rule), width - 2, MUTED)

    def _line(self, number: int, width: int) -> Line:
        at, outcomes = self.sandbox.at, self.sandbox.run.outcomes
        label = f"{'▸' if number == at else ' '}{number or '':>{max(2, len(str(len(outcomes))))}} "
        text = describe_step(outcomes[number - 1].step) if number else say("lab.screen.start")
        marks = [Span(*mark) for mark in marks_of(outcomes[number - 1])] if 0 < number <= at else []
        left = [Span(label, f"bold {BLUE}" if number == at else MUTED), Span(text, "" if 0 < number <= at else MUTED)]
        line = [span._replace(action=f"screen.go({number})") for span in spread(left, [*marks, Span(" ")], width)]
        return restyled(line, BAND) if number == at else line

    async def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        await self.run_action("screen.step(1)")

    async def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        await self.run_action("screen.step(-1)")


class Explanation(Panel):
    """The rule that decided the step, unless there is a `notice` to show."""

    notice: tuple[Mark, str] | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        outcome = self.sandbox.outcome
        heading = f" {describe_step(outcome.step)} " if outcome and not self.notice else ""
        lines = [_divider(heading, width)]
        for mark, text, style in self._paragraphs(outcome):
            lines += hanging([Span(f" {mark.glyph} ", mark.colour)] if mark else [Span(" ")], text, width - 1, style)
        return lines

    def _paragraphs(self, outcome: StepResult | None) -> list[tuple[Mark | None, str, str]]:
        if self.notice:
            return [(*self.notice, "")]
        if outcome is None:
            return [(None, say("lab.screen.welcome" if self.sandbox.lab.steps else "lab.screen.welcome-sandbox"), "")]
        return [(None, say(outcome.rule), ""), *((mark, text, MUTED) for mark, text in caveats_of(outcome))]


def _divider(heading: str, width: int) -> Line:
    line = [Span("──", FAINT), Span(heading, "bold")]
    return [*line, Span("─" * max(0, width - width_of(line)), FAINT)]


def notes_on_threads(outcome: StepResult | None) -> dict[str, list[Line]]:
    """The lines that say what a step did on each thread, by the thread's name."""
    notes: dict[str, list[Line]] = defaultdict(list)
    if outcome is None:
        return notes

    def note(thread: str, mark: Mark, text: str) -> None:
        notes[thread].append([Span(f"{mark.glyph} {text}", f"bold {mark.colour}")])

    handled = outcome.seen.handled
    for thread in {each.thread for each in handled}:
        signals = [each.signal for each in handled if each.thread == thread]
        note(thread, EVENT_MARKS[Kind.HANDLER_RAN], describe_handlers(signals))
    for event in outcome.events:
        if event.thread and event.kind in (Kind.SIGNAL_DROPPED, Kind.CALL_RESTARTED):
            text = say(f"lab.seen.{event.kind}", signal=event.signal, call=event.detail)
            note(event.thread, EVENT_MARKS[event.kind], text)
    for returned in outcome.seen.returned:
        note(returned.thread, mark_of_return(returned), describe_return(returned))
    return notes
