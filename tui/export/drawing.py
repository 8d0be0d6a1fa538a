"""Where each part of a timeline lies on a page. `templates/lanes.svg` turns these shapes into markup."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from sim.analysis.gauge import Gauge
from sim.analysis.lanes import Lane, Period, Point, Timeline
from sim.units import Micros, show_time
from tui.kit.lanes.looks import GAUGES, LIMITS, PERIODS, POINTS
from tui.kit.lanes.picture import arrange
from tui.kit.lanes.scale import Scale, tick_label
from tui.text import say

WIDTH, LEFT, RIGHT = 1280, 170, 1216
TOP, BOTTOM = 40, 30  # pixels kept free for the names of the limits, and for the axis
MOST_LANES = 10
_ANCHORS = ("middle", "start", "end")
_GAUGE_ROWS = {"in-flight": 1.7}
_POINTS_APART, _CELL = 23, 8.4  # pixels; a cell is a generous guess at the width of a letter


class Words(NamedTuple):
    x: float
    y: float
    text: str
    colour: str = ""  # empty for the page's own ink
    anchor: str = "start"


class Bar(NamedTuple):
    x: float
    y: float  # of the bar's middle
    width: float
    colour: str
    hint: str


class Dot(NamedTuple):
    x: float
    y: float
    glyph: str
    colour: str
    hint: str


class Area(NamedTuple):
    outline: str
    colour: str


class Rule(NamedTuple):
    x: float
    top: float
    colour: str
    reached: bool


class LanesFigure:
    """The lanes, squeezed to `most_height` if need be."""

    left, right, top = LEFT, RIGHT, TOP

    def __init__(self, timeline: Timeline, most_height: float, most_row: float) -> None:
        self._end = timeline.end
        self.names: list[Words] = []
        self.words: list[Words] = []
        self.bars: list[Bar] = []
        self.dots: list[Dot] = []
        self.areas: list[Area] = []
        self.rules: list[Rule] = []
        lanes = [lane for lane, _ in arrange(timeline.lanes, MOST_LANES + 2) if lane]
        self.left_out = len(timeline.lanes) - len(lanes)
        rows = [_GAUGE_ROWS.get(lane.group, 1) for lane in lanes]
        row = min(most_row, (most_height - TOP - BOTTOM) / max(1, sum(rows)))
        self.thickness = round(min(22, row * 0.46))
        self.bottom: float = TOP
        for lane, share in zip(lanes, rows, strict=True):
            self._lane(lane, self.bottom, row * share)
            self.bottom = round(self.bottom + row * share, 1)
        self.height = self.bottom + BOTTOM
        self.ticks = [Words(self.x(at), self.bottom + 24, tick_label(at)) for at in Scale(0, timeline.end, 110).ticks()]
        self._limits(timeline)

    def x(self, time: Micros) -> float:
        return round(LEFT + (RIGHT - LEFT) * time / self._end, 1)

    def _limits(self, timeline: Timeline) -> None:
        """Draw each limit with its name on its left. If two names would meet, the later limit reaches higher."""
        y, before = TOP - 8, 0.0
        for limit in sorted(timeline.limits, key=lambda limit: limit.at):
            if limit.at <= self._end:
                x, colour = self.x(limit.at), LIMITS[limit.kind].colour
                text = say(
                    "export.limit" if limit.reached else "export.limit-due", limit=limit.label, at=show_time(limit.at)
                )
                if before and x - _width(text) - 12 < before:
                    y -= 19
                self.rules.append(Rule(x, y - 12, colour, limit.reached))
                self.words.append(Words(max(x - 7, _width(text)), y, text, colour, "end"))
                before = x

    def _lane(self, lane: Lane, top: float, height: float) -> None:
        middle = round(top + height - self.thickness / 2 - 4, 1)
        self.names.append(Words(LEFT - 26, middle + 6, say(lane.label)))
        captions = _Captions(middle - self.thickness / 2 - 5)
        if lane.gauge:
            self._gauge(lane, lane.gauge, top + 21, top + height - 4)
        points = list(self._spaced(lane.points))
        for point in points:
            glyph, colour = POINTS[point.kind]
            self.dots.append(Dot(self.x(point.at), middle, glyph, colour, f"{show_time(point.at)} {say(point.label)}"))
        for point, text in _captions_of(lane, points):
            self.words += captions.place(self.x(point.at), text, POINTS[point.kind].colour)
        self._periods(lane.periods, middle, captions)

    def _spaced(self, points: Sequence[Point]) -> Iterator[Point]:
        """Points of one kind that would cover each other are drawn once."""
        last: dict[str, float] = {}
        for point in points:
            if self.x(point.at) >= last.get(point.kind, 0) + _POINTS_APART:
                last[point.kind] = self.x(point.at)
                yield point

    def _periods(self, periods: Sequence[Period], middle: float, captions: "_Captions") -> None:
        drawn_to, named = self.x(0), set()
        for period in periods:
            start, end = self.x(period.start), self.x(period.end)
            if end < drawn_to + 1:
                continue  # the period would add less than a pixel
            drawn_to = end
            label, colour = say(period.label), PERIODS[period.kind].colour
            hint = f"{label}: {show_time(period.start)} – {show_time(period.end)}"
            self.bars.append(Bar(start, middle, round(end - start, 1), colour, hint))
            if end - start > _width(label) + 30:
                self.words.append(Words(start + 18, middle + 5, label))
            elif period.kind not in named and period.kind not in ("acking", "stopping"):
                if period is periods[-1] and end + _width(label) + 30 < RIGHT:
                    self.words.append(Words(end + 18, middle + 5, f"‹ {label}", colour))
                else:
                    self.words += captions.place(start, label, colour, ["start"])
            named.add(period.kind)

    def _gauge(self, lane: Lane, gauge: Gauge, top: float, floor: float) -> None:
        peaks, colour = gauge.peaks(self._end, RIGHT - LEFT), GAUGES[lane.group]
        outline, before = [f"M{LEFT} {floor:.1f}"], 0
        for x, count in enumerate([*peaks, 0], LEFT):
            if count != before:
                outline.append(f"H{x}V{floor - max(2, (floor - top) * count / gauge.peak) if count else floor:.1f}")
                before = count
        self.areas.append(Area("".join(outline), colour))
        text, x = say(f"export.peak.{lane.group}", count=gauge.peak), LEFT + peaks.index(max(peaks))
        self.words += _Captions(top - 6).place(x, text, colour, ("start", "end"))


def _captions_of(lane: Lane, points: list[Point]) -> list[tuple[Point, str]]:
    """Name each kind of point once. The latest come first and so get room first, since a lane's end says most."""
    first = {say(point.label): point for point in reversed(points)}
    if lane.group != "unserved":
        return [(point, text) for text, point in first.items()]
    totals: Counter[str] = Counter()
    for point in lane.points:
        totals[point.kind] += point.times
    return [(point, f"{totals[point.kind]:,} {text}") for text, point in first.items()]


def _width(text: str) -> float:
    return cell_len(text) * _CELL * (1.2 if text.isupper() else 1)


class _Captions:
    """One row of text, in which nothing may overlap."""

    def __init__(self, y: float) -> None:
        self._y = round(y, 1)
        self._taken = [(0.0, LEFT - 14.0), (WIDTH - 20.0, WIDTH * 2.0)]

    def place(self, x: float, text: str, colour: str, anchors: Sequence[str] = _ANCHORS) -> list[Words]:
        """Place the text near `x`. The list is empty if there is no room for it."""
        width = _width(text)
        for shift in range(0, 41, 8):
            for anchor in anchors:
                at = x + (shift if anchor == "start" else -shift)
                start = at - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
                if all(start + width + 8 < left or right + 8 < start for left, right in self._taken):
                    self._taken.append((start, start + width))
                    return [Words(round(at, 1), self._y, text, colour, anchor)]
        return []
