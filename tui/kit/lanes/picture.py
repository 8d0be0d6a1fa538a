"""Lanes under a time axis, as they stand at one moment. To print them: `map(to_text, Picture(...).draw())`."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal

from sim.analysis.lanes import Lane, Timeline
from sim.trace.state import Moment, Tally
from sim.units import NEVER
from tui.kit.lanes.cells import BLANK, Row, crossed, lay_out, limit_names, when
from tui.kit.lanes.looks import GAUGES, PERIODS, POINTS
from tui.kit.lanes.scale import LABEL, Scale, Window, tick_label
from tui.kit.lines import BAND, MUTED, Line, Span, clip, merged
from tui.kit.marks import RED
from tui.text import say

# This says how to draw what lies after the playhead.
Future = Literal["hidden", "dim"]

AFTER_ALL = Moment(NEVER, 0)
TALLEST_CHART = 5
_CROWDS = ("job", "child")


def arrange(lanes: Sequence[Lane], room: int) -> list[tuple[Lane | None, int]]:
    """Choose the lanes that fit into `room` rows besides the axis and the limits, and a height for each.

    A lane of None is a gap.
    """
    lanes = _thinned(lanes, room - 2)
    spare = room - 2 - len(lanes)
    breaks = [index for index, lane in enumerate(lanes) if index and _section(lane) != _section(lanes[index - 1])]
    if spare < len(breaks) + 2:
        breaks = []
    chart = max(1, min(TALLEST_CHART, 1 + spare - len(breaks)))
    rows: list[tuple[Lane | None, int]] = []
    for index, lane in enumerate(lanes):
        rows += [(None, 1)] * (index in breaks) + [(lane, chart if lane.group == "in-flight" else 1)]
    return rows


def _section(lane: Lane) -> int:
    return {"in-flight": 1, "unserved": 1, "sidecar": 2, "job": 2, "child": 2}.get(lane.group, 0)


def _thinned(lanes: Sequence[Lane], most: int) -> list[Lane]:
    """Where there are many consumers and children, keep some of each. Those that came to harm are kept first."""
    turn: dict[tuple[str, int], int] = {}
    for group in _CROWDS:
        crowd = sorted((lane for lane in lanes if lane.group == group), key=lambda lane: not _harmed(lane))
        turn |= {(group, lane.number): place for place, lane in enumerate(crowd)}
    room = max(2, min(8, most - (len(lanes) - len(turn))))
    kept = sorted(turn, key=turn.__getitem__)[:room]
    return [lane for lane in lanes if lane.group not in _CROWDS or (lane.group, lane.number) in kept]


def _harmed(lane: Lane) -> bool:
    return any(POINTS[point.kind].colour == RED or point.kind == "zombie" for point in lane.points)


class Picture:
    """`room` is a number of rows; with none, each lane gets one. `window` is the stretch of time in sight."""

    def __init__(self, timeline: Timeline, width: int, room: int | None = None, window: Window | None = None) -> None:
        self.scale = scale = Scale.across(window or (0, timeline.end), width)
        arranged = arrange(timeline.lanes, room or len(timeline.lanes) + 2)
        self._left_out = len(timeline.lanes) - sum(lane is not None for lane, _ in arranged)
        self._limits = limit_names(timeline.limits, scale, max(scale.columns, width - LABEL))
        # A lane's name and state stand beside the last of its rows.
        self.rows: list[tuple[Lane | None, Row]] = []
        for lane, height in arranged:
            *upper, last = lay_out(lane, timeline.limits, scale, height) if lane else [crossed(timeline.limits, scale)]
            self.rows += [*((None, row) for row in upper), (lane, last)]
        self._painted: tuple[object, list[Line]] = (None, [])
        self._changes = sorted({cell.since for row in (self._limits, *(row for _, row in self.rows)) for cell in row})

    def draw(
        self, moment: Moment | None = None, future: Future = "dim", tally: Tally | None = None, with_states: bool = True
    ) -> list[Line]:
        """Draw the axis, a line for each of `rows`, and the names of the limits. With no moment, draw the whole run."""
        now = moment or AFTER_ALL
        column = self.scale.column(now.at)
        look = (column, bisect_right(self._changes, now), now.event, future)
        if look != self._painted[0]:
            self._painted = look, self._paint(now, column, future)
        axis, *rows, limits = self._painted[1]
        states = [_state(lane, now, tally) if lane and with_states else [] for lane, _ in self.rows]
        return [axis, *(row + state for row, state in zip(rows, states, strict=True)), limits]

    def _paint(self, now: Moment, column: int, future: Future) -> list[Line]:
        rows = [[_name(lane), *_colour(row, now, column, future)] for lane, row in self.rows]
        more = Span(clip(" " + say("replay.more", count=self._left_out) if self._left_out else "", LABEL), MUTED)
        return [self._axis(column), *rows, [more, *_colour(self._limits, now, -1, future)]]

    def _axis(self, column: int) -> Line:
        cells = [(" ", MUTED)] * (self.scale.columns + 8)
        for time in self.scale.ticks():
            first, label = self.scale.column(time), tick_label(time)
            if not first <= column < first + len(label):
                cells[first : first + len(label)] = [(character, MUTED) for character in label]
        if 0 <= column < self.scale.columns:
            cells[column] = ("▾", "bold")
        return [Span(" " * LABEL), *merged(cells)]


def _name(lane: Lane | None) -> Span:
    return Span(clip(f" {say(lane.label)}" if lane else "", LABEL), MUTED)


def _colour(row: Row, now: Moment, playhead: int, future: Future) -> Line:
    cells = []
    for column, cell in enumerate(row):
        while future == "hidden" and cell.since > now:
            cell = cell.under or BLANK
        style = cell.style if cell.since <= now else f"{cell.style} dim"
        if column != playhead:
            cells.append((cell.text, style))
        else:
            cells.append((cell.text, f"{style} {BAND}") if cell.solid and cell.text != " " else ("┃", ""))
    return merged(cells)


def _state(lane: Lane, now: Moment, tally: Tally | None) -> Line:
    """Say in words what the lane shows at the playhead. Only a tally can tell the steps of one instant apart."""
    if lane.gauge:
        count = tally.at(now)["in_flight"] if tally and lane.group == "in-flight" else lane.gauge.at(now.at)
        words = say(f"replay.gauge.{lane.group}" if count else f"replay.gauge.no-{lane.group}", count=count)
        return [Span(f"  {words}", f"bold {GAUGES[lane.group]}" if count else MUTED)]
    begun = bisect_right(lane.periods, now, key=lambda period: when(period.start, period.event))
    passed = bisect_right(lane.points, now, key=lambda point: when(point.at, point.event))
    period, point = lane.periods[begun - 1] if begun else None, lane.points[passed - 1] if passed else None
    closed = point is not None and (period is None or point.at >= period.end)
    if period and now.at <= period.end and not closed:
        return [Span(f"  {say(period.label)}", f"bold {PERIODS[period.kind].colour}")]
    if point and closed:
        return [Span(f"  {POINTS[point.kind].glyph} {say(point.label)}", POINTS[point.kind].colour)]
    # The service may leave RUNNING within the first instant, and then has no period for it.
    if lane.group == "service" and not period:
        return [Span("  " + say("lane.period.running"), f"bold {PERIODS['running'].colour}")]
    return []
