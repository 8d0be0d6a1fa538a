"""The replay of one trace."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sim.trace.state import Moment
from sim.trace.trace import Trace
from sim.units import Micros
from tui.marks import GREEN
from tui.replay.deck import VIEWS, Deck
from tui.replay.header import Header
from tui.replay.keys import HELP, HINTS, LEGEND, worded
from tui.replay.narration import Narration
from tui.replay.player import Player
from tui.screens.help import HelpScreen
from tui.text import say
from tui.widgets.key_hints import KeyHints
from tui.widgets.lanes import Lanes
from tui.widgets.lines import MUTED, Run

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64)
STEPS_IN_A_TICK = 10


class ReplayScreen(Player):
    """Opens paused at `moment`, or at the deletion. Escape goes back to the screen below, if there is one."""

    CSS_PATH = "replay.tcss"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play"),
        Binding("right", "step(1)"),
        Binding("left", "step(-1)"),
        Binding("right_square_bracket,pagedown", "key_moment(1)"),
        Binding("left_square_bracket,pageup", "key_moment(-1)"),
        Binding("home", "start"),
        Binding("end", "end"),
        Binding("plus,equals_sign", "speed(1)"),
        Binding("minus", "speed(-1)"),
        Binding("z", "zoom(2)"),
        Binding("x", "zoom(0.5)"),
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
        *(Binding(str(number + 1), f"tab({number})") for number in range(len(VIEWS))),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("n", "next_failure"),
        Binding("question_mark", "help"),
        Binding("escape", "back"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, trace: Trace, moment: Moment | None = None) -> None:
        super().__init__(trace)
        self.playhead.go(moment or self.playhead.start)
        self.header, self.narration = Header(self.playhead), Narration(self.playhead)
        self.lanes = Lanes(trace, self.playhead.moment)
        self.deck = Deck(self.playhead, self.lanes)
        if moment is None:
            self.narration.welcome()

    def compose(self) -> ComposeResult:
        yield from (self.header, self.lanes, self.deck, self.narration, KeyHints(*worded(HINTS)))

    def on_mount(self) -> None:
        self._share_out(self.app.size.height)
        self.redraw()

    def on_resize(self, resized: events.Resize) -> None:
        self._share_out(resized.size.height)

    def _share_out(self, height: int) -> None:
        self.lanes.allow(10 + max(0, height - 25) // 2)

    def redraw(self) -> None:
        pace = f"{'▶' if self.playing else '‖'} {self.speed:g}×"
        self.header.pace = [Run(f"  {pace}", f"bold {GREEN}" if self.playing else MUTED, "screen.play")]
        self.lanes.go(self.playhead.moment)
        for part in (self.header, self.deck, self.narration):
            part.redraw()

    def _moved(self) -> None:
        self.pause()
        self.narration.notice = None
        self.redraw()

    def action_play(self) -> None:
        if self.playing:
            self.pause()
        else:
            if self.playhead.moment == self.playhead.end:
                self.playhead.go(self.playhead.start)
            self.narration.notice = None
            self.play(self.playhead.end)
        self.redraw()

    def action_go(self, at: Micros, event: int) -> None:
        self.playhead.go(Moment(at, event))
        self._moved()

    def action_step(self, direction: int) -> None:
        stride = self.lanes.picture.scale.ticks().step // STEPS_IN_A_TICK
        (self.playhead.step_on if direction > 0 else self.playhead.step_back)(stride)
        self._moved()

    def action_key_moment(self, direction: int) -> None:
        self.action_go(*(self.playhead.next_key() if direction > 0 else self.playhead.previous_key()))

    def action_start(self) -> None:
        self.action_go(*self.playhead.start)

    def action_end(self) -> None:
        self.action_go(*self.playhead.end)

    def action_speed(self, by: int) -> None:
        self.speed = SPEEDS[max(0, min(len(SPEEDS) - 1, SPEEDS.index(self.speed) + by))]
        self.redraw()

    def action_zoom(self, factor: float) -> None:
        self.lanes.zoom(factor)
        self.redraw()

    def action_tab(self, number: int) -> None:
        self.deck.action_tab(number)

    def action_turn(self, by: int) -> None:
        self.deck.turn(by)

    def action_move(self, by: int) -> None:
        self.deck.move(by)

    def action_next_failure(self) -> None:
        if not self.deck.view.select_next_failure():
            self.narration.notice = Run("–", MUTED), say("replay.no-failure")
        self.redraw()

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen(say("replay.help.title"), worded(HELP), say("replay.help.about"), LEGEND))

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 2:  # the app's own blank screen is always at the bottom
            self.dismiss()

    def on_deck_moved(self) -> None:
        self._moved()

    def on_lanes_scrubbed(self, scrubbed: Lanes.Scrubbed) -> None:
        self.playhead.go_to_time(scrubbed.time)
        self._moved()

    def on_lanes_picked(self, picked: Lanes.Picked) -> None:
        self.deck.reveal(picked.lane)
