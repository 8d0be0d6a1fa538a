"""The lanes of two runs on one axis, each lane of A above the same lane of B."""

from typing import get_args

from sim.analysis.compare import Comparison, compare
from sim.analysis.lanes import Group, Lane, Limit, Timeline, timeline_of
from sim.callbacks import OnProgress
from sim.trace.state import moment_at
from sim.trace.trace import Trace
from sim.units import Micros
from tui.compare.words import TAGS
from tui.kit.lanes.picture import Picture, arrange
from tui.kit.lanes.scale import LABEL, Scale
from tui.kit.lines import MUTED, Line, Span, fit, width_of
from tui.kit.marks import RED
from tui.text import say

MARGIN = LABEL + len(TAGS[0].text)
_MOST_LANES = 10


def _key(lane: Lane) -> tuple[int, int]:
    return get_args(Group).index(lane.group), lane.number


class PairedLanes:
    def __init__(self, result: Comparison) -> None:
        self.result, self._runs = result, (result.a, result.b)
        timelines = [timeline_of(run) for run in self._runs]
        self.end = max(timeline.end for timeline in timelines)
        ours, theirs = ({_key(lane): lane for lane in timeline.lanes} for timeline in timelines)
        empty = {key: Lane(lane.group, lane.label, number=lane.number) for key, lane in (ours | theirs).items()}
        ours, theirs = empty | ours, empty | theirs
        # A consumer or a child is worth its two rows if it came to harm in either run.
        both = [empty[key]._replace(points=[*ours[key].points, *theirs[key].points]) for key in sorted(empty)]
        shown = [_key(lane) for lane, _ in arrange(both, _MOST_LANES + 2) if lane]
        self._left_out = len(both) - len(shown)
        self._timelines = [
            Timeline([lanes[key] for key in shown], timeline.limits, self.end)
            for lanes, timeline in zip((ours, theirs), timelines, strict=True)
        ]
        self._timelines.append(Timeline([], _limits(timelines), self.end))
        self._pictures: dict[int, list[Picture]] = {}

    def _at_width(self, width: int) -> list[Picture]:
        if width not in self._pictures:
            self._pictures = {width: [Picture(each, width - MARGIN + LABEL) for each in self._timelines]}
        return self._pictures[width]

    def scale(self, width: int) -> Scale:
        return self._at_width(width)[0].scale

    def draw(self, width: int, playhead: Micros | None = None) -> list[Line]:
        *pictures, limits = self._at_width(width)
        ours, theirs = (
            picture.draw(None if playhead is None else moment_at(run, playhead))
            for picture, run in zip(pictures, self._runs, strict=True)
        )
        indent = Span(" " * (MARGIN - LABEL))
        lines = [[indent, *ours[0]]]
        for (name, *a), (_, *b) in zip(ours[1:-1], theirs[1:-1], strict=True):
            lines += [[name._replace(style=""), TAGS[0], *a], [Span(" " * LABEL), TAGS[1], *b]]
        lines.append([indent, *limits.draw()[-1]])
        if self._left_out:
            lines.append([Span(" " + say("export.left-out", count=self._left_out), MUTED)])
        return [fit(line, width) for line in lines]

    def pointer(self, width: int, at: Micros, words: str) -> Line:
        """A line that points at a time from above the axis. A difference with no time is shown at the axis's end."""
        column = MARGIN + self.scale(width).column(min(at, self.end))
        after = [Span(f"▼ {words}", f"bold {RED}")]
        if column + width_of(after) <= width:
            return [Span(" " * column), *after]
        return [Span(" " * (column + 1 - width_of(after))), Span(f"{words} ▼", f"bold {RED}")]


def _limits(timelines: list[Timeline]) -> list[Limit]:
    """The limits of both runs. Where two of a kind lie close together, only A's is named."""
    ours, theirs = (timeline.limits for timeline in timelines)
    close = max(timeline.end for timeline in timelines) // 10
    return ours + [b for b in theirs if not any(a.kind == b.kind and abs(a.at - b.at) < close for a in ours)]


def pair_lanes(a: Trace, b: Trace, on_progress: OnProgress) -> PairedLanes:
    on_progress(0, 2)
    result = compare(a, b)
    on_progress(1, 2)
    return PairedLanes(result)
