"""The replay for a projector: few things, large, and one key moment at a time."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Digits, Label

from sim.analysis.narration import narrate
from sim.course.lecture import questions_after
from sim.message import Message
from sim.protocol.kubelet import effective_grace
from sim.trace.trace import Trace
from sim.units import SECOND, show_time
from tui.kit.canvas import Canvas
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lanes.widget import Lanes
from tui.kit.lines import MUTED, Line, Span, glyph, width_of, wrap
from tui.kit.marks import AMBER
from tui.kit.player import Player
from tui.kit.playhead import Playhead
from tui.replay.header import countdown
from tui.replay.keys import PRESENT_HINTS
from tui.text import say
from tui.text.labels import loss_counts, title_of

FIGURES = ("time", "in_flight", "completed", "lost")
GLIDE = 1.5  # The way to the next key moment takes at most this many seconds.
WIDEST_TEXT = 90  # A caption is wrapped at this many cells.


class _Caption(Canvas):
    """Centred paragraphs, each with a mark in front."""

    paragraphs: tuple[tuple[Line, Span], ...] = ()

    def show(self, *paragraphs: tuple[Line, Span]) -> None:
        self.paragraphs = paragraphs
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        lines = [
            [*([] if number else mark), Span(text, paragraph.style)]
            for mark, paragraph in self.paragraphs
            for number, text in enumerate(wrap(paragraph.text, min(WIDEST_TEXT, width - 6)))
        ]
        above: list[Line] = [[]] * ((height - len(lines) + 1) // 2)
        return above + [[Span(" " * ((width - width_of(line)) // 2)), *line] for line in lines]


class PresentScreen(Player):
    """Stops with a question at each deciding moment. It hides the future, and the title until the end."""

    CSS_PATH = "present.tcss"
    # Escape is left out, because many presentation clickers send it.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown,right,down,space,enter", "forward"),
        Binding("pageup,left,up,backspace", "backward"),
        Binding("home", "restart"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, run: Trace | Playhead) -> None:
        super().__init__(run)
        self.asking: Message | None = None
        self.finished = False
        self._questions = questions_after(self.playhead.key_events, self.playhead.tally)
        self._lanes = Lanes(self.playhead, future="hidden")
        self._title, self._caption = _Caption(id="title"), _Caption(id="caption")
        self._losses = Label(id="losses")
        self._figures = {name: Digits(classes=name) for name in FIGURES}

    def compose(self) -> ComposeResult:
        yield self._title
        with Horizontal():
            for name, digits in self._figures.items():
                yield Vertical(digits, Label(say(f"whatif.present.{name}")))
        yield from (self._losses, self._lanes, self._caption, KeyHints(*worded("replay", PRESENT_HINTS)))

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self, resized: events.Resize) -> None:
        self.set_class(resized.size.height >= 30, "roomy")
        self._lanes.allow(max(10, resized.size.height - (20 if self.has_class("roomy") else 14)))

    def on_click(self) -> None:
        # The bottom row holds the key hints, which handle their own clicks.
        if self.app.mouse_position.y < self.size.height - 1:
            self.action_forward()

    def action_forward(self) -> None:
        playhead, goal, told = self.playhead, self.playhead.next_key(), self.playhead.last_key_event
        was_asking, self.asking = self.asking, None
        if self.playing:
            self.advance(GLIDE)
        elif told and told.id in self._questions and not was_asking:
            self.asking = self._questions[told.id]
        elif goal.at > playhead.moment.at:
            self.speed = max(2, (goal.at - playhead.moment.at) / SECOND / GLIDE)
            self.play(goal)
        else:
            playhead.go(goal)
            self.finished = playhead.last_key_event is told
        self.redraw()

    def action_backward(self) -> None:
        self.pause()
        if self.asking or self.finished:
            self.asking, self.finished = None, False
        else:
            self.playhead.go(self.playhead.previous_key())
        self.redraw()

    def action_restart(self) -> None:
        self.pause()
        self.asking, self.finished = None, False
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
        losses = loss_counts(playhead.tally.losses_at(playhead.moment)) if counts["lost"] else ""
        if losses != self._losses.content:
            self._losses.update(losses, layout=False)
        title = title_of(scenario) or scenario.name
        if not self.finished:
            title = say("whatif.present.title", grace=show_time(effective_grace(scenario.pod.grace)))
        self._title.show(([], Span(title, "bold")), ([], countdown(playhead)))
        self._lanes.go(playhead.moment)
        self._caption.show(*self._words())

    def _words(self) -> list[tuple[Line, Span]]:
        playhead, event = self.playhead, self.playhead.last_key_event
        if self.asking:
            question = Span(say(self.asking), f"bold {AMBER}")
            return [([], question), ([], Span(say("whatif.present.predict"), MUTED))]
        if self.finished:
            outcome, verdict = playhead.verdict
            failed = ", ".join(name for name, check in playhead.checks.items() if check.verdict == "fail")
            return [([glyph(outcome), Span(" ")], Span(verdict, "bold")), ([], Span(failed, MUTED))]
        return [] if self.playing or event is None else [([], Span(say(narrate(event, playhead.tally)), "bold"))]
