"""One 16:9 picture. It uses no style sheet and no script, so that slide programs show it as a browser does."""

from rich.cells import cell_len

from sim.analysis.headline import headline_of
from sim.analysis.lanes import timeline_of
from sim.analysis.outcomes import count_requests
from sim.trace.requests import ENDS
from sim.trace.trace import Trace
from tui.export.drawing import LanesFigure
from tui.export.markup import render
from tui.kit.lines import clip
from tui.text.labels import title_of

_ROOM = 522  # pixels between the heading and the counts
_ROW = 64
_LONGEST_TITLE = 100  # cells


def slide(trace: Trace, dark: bool = False) -> str:
    counts, drawing = count_requests(trace), LanesFigure(timeline_of(trace), _ROOM, _ROW)
    heading = clip(title_of(trace.scenario) or trace.scenario.name, _LONGEST_TITLE).rstrip()
    return render(
        "slide.svg",
        trace,
        headline_of(trace),
        drawing=drawing,
        lanes_at=round(100 + (_ROOM - drawing.height) / 2),
        heading=heading,
        heading_size=min(32, 1950 // max(1, cell_len(heading))),
        counts={end: counts[end] for end in (*ENDS, "retried") if counts[end]},
        ink="#e3e7ee" if dark else "#1c2330",
        paper="#11151c" if dark else "#ffffff",
    )
