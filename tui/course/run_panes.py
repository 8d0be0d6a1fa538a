"""The panes that show a level's run: the lanes of a scenario, or the steps and threads of a lab.

A walkthrough asks what happens next, so a pane must not give the future away. It draws the run only up to the moment of
the question, hides a drain deadline that lies ahead, and makes the time axis long enough for a SIGKILL whether or not
one comes.
"""

from collections import deque

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll

from sim.analysis.narration import describe
from sim.course.level import Level
from sim.course.setups import LevelRun, Setup
from sim.lab import Lab
from sim.message import Message
from sim.protocol.kubelet import MINIMUM_AFTER_SIGNAL
from sim.trace.events import APP
from sim.trace.processes import ProcessTable
from sim.trace.state import Moment, moment_at, moment_of
from sim.trace.trace import Trace
from sim.units import show_time
from tui.kit.drawing import Drawing
from tui.kit.lanes.picture import arrange
from tui.kit.lanes.widget import Lanes
from tui.kit.lines import FAINT, MUTED, Line, Span, fit, hanging, spread
from tui.kit.marks import AMBER
from tui.kit.player import FRAME
from tui.kit.playhead import Playhead
from tui.kit.work import size_of
from tui.lab.panels import notes_on_threads
from tui.lab.threads import ThreadsView
from tui.lab.words import describe_step
from tui.replay.header import countdown
from tui.text import say

# However long a stretch of the run is, it plays in little more than a second.
FRAMES = 30
AXIS_ROWS = 2
LAB_STEP = 20  # One step of a lab takes about as long to run as this many requests.
# The groups of lanes that a small pane leaves out, in this order.
DISPENSABLE = ("child", "job", "routing", "unserved", "in-flight")


