"""Watching a trace: moving through time, and selecting. ReplayScreen adds the means to change the run."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sim.analysis.vantage import vantage_of
from sim.trace.state import Moment
from sim.trace.trace import Trace
from sim.units import Micros
from tui.kit.help import HelpScreen
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lanes.widget import Lanes
from tui.kit.lines import MUTED, Span
from tui.kit.marks import GREEN
from tui.kit.moving import move_keys
from tui.kit.player import Player
from tui.kit.playhead import Playhead
from tui.replay.budget_bar import BudgetBar
from tui.replay.header import Header
from tui.replay.keys import HELP, HINTS, LEGEND, PROBE_HINTS
from tui.replay.narration import Narration
from tui.replay.tabs import TABS, Tabs
from tui.text import say

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64)
STEPS_IN_A_TICK = 10
ROOMY = 30  # A terminal with this many rows always shows the budget.


class Viewer(Player):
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
        *(Binding(str(number + 1), f"tab({number})") for number in range(len(TABS))),
        *move_keys(),
        Binding("n", "next_failure"),
        Binding("q", "dismiss"),
    ]

    def __init__(self, run: Trace | Playhead, moment: Moment | None = None) -> None:
        super().__init__(run)
        trace = self.playhead.trace
        self.playhead.go(moment or self.playhead.start)
        self.header, self.narration = Header(self.playhead), Narration(self.playhead)
        self.lanes = Lanes(self.playhead)
        self.tabs = Tabs(self.playhead, self.lanes)
        self.budget = BudgetBar(trace.scenario, self.playhead.timeline.end)
        self.hints = KeyHints(*worded("replay", HINTS if vantage_of(trace).model_applies else PROBE_HINTS))
        # Nothing is known of a probed server's limits, so it has no budget to show.
        self.set_class(not vantage_of(trace).model_applies, "probe")
        if moment is None:
            self.welcome()

    def welcome(self) -> None:
        """Until the first key or click, show the whole run in full colour, with words in place of the details."""
        self.narration.welcome()
        self.tabs.is_opening = True

    def on_key(self, key: events.Key) -> None:
        if key.key not in ("question_mark", "d"):
            self._end_opening()

    def on_mouse_down(self) -> None:
        self._end_opening()

    def _end_opening(self) -> None:
        if self.tabs.is_opening:
            self.tabs.is_opening = False
            self.redraw()

    def compose(self) -> ComposeResult:
        yield from (self.header, self.lanes, self.budget, self.tabs, self.narration, self.hints)

    def on_mount(self) -> None:
        self._share_out(self.app.size.height)
        self.redraw()

    def on_resize(self, resized: events.Resize) -> None:
        self._share_out(resized.size.height)

    def _share_out(self, height: int) -> None:
        self.lanes.allow(10 + max(0, height - ROOMY + 2) * 3 // 5)
        self.set_class(height >= ROOMY, "roomy")

    def show(self, playhead: Playhead, *, same_scenario: bool) -> None:
        self.pause()
        self.playhead = self.narration.playhead = playhead
        self.header.show(playhead)
        self.remove_class("probe")
        # A run that was cut short keeps its place on the axis.
        self.lanes.show(playhead, playhead.trace.scenario.pod.grace if same_scenario else 0)
        self.budget.show(playhead.trace.scenario, playhead.timeline.end)
        self.tabs.show(playhead, keep_place=same_scenario)

    def tell(self, mark: Span, notice: str) -> None:
        self.narration.notice = mark, notice
        self.redraw()

    def redraw(self) -> None:
        pace = f"{'▶' if self.playing else '‖'} {self.speed:g}×"
        self.header.pace = [Span(f"  {pace}", f"bold {GREEN}" if self.playing else MUTED, "screen.play")]
        self.header.magnified = self.lanes.magnified
        self.lanes.with_states = not self.tabs.is_opening
        self.lanes.go(None if self.tabs.is_opening else self.playhead.moment)
        for part in (self.header, self.tabs, self.narration):
            part.redraw()

    def _moved(self) -> None:
        self.pause()
        self.narration.notice = None
        self.redraw()

    def action_play(self) -> None:
        if self.playing:
            self.pause()
        else:
            if self.playhead.moment >= self.playhead.end:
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
        self.tabs.action_tab(number)

    def action_turn(self, by: int) -> None:
        self.tabs.turn(by)

    def action_move(self, by: int) -> None:
        self.tabs.action_move(by)

    def action_next_failure(self) -> None:
        if self.tabs.current.select_next_failure():
            self.tabs.redraw()
        else:
            self.tell(Span("–", MUTED), say("replay.no-failure"))

    def action_help(self) -> None:
        self.app.push_screen(
            HelpScreen(say("replay.help.title"), worded("replay", HELP), say("replay.help.about"), LEGEND)
        )

    def on_tabs_moved(self) -> None:
        self._moved()

    def on_lanes_scrubbed(self, scrubbed: Lanes.Scrubbed) -> None:
        self.playhead.go_to_time(scrubbed.at)
        self._moved()

    def on_lanes_picked(self, picked: Lanes.Picked) -> None:
        self.tabs.reveal(picked.lane)
