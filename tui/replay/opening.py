"""What the replay says before the first key, to someone who has read nothing: how to read it, and the run in brief."""

from sim.analysis.narration import describe, turning_points
from sim.units import show_time
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.playhead import Playhead
from tui.text import say


def opening_lines(playhead: Playhead, width: int) -> list[Line]:
    lines = [*hanging([Span("   ")], say("replay.how-to-read"), width - 1, "bold"), []]
    for event in turning_points(playhead.trace):
        at = Span(f"{show_time(event.at):>9}  ", MUTED, f"screen.go({event.at}, {event.id})")
        lines += hanging([at], say(describe(event)), width - 1)
    return lines
