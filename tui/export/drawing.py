"""Where each part of a timeline lies on a page. `templates/lanes.svg` turns these shapes into markup."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from sim.analysis.gauge import Gauge
from sim.analysis.lanes import Lane, Mark, Period, Timeline
from sim.units import Micros, show_time
from tui.kit.lanes.looks import LEVELS, LIMITS, POINTS, SPANS
from tui.kit.lanes.picture import arrange
from tui.kit.lanes.scale import Scale, tick_label
from tui.text import say

WIDTH, LEFT, RIGHT = 1280, 170, 1216
TOP, BOTTOM = 40, 30  # for the names of the lines, and for the axis
MOST_LANES = 10
_ANCHORS = ("middle", "start", "end")
_LEVEL_ROWS = {"in-flight": 1.7}
_MARKS_APART, _CELL = 23, 8.4  # pixels; a cell is a generous guess at the width of a letter


class Words(NamedTuple):
    x: float
    y: float
    text: str
    colour: str = ""  # empty for the page's own ink
    anchor: str = "start"


class Bar(NamedTuple):
    x: float
    y: float  # of its middle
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


class Drawing:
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
        rows = [_LEVEL_ROWS.get(lane.group, 1) for lane in lanes]
        row = min(most_row, (most_height - TOP - BOTTOM) / max(1, sum(rows)))
        self.thickness = round(min(22, row * 0.46))
        self.bottom: float = TOP
        for lane, share in zip(lanes, rows, strict=True):
            self._lane(lane, self.bottom, row * share)
            self.bottom = round(self.bottom + row * share, 1)
        self.height = self.bottom + BOTTOM
        self.ticks = [Words(self.x(at), self.bottom + 24, tick_label(at)) for at in Scale(0, timeline.end, 110).ticks()]
        self._lines(timeline)

    def x(self, time: Micros) -> float:
        return round(LEFT + (RIGHT - LEFT) * time / self._end, 1)

    def _lines(self, timeline: Timeline) -> None:
        """Each is named on its left. If the names would meet, the later line reaches higher."""
        y, before = TOP - 8, 0.0
        for line in sorted(timeline.lines, key=lambda line: line.at):
            if line.at <= self._end:
                x, colour = self.x(line.at), LIMITS[line.kind].colour
                text = say("export.line" if line.reached else "export.line-due", line=line.label, at=show_time(line.at))
                if before and x - _width(text) - 12 < before:
                    y -= 19
                self.rules.append(Rule(x, y - 12, colour, line.reached))
                self.words.append(Words(max(x - 7, _width(text)), y, text, colour, "end"))
                before = x

    def _lane(self, lane: Lane, top: float, height: float) -> None:
        middle = round(top + height - self.thickness / 2 - 4, 1)
        self.names.append(Words(LEFT - 26, middle + 6, say(lane.label)))
        captions = _Captions(middle - self.thickness / 2 - 5)
        if lane.level:
            self._level(lane, lane.level, top + 21, top + height - 4)
        marks = list(self._spaced(lane.marks))
        for mark in marks:
            glyph, colour = POINTS[mark.kind]
            self.dots.append(Dot(self.x(mark.at), middle, glyph, colour, f"{show_time(mark.at)} {say(mark.label)}"))
        for mark, text in _captions_of(lane, marks):
            self.words += captions.place(self.x(mark.at), text, POINTS[mark.kind].colour)
        self._spans(lane.spans, middle, captions)

    def _spaced(self, marks: Sequence[Mark]) -> Iterator[Mark]:
        """Marks of one kind that would cover each other are drawn once."""
        last: dict[str, float] = {}
        for mark in marks:
            if self.x(mark.at) >= last.get(mark.kind, 0) + _MARKS_APART:
                last[mark.kind] = self.x(mark.at)
                yield mark

    def _spans(self, spans: Sequence[Period], middle: float, captions: "_Captions") -> None:
        drawn_to, named = self.x(0), set()
        for span in spans:
            start, end = self.x(span.start), self.x(span.end)
            if end < drawn_to + 1:
                continue  # less than a pixel
            drawn_to = end
            label, colour = say(span.label), SPANS[span.kind].colour
            hint = f"{label}: {show_time(span.start)} – {show_time(span.end)}"
            self.bars.append(Bar(start, middle, round(end - start, 1), colour, hint))
            if end - start > _width(label) + 30:
                self.words.append(Words(start + 18, middle + 5, label))
            elif span.kind not in named and span.kind not in ("acking", "stopping"):
                if span is spans[-1] and end + _width(label) + 30 < RIGHT:
                    self.words.append(Words(end + 18, middle + 5, f"‹ {label}", colour))
                else:
                    self.words += captions.place(start, label, colour, ["start"])
            named.add(span.kind)

    def _level(self, lane: Lane, level: Gauge, top: float, floor: float) -> None:
        peaks, colour = level.peaks(self._end, RIGHT - LEFT), LEVELS[lane.group]
        outline, before = [f"M{LEFT} {floor:.1f}"], 0
        for x, count in enumerate([*peaks, 0], LEFT):
            if count != before:
                outline.append(f"H{x}V{floor - max(2, (floor - top) * count / level.peak) if count else floor:.1f}")
                before = count
        self.areas.append(Area("".join(outline), colour))
        text, x = say(f"export.peak.{lane.group}", count=level.peak), LEFT + peaks.index(max(peaks))
        self.words += _Captions(top - 6).place(x, text, colour, ("start", "end"))


def _captions_of(lane: Lane, marks: list[Mark]) -> list[tuple[Mark, str]]:
    """Each kind of mark is named once, the latest first, since the end of a lane says most."""
    first = {say(mark.label): mark for mark in reversed(marks)}
    if lane.group != "unserved":
        return [(mark, text) for text, mark in first.items()]
    totals: Counter[str] = Counter()
    for mark in lane.marks:
        totals[mark.kind] += mark.times
    return [(mark, f"{totals[mark.kind]:,} {text}") for text, mark in first.items()]


def _width(text: str) -> float:
    return cell_len(text) * _CELL * (1.2 if text.isupper() else 1)


class _Captions:
    """One row of text, in which nothing may overlap."""

    def __init__(self, y: float) -> None:
        self._y = round(y, 1)
        self._taken = [(0.0, LEFT - 14.0), (WIDTH - 20.0, WIDTH * 2.0)]

    def place(self, x: float, text: str, colour: str, anchors: Sequence[str] = _ANCHORS) -> list[Words]:
        """Nothing, if there is no room near `x`."""
        width = _width(text)
        for shift in range(0, 41, 8):
            for anchor in anchors:
                at = x + (shift if anchor == "start" else -shift)
                start = at - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
                if all(start + width + 8 < left or right + 8 < start for left, right in self._taken):
                    self._taken.append((start, start + width))
                    return [Words(round(at, 1), self._y, text, colour, anchor)]
        return []
