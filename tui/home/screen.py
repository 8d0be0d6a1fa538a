"""The front door: a run that plays by itself, one sentence on what it shows, and a key for each thing to do."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sim.analysis.narration import describe, turning_points
from sim.trace.state import moment_at
from sim.trace.trace import Trace
from sim.units import SECOND, show_time
from tui.home.features import Features
from tui.kit.cursor import Cursor
from tui.kit.drawing import Drawing
from tui.kit.help import HelpScreen
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lanes.widget import Lanes
from tui.kit.lines import MUTED, Line, Span, clip, glyph, hanging, spread
from tui.kit.marks import BLUE
from tui.kit.moving import move_keys
from tui.kit.player import Player
from tui.kit.work import preload
from tui.replay.header import countdown
from tui.text import LANGUAGES, language, say, set_language
from tui.text.labels import verdict_line

MENU = ("watch", "learn", "drill", "interview", "lab", "language")
KEYS = (("up down", "select"), ("enter", "open"), ("d", "theme"), ("q", "quit"), ("question_mark", "help"))
REST = 4  # The finished run stays for this many seconds before it plays again.
CRAMPED = 19  # With fewer rows, the picture gives way to the menu.
ROOMY = 32  # A terminal with this many rows shows every lane.
_MAIN_LANES = ("kubelet", "service", "in-flight", "unserved")
_NAME = 13  # The name of each feature gets this many cells.


class HomeScreen(Player):
    CSS_PATH = "screen.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(index + 1), f"open({index})") for index in range(len(MENU))),
        *move_keys(),
        Binding("enter,space", "open"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.speed = 3
        self._features, self._cursor, self._timeline = Features(trace), Cursor(len(MENU)), self.playhead.timeline
        self._lanes, self._hints = Lanes(self.playhead, future="hidden"), KeyHints(*worded("home.key", KEYS))
        self._heading, self._caption = Drawing(self._draw_heading, "heading"), Drawing(self._draw_caption, "caption")
        self._menu = Drawing(self._draw_menu, "menu")

    def compose(self) -> ComposeResult:
        yield from (self._heading, Drawing(self._draw_sentence, "sentence"), self._lanes, self._caption)
        yield from (self._menu, self._hints)

    def on_mount(self) -> None:
        self._fit(self.app.size.height)
        preload(self, self._features.load)

    def on_resize(self, resized: events.Resize) -> None:
        self._fit(resized.size.height)

    def _fit(self, height: int) -> None:
        lanes = [lane for lane in self._timeline.lanes if height >= ROOMY or lane.group in _MAIN_LANES]
        self.playhead.timeline = self._timeline._replace(lanes=lanes)
        self._lanes.show(self.playhead)
        self._lanes.allow(max(6, height - 15))
        self._lanes.display = self._caption.display = height >= CRAMPED
        self.set_class(height >= ROOMY, "roomy")
        self.set_class(height >= ROOMY + 6, "tall")

    def on_screen_resume(self) -> None:
        # The playhead runs on past the end, so that the finished run rests for a while.
        self.playhead.end = moment_at(self.playhead.trace, self.playhead.trace.end + round(REST * self.speed * SECOND))
        self.play(self.playhead.end)

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        if not self.playing:
            self.playhead.go(self.playhead.start)
            self.play(self.playhead.end)

    def redraw(self) -> None:
        self._lanes.go(min(self.playhead.moment, moment_at(self.playhead.trace, self.playhead.trace.end + 1)))
        self._heading.redraw()
        self._caption.redraw()

    def _draw_heading(self, width: int, height: int) -> list[Line]:
        name = [Span(" gracelab ", f"bold reverse {BLUE}"), Span(" " + say("home.title"), "bold")]
        return [spread(name, [countdown(self.playhead), Span(" ")], width)]

    def _draw_sentence(self, width: int, height: int) -> list[Line]:
        trace = self.playhead.trace
        in_flight, grace = self.playhead.tally.at(self.playhead.start)["in_flight"], trace.scenario.pod.grace
        return hanging([Span(" ")], say("home.sentence", count=in_flight, grace=grace // SECOND), width - 1)

    def _draw_caption(self, width: int, height: int) -> list[Line]:
        playhead = self.playhead
        if playhead.moment.at > playhead.trace.end:
            return [[Span(" "), glyph(playhead.headline.outcome), Span(" " + verdict_line(playhead.headline))]]
        passed = [event for event in turning_points(playhead.trace) if event.id <= playhead.moment.event]
        return [[Span(f"{show_time(event.at):>7}  {say(describe(event))}", MUTED)] for event in passed[-1:]]

    def _draw_menu(self, width: int, height: int) -> list[Line]:
        lines: list[Line] = []
        for index, feature in enumerate(MENU):
            name, about = (
                Span(clip(say(f"home.{feature}.name"), _NAME), "bold"),
                Span(say(f"home.{feature}.about"), MUTED),
            )
            lines.append(
                self._cursor.row(index, [Span(f" {index + 1}  ", f"bold {BLUE}"), name, about], width, "screen.open")
            )
            lines += [[]] * (height >= 2 * len(MENU))
        return lines

    def action_move(self, by: int) -> None:
        self._cursor.move(by)
        self._menu.redraw()

    def action_open(self, index: int | None = None) -> None:
        self.action_move(0 if index is None else index - self._cursor.index)
        if (feature := MENU[self._cursor.index]) == "language":
            self._change_language()
        else:
            self.app.push_screen(self._features.screens[feature]())

    def _change_language(self) -> None:
        set_language(LANGUAGES[LANGUAGES.index(language()) - 1])
        self._fit(self.size.height)
        self._hints.show(*worded("home.key", KEYS))
        for part in self.query(Drawing):
            part.redraw()

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen("gracelab", worded("home.key", KEYS), say("home.about")))
