"""The lanes of two runs on one axis, each lane of A above the same lane of B."""

from typing import get_args

from sim.analysis.compare import Comparison
from sim.analysis.lanes import Group, Lane, Timeline, timeline_of
from sim.trace.state import moment_at
from sim.units import Micros
from tui.comparison.words import TAGS
from tui.lanes.picture import Picture, arrange
from tui.lanes.scale import LABEL, Scale
from tui.marks import RED
from tui.text import say
from tui.widgets.lines import MUTED, Line, Run, fit, width_of

MARGIN = LABEL + len(TAGS[0].text)
_MOST_LANES = 10


def _key(lane: Lane) -> tuple[int, int]:
    return get_args(Group).index(lane.group), lane.number


class PairedLanes:
    def __init__(self, result: Comparison) -> None:
        self._runs = result.a, result.b
        timelines = [timeline_of(run) for run in self._runs]
        self.end = max(timeline.end for timeline in timelines)
        ours, theirs = ({_key(lane): lane for lane in timeline.lanes} for timeline in timelines)
        empty = {key: Lane(lane.group, lane.label, number=lane.number) for key, lane in (ours | theirs).items()}
        ours, theirs = empty | ours, empty | theirs
        # A consumer or a child is worth its two rows if it came to harm in either run.
        both = [empty[key]._replace(marks=[*ours[key].marks, *theirs[key].marks]) for key in sorted(empty)]
        shown = [_key(lane) for lane, _ in arrange(both, _MOST_LANES + 2) if lane]
        self._left_out = len(both) - len(shown)
        self._timelines = [
            Timeline([lanes[key] for key in shown], timeline.lines, self.end)
            for lanes, timeline in zip((ours, theirs), timelines, strict=True)
        ]
        self._pictures: dict[int, list[Picture]] = {}

    def _at_width(self, width: int) -> list[Picture]:
        if width not in self._pictures:
            self._pictures = {width: [Picture(each, width - MARGIN + LABEL) for each in self._timelines]}
        return self._pictures[width]

    def scale(self, width: int) -> Scale:
        return self._at_width(width)[0].scale

    def draw(self, width: int, parting: Micros | None, playhead: Micros | None = None) -> list[Line]:
        ours, theirs = (
            picture.draw(None if playhead is None else moment_at(run, playhead))
            for picture, run in zip(self._at_width(width), self._runs, strict=True)
        )
        blank = Run(" " * LABEL)
        lines = [[Run(" " * (MARGIN - LABEL)), *ours[0]]]
        for (name, *a), (_, *b) in zip(ours[1:-1], theirs[1:-1], strict=True):
            lines += [[name._replace(style=""), TAGS[0], *a], [blank, TAGS[1], *b]]
        if _text(ours[-1]) == _text(theirs[-1]):
            lines.append([Run(" " * MARGIN), *ours[-1][1:]])
        else:
            lines += [[blank, tag, *limits[1:]] for tag, limits in zip(TAGS, (ours[-1], theirs[-1]), strict=True)]
        if parting is not None and parting <= self.end:
            lines.append(self._pointer(width, parting))
        if self._left_out:
            lines.append([Run(" " + say("export.left-out", count=self._left_out), MUTED)])
        return [fit(line, width) for line in lines]

    def _pointer(self, width: int, at: Micros) -> Line:
        column, words = MARGIN + self.scale(width).column(at), say("compare.part-here")
        after = [Run(f"▲ {words}", f"bold {RED}")]
        if column + width_of(after) <= width:
            return [Run(" " * column), *after]
        return [Run(" " * (column + 1 - width_of(after))), Run(f"{words} ▲", f"bold {RED}")]


def _text(line: Line) -> str:
    return "".join(run.text for run in line)
