"""A lane, laid out once as cells. Each cell knows when it happens, so a frame only has to tell past from future."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from rich.cells import cell_len

from sim.analysis.gauge import Gauge
from sim.analysis.lanes import Lane, Limit, Period, Point
from sim.trace.events import Event
from sim.trace.state import Moment, moment_of
from sim.units import SECOND, Micros
from tui.kit.lanes.looks import GAUGES, LIMITS, PERIODS, POINTS
from tui.kit.lanes.scale import Scale
from tui.text import say

BARS = " ▁▂▃▄▅▆▇█"
_RANK = {kind: rank for rank, kind in enumerate(POINTS)}


class Cell(NamedTuple):
    text: str  # This is empty for the second half of a wide character.
    style: str
    since: Moment
    solid: bool = False  # A solid cell holds a point or a word, which nothing may cover.
    under: "Cell | None" = None  # While the future is hidden, this cell shows until `since`.


Row = list[Cell]
BLANK = Cell(" ", "", Moment(-(10**18), 0))


def when(at: Micros, event: Event | None) -> Moment:
    return Moment(at, event.id if event and event.at == at else -1)


def lay_out(lane: Lane, limits: Sequence[Limit], scale: Scale, height: int = 1) -> list[Row]:
    rows = [crossed(limits, scale) for _ in range(height)]
    if lane.gauge:
        _chart(rows, lane.gauge, scale, GAUGES[lane.group])
        return rows
    row = rows[-1]
    periods = _stroke(row, lane.periods, scale)
    points = _dot(row, lane.points, scale)
    # Where a lane has many points of a kind, only the last is named.
    for column, point in {point.kind: (column, point) for column, point in points.items()}.values():
        _name(row, column, point, may_stand_before=lane.group != "child")
    for period, columns in periods:
        text = f" {say(period.label)} "
        places = columns[1 : max(1, len(columns) - cell_len(text))]
        _write(row, text, PERIODS[period.kind].colour, when(period.start, period.event), places)
    return rows


def crossed(limits: Sequence[Limit], scale: Scale) -> Row:
    """Make an empty row, crossed by the limits that pass through it."""
    row = [BLANK] * scale.columns
    for limit in limits:
        if 0 <= (column := scale.column(limit.at)) < scale.columns:
            row[column] = Cell(*LIMITS[limit.kind], _known_from(limit), under=row[column])
    return row


def limit_names(limits: Sequence[Limit], scale: Scale, width: int) -> Row:
    row = [BLANK] * width
    for limit in reversed(limits):
        column, name, colour = scale.column(limit.at), say(limit.label), LIMITS[limit.kind].colour
        sides = [(f"{name} ╯", column - cell_len(name) - 1), (f"╰ {name}", column)]
        if 0 <= column < scale.columns:
            for text, place in reversed(sides) if limit.kind == "sigkill" else sides:
                if _write(row, text, colour, _known_from(limit), [place]):
                    break
    return row


def _known_from(limit: Limit) -> Moment:
    """A deadline that a second signal pulled forward is not known in advance."""
    announced = limit.event.value
    return moment_of(limit.event) if announced and announced - limit.at < SECOND else Moment(limit.at, -1)


def _chart(rows: list[Row], gauge: Gauge, scale: Scale, colour: str) -> None:
    for column in range(scale.columns):
        start = scale.time(column)
        eighths = ceil((8 * len(rows) - 1) * gauge.peak_between(start, scale.time(column + 1)) / max(1, gauge.peak))
        for floor, row in enumerate(reversed(rows)):
            if eighths > 8 * floor:
                row[column] = Cell(BARS[min(8, eighths - 8 * floor)], colour, Moment(start, -1), under=row[column])


def _stroke(row: Row, periods: Sequence[Period], scale: Scale) -> list[tuple[Period, list[int]]]:
    """Fill each column with the last period that touches it. Return the periods that show, with their columns."""
    shown: dict[int, list[int]] = {}
    for column in range(scale.columns):
        index = bisect_right(periods, scale.time(column + 1) - 1, key=attrgetter("start")) - 1
        if index >= 0 and (period := periods[index]).end >= (start := scale.time(column)):
            row[column] = Cell(*PERIODS[period.kind], when(max(start, period.start), period.event), under=row[column])
            shown.setdefault(index, []).append(column)
    return [(periods[index], columns) for index, columns in shown.items()]


def _dot(row: Row, points: Sequence[Point], scale: Scale) -> dict[int, Point]:
    shown: dict[int, Point] = {}
    for point in points:
        column = scale.column(point.at)
        if 0 <= column < scale.columns and (column not in shown or _RANK[point.kind] < _RANK[shown[column].kind]):
            shown[column] = point
            glyph, colour = POINTS[point.kind]
            row[column] = Cell(glyph, f"bold {colour}", when(point.at, point.event), True, row[column])
    return shown


def _name(row: Row, column: int, point: Point, may_stand_before: bool) -> None:
    """Write the name after its point if there is room, since before the point it would hide the end of a period."""
    name = say(point.label)
    ways = [(f" {name} ", column + 1), (f" {name}", column + 1), (f" {name} ", column - cell_len(name) - 2)]
    for text, place in ways if may_stand_before else ways[:2]:
        if _write(row, text, POINTS[point.kind].colour, row[column].since, [place]):
            return


def _write(row: Row, text: str, style: str, since: Moment, places: Iterable[int]) -> bool:
    """Write the text at the first of `places` that has room, if any has."""
    parts = [part for character in text for part in (character, "")[: cell_len(character)]]
    for place in places:
        covered = row[place : place + len(parts)] if place >= 0 else []
        if len(covered) == len(parts) and not any(cell.solid for cell in covered):
            for column, (part, under) in enumerate(zip(parts, covered, strict=True), place):
                row[column] = Cell(part, style, since, True, under)
            return True
    return False
