"""One HTML file that replays a run. Every frame is computed here; the page's script only shows one of them."""

from bisect import bisect_left, bisect_right
from typing import Any

from sim.analysis.causes import why
from sim.analysis.headline import headline_of
from sim.analysis.lanes import timeline_of
from sim.analysis.narration import describe, key_moments, narrate
from sim.trace.requests import ENDS, Request
from sim.trace.state import Moment, Tally, moment_at, moment_of
from sim.trace.trace import Trace
from sim.units import SECOND, show_time
from tui.export.drawing import WIDTH, LanesFigure
from tui.export.markup import render
from tui.kit.marks import MARKS
from tui.text import say

STEPS = 600  # frames along the axis, besides one for each key moment
MOST_CELLS = 1_000  # requests in the grid
_ROOM, _ROW = 600, 45  # pixels for all lanes, and for one


def page(trace: Trace, dark: bool = False) -> str:
    timeline, tally, story = timeline_of(trace), Tally(trace), key_moments(trace)
    drawing, keys = LanesFigure(timeline, _ROOM, _ROW), [moment_of(event) for event in story]
    moments = sorted({*keys, *(moment_at(trace, timeline.end * step // STEPS) for step in range(STEPS + 1))})
    final = tally.at(moments[-1])
    counted = ["in_flight", *(name for name in (*ENDS, "retried") if final[name]), "lost"]
    shown = _sample(trace)
    frames = [
        {
            "seconds": moment.at / SECOND,
            "clock": show_time(moment.at),
            "x": drawing.x(moment.at),
            "key": bisect_right(keys, moment) - 1,
            "counts": [f"{count:,}" for count in map(tally.at(moment).__getitem__, counted)],
        }
        for moment in moments
    ]
    headline = headline_of(trace)
    return render(
        "page.html",
        trace,
        headline,
        drawing=drawing,
        dark=dark,
        counted=[(name, MARKS["running" if name == "in_flight" else name]) for name in counted],
        story=[(show_time(event.at), say(describe(event))) for event in story],
        checks=headline.checks,
        causes={name: why(trace, name) for name in headline.named("fail")},
        show_time=show_time,
        shown=len(shown),
        total=len(trace.requests),
        data={
            "width": WIDTH,
            "frames": frames,
            "keys": [
                {"frame": bisect_left(moments, key), "clock": show_time(key.at), "says": say(narrate(event, tally))}
                for key, event in zip(keys, story, strict=True)
            ],
            "requests": [_cell(request, moments) for request in shown],
            "marks": MARKS,
        },
    )


def _sample(trace: Trace) -> list[Request]:
    """The requests for the grid: evenly spread to keep the proportions, with every way of ending badly."""
    stride = -(-len(trace.requests) // MOST_CELLS) or 1
    rare = {(request.end, request.retried): request for request in trace.unserved}
    chosen = {request.name: request for request in (*trace.requests[::stride], *rare.values())}
    return sorted(chosen.values(), key=lambda request: request.sent_at)


def _cell(request: Request, moments: list[Moment]) -> dict[str, Any]:
    """One request of the grid: the frame at which each of its looks begins, and its tooltip."""
    ended = bisect_left(moments, (request.ended_at, request.cause or 0))
    looks = [(0, "unsent"), (bisect_left(moments, (request.sent_at,)), "waiting")]
    if request.started_at is not None:
        looks.append((bisect_left(moments, (request.started_at,)), "running"))
    looks.append((ended, "retried" if request.retried else request.end or "reset"))
    hint = say(
        "export.request-retried" if request.retried else "export.request",
        name=request.name,
        sent=show_time(request.sent_at),
        end=say(f"word.{request.end}"),
        ended=show_time(request.ended_at),
    )
    return {"looks": looks, "hint": hint}
