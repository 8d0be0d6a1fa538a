"""The replay for a projector: few things, large, and one key moment at a time."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Digits, Label

from sim.analysis.narration import narrate
from sim.trace.trace import Trace
from sim.units import SECOND
from tui.marks import AMBER
from tui.replay.header import countdown
from tui.replay.keys import PRESENT_HINTS, worded
from tui.replay.player import Player
from tui.text import say
from tui.text.labels import title_of
from tui.widgets.canvas import Canvas
from tui.widgets.key_hints import KeyHints
from tui.widgets.lanes import Lanes
from tui.widgets.lines import MUTED, Line, Run, glyph, width_of, wrap

FIGURES = ("time", "in_flight", "completed", "lost")
GLIDE = 1.5  # seconds that the way to the next key moment takes, at most
WIDEST_TEXT = 90  # cells


class _Caption(Canvas):
    """Centred paragraphs, each with a mark in front."""

    paragraphs: tuple[tuple[Line, Run], ...] = ()

    def show(self, *paragraphs: tuple[Line, Run]) -> None:
        self.paragraphs = paragraphs
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        lines = [
            [*([] if number else mark), Run(text, paragraph.style)]
            for mark, paragraph in self.paragraphs
            for number, text in enumerate(wrap(paragraph.text, min(WIDEST_TEXT, width - 6)))
        ]
        above: list[Line] = [[]] * ((height - len(lines) + 1) // 2)
        return above + [[Run(" " * ((width - width_of(line)) // 2)), *line] for line in lines]


class PresentScreen(Player):
    """Before time moves on, it stops with a question, so that the class can predict. The future is never shown."""

    CSS_PATH = "present.tcss"
    # Escape is left out: many clickers send it.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown,right,down,space,enter", "forward"),
        Binding("pageup,left,up,backspace", "backward"),
        Binding("home", "restart"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.asking = self.finished = False
        self._lanes = Lanes(self.playhead, self.playhead.moment, hide_future=True)
        self._title, self._caption = _Caption(id="title"), _Caption(id="caption")
        self._figures = {name: Digits(classes=name) for name in FIGURES}

    def compose(self) -> ComposeResult:
        yield self._title
        with Horizontal():
            for name, digits in self._figures.items():
                yield Vertical(digits, Label(say(f"whatif.present.{name}")))
        yield from (self._lanes, self._caption, KeyHints(*worded(PRESENT_HINTS)))

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self, resized: events.Resize) -> None:
        self.set_class(resized.size.height >= 30, "roomy")
        self._lanes.allow(max(10, resized.size.height - (20 if self.has_class("roomy") else 14)))

    def on_click(self) -> None:
        if self.app.mouse_position.y < self.size.height - 1:  # the key hints take their own clicks
            self.action_forward()

    def action_forward(self) -> None:
        playhead, goal, told = self.playhead, self.playhead.next_key(), self.playhead.last_key_event
        if self.playing:
            self.advance(GLIDE)
        elif goal.at > playhead.moment.at and not self.asking:
            self.asking = True
        elif goal.at > playhead.moment.at:
            self.asking, self.speed = False, max(2, (goal.at - playhead.moment.at) / SECOND / GLIDE)
            self.play(goal)
        else:
            playhead.go(goal)
            self.finished = playhead.last_key_event is told
        self.redraw()

    def action_backward(self) -> None:
        self.pause()
        if self.asking or self.finished:
            self.asking = self.finished = False
        else:
            self.playhead.go(self.playhead.previous_key())
        self.redraw()

    def action_restart(self) -> None:
        self.pause()
        self.asking = self.finished = False
        self.playhead.go(self.playhead.start)
        self.redraw()

    def redraw(self) -> None:
        playhead, scenario = self.playhead, self.playhead.trace.scenario
        counts = playhead.tally.at(playhead.moment)
        for name, digits in self._figures.items():
            figure = f"{playhead.moment.at / SECOND:.1f}" if name == "time" else str(counts[name])
            if figure != digits.value:
                digits.update(figure)
        self._figures["lost"].set_class(counts["lost"] > 0, "some")
        self._title.show(([], Run(title_of(scenario) or scenario.name, "bold")), ([], countdown(playhead)))
        self._lanes.go(playhead.moment)
        self._caption.show(*self._words())

    def _words(self) -> list[tuple[Line, Run]]:
        playhead, event = self.playhead, self.playhead.last_key_event
        if self.asking:
            question = Run(say("whatif.present.question"), f"bold {AMBER}")
            return [([], question), ([], Run(say("whatif.present.predict"), MUTED))]
        if self.finished:
            outcome, verdict = playhead.verdict
            failed = ", ".join(name for name, check in playhead.checks.items() if check.verdict == "fail")
            return [([glyph(outcome), Run(" ")], Run(verdict, "bold")), ([], Run(failed, MUTED))]
        return [] if self.playing or event is None else [([], Run(say(narrate(event, playhead.tally)), "bold"))]
