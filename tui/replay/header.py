"""The first line of the replay: which run, how far it has come, and how long is left."""

from sim.trace.events import POD, Event, Kind
from sim.units import SECOND, show_time
from tui.kit.canvas import Canvas
from tui.kit.lines import MUTED, Line, Span, spread
from tui.kit.marks import AMBER, BLUE, GREEN, RED
from tui.kit.playhead import Playhead
from tui.text import say
from tui.text.labels import source_of, title_of

TITLE_FROM = 110  # A terminal this wide has room for the scenario's title.


class Header(Canvas):
    DEFAULT_CSS = "Header { height: 1; background: $surface; }"

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self.pace: Line = []
        self.changed = False
        self.magnified = 1
        self.show(playhead)

    def show(self, playhead: Playhead) -> None:
        self._playhead, trace = playhead, playhead.trace
        self._title = title_of(trace.scenario)
        self._name_line = [
            Span(" gracelab ", f"bold reverse {BLUE}"),
            Span(f" {trace.scenario.name}", "bold", "screen.pick"),
            Span(f" · {source_of(trace)}", MUTED),
        ]

    def draw(self, width: int, height: int) -> list[Line]:
        title = [Span(f" · {self._title}", MUTED)] if self._title and width >= TITLE_FROM else []
        changed = [Span(" · " + say("replay.changed"), AMBER)] if self.changed else []
        digits = 1 if self.magnified == 1 else 3
        clock = Span(f" {self._playhead.moment.at / SECOND:5.{digits}f} s  ", "bold")
        zoom = [Span(" " + say("replay.zoomed", factor=self.magnified), MUTED)] if self.magnified > 1 else []
        return [
            spread(
                self._name_line + changed + title,
                [*zoom, *self.pace, clock, countdown(self._playhead), Span(" ")],
                width,
            )
        ]


def countdown(playhead: Playhead) -> Span:
    def past(kind: Kind) -> Event | None:
        event = playhead.trace.first(kind, POD)
        return event if event and event.id <= playhead.moment.event else None

    if exited := past(Kind.CONTAINER_EXITED):
        code = "?" if exited.value is None else exited.value
        return Span("■ " + say("replay.exited", code=code), f"bold {RED if exited.value else GREEN}")
    if (signalled := past(Kind.STOP_SIGNAL_SENT)) and signalled.value is not None:
        return Span(say("replay.kill-in", left=show_time(max(0, signalled.value - playhead.moment.at))), AMBER)
    return Span(say("replay.no-signal-yet"), MUTED)