class ScenarioPane(Vertical):
    """The lanes up to the playhead, and under them the latest events."""

    def __init__(self, trace: Trace, level: Level) -> None:
        super().__init__(classes="pane")
        self._level = level
        about = {group for group in ("job", "child") if any(group in topic for topic in level.teaches)}
        self._dispensable = [group for group in DISPENSABLE if group not in about]
        self._take(trace)
        self._lanes = Lanes(self.playhead, future="hidden")
        self._lanes.display = False  # The lanes stay hidden until it is known how many fit.
        self._log = Drawing(self._draw_log)
        self._frames: deque[Moment] = deque()

    def _take(self, trace: Trace) -> None:
        self.playhead = playhead = Playhead(trace)
        self._timeline, self._told = playhead.timeline, playhead.key_events
        self._limits = self._timeline.limits
        if "job" in self._dispensable:
            # A job that another pod finishes a minute later would only distract, and squeeze the rest.
            self._told = [event for event in self._told if not event.subject.startswith("job-")]
            playhead.end = moment_at(trace, self._told[-1].at)
            kills = [each.at for each in self._timeline.limits if each.kind == "sigkill"]
            self._timeline = self._timeline._replace(end=min(self._timeline.end, max([playhead.end.at, *kills])))
        # In a walkthrough, the length of the axis must not give a prediction away.
        if self._level.stops:
            latest_kill = trace.scenario.pod.grace + MINIMUM_AFTER_SIGNAL
            self._timeline = self._timeline._replace(end=max(self._timeline.end, latest_kill))

    def compose(self) -> ComposeResult:
        yield from (self._lanes, self._log)

    def on_mount(self) -> None:
        self._timer = self.set_interval(FRAME, self._next_frame, pause=not self._frames)

    def on_resize(self) -> None:
        self._fit_lanes()

    def _fit_lanes(self) -> None:
        """On a small terminal, leave out the lanes that the level is least about."""
        height, lanes = self.size.height, self._timeline.lanes
        room = height - max(1, height // 3 - 2)
        for group in self._dispensable:
            if AXIS_ROWS + len(arrange(lanes, room)) > room:
                lanes = [lane for lane in lanes if lane.group != group]
        self.playhead.timeline = self._timeline._replace(lanes=lanes, limits=self._limits)
        self._lanes.show(self.playhead)
        self._lanes.allow(room)
        self._lanes.display = True

    def show(self, run: LevelRun, until: Moment | None = None, *, asking: bool = False) -> None:
        """Play on to `until`, or to the end. Another run, or an earlier moment, plays from the start."""
        if run.trace and run.trace is not self.playhead.trace:
            self._take(run.trace)
            self._fit_lanes()
        playhead, end = self.playhead, min(until or self.playhead.end, self.playhead.end)
        self._show_limits(end)
        start = playhead.moment if playhead.moment <= end else playhead.start
        times = (start.at + (end.at - start.at) * frame // FRAMES for frame in range(FRAMES))
        frames = {*(moment_at(playhead.trace, time) for time in times), *map(moment_of, self._told)}
        self._frames = deque([*sorted(frame for frame in frames if start < frame < end), end])
        if self.is_mounted:
            self._timer.resume()

    def _show_limits(self, end: Moment) -> None:
        """Hide a drain deadline that lies after `end`, since it would give a prediction away."""
        is_over = end == self.playhead.end
        limits = [each for each in self._timeline.limits if is_over or each.kind != "deadline" or each.at <= end.at]
        if limits != self._limits:
            self._limits = limits
            if self._lanes.display:
                self._fit_lanes()

    def _next_frame(self) -> None:
        if not self._frames:
            self._timer.pause()
            return
        self.playhead.go(self._frames.popleft())
        self._lanes.go(self.playhead.moment)
        self._log.redraw()

    def _draw_log(self, width: int, height: int) -> list[Line]:
        now = self.playhead.moment
        past = [(event.at, describe(event)) for event in self._told if event.id <= now.event]
        # If the run has paused between two events, say how many requests are in flight at that moment.
        if past and past[-1][0] < now.at and not self._frames:
            past.append((now.at, Message("course.in-flight", count=self.playhead.tally.at(now)["in_flight"])))
        lines = [
            [Span(f"{show_time(at):>9}  ", MUTED), Span(say(text), "" if text is past[-1][1] else MUTED)]
            for at, text in past[-height:]
        ]
        newest = spread(lines[-1] if lines else [], [Span(" "), countdown(self.playhead), Span(" ")], width)
        return [*(fit(line, width) for line in lines[:-1]), newest]


class LabPane(Horizontal):
    """The steps taken so far, beside the process as they have left it."""

    def __init__(self, run: LevelRun) -> None:
        super().__init__(classes="pane")
        self._run, self._done, self._asking = run, 0, False
        self._steps, self._threads = Drawing(self._draw_steps), ThreadsView()
        self._window = VerticalScroll(self._threads, can_focus=False)

    def compose(self) -> ComposeResult:
        yield from (self._steps, self._window)

    def show(self, run: LevelRun, until: Moment | None = None, *, asking: bool = False) -> None:
        """Show the lab after the step `until`, or at its end. While `asking`, the next step is listed too."""
        self._run, self._done, self._asking = run, until.at if until else len(run.steps), asking
        process = ProcessTable(event for event in run.events if event.at <= self._done)[APP]
        self._threads.show(process, notes_on_threads(None if asking or not self._done else run.steps[self._done - 1]))
        self._steps.redraw()
        # If the process does not fit, the threads matter more than the dispositions above them.
        self.call_after_refresh(self._window.scroll_end, animate=False)

    def _draw_steps(self, width: int, height: int) -> list[Line]:
        lines, last = [], self._done + self._asking
        for number in range(max(1, last - height + 1), last + 1):
            mark = Span(" ? " if self._asking and number == last else "   ", f"bold {AMBER}")
            style = MUTED if number < last else f"bold {AMBER}" if self._asking else ""
            text = describe_step(self._run.steps[number - 1].step)
            lines += hanging([mark, Span(f"{number:>2} ", FAINT)], text, width, style)
        return lines[-height:]


def pane_for(run: LevelRun, level: Level) -> ScenarioPane | LabPane:
    return ScenarioPane(run.trace, level) if run.trace else LabPane(run)


def size_of_setup(setup: Setup) -> float:
    """How much work it is to run a setup, in the unit that `run_work` takes."""
    return LAB_STEP * len(setup.steps) if isinstance(setup, Lab) else size_of(setup)
