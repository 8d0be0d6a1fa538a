"""A sentence on what is happening and why it matters."""

from collections.abc import Iterator

from sim.analysis.narration import narrate
from sim.trace.events import Event
from sim.units import show_time
from tui.kit.canvas import Canvas
from tui.kit.lines import FAINT, MUTED, Line, Span, glyph, hanging, width_of
from tui.kit.marks import AMBER, BLUE
from tui.kit.playhead import Playhead
from tui.text import say
from tui.text.labels import title_of, verdict_line

MOST_DOTS = 20


class Narration(Canvas):
    """Tells of the latest event. A notice, such as the result of a change, takes its place until the playhead moves."""

    DEFAULT_CSS = "Narration { height: 3; }"

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self.playhead = playhead
        self.notice: tuple[Span, str] | None = None
        self._said: tuple[Event | None, str] = (None, "")

    def welcome(self) -> None:
        title = title_of(self.playhead.trace.scenario)
        self.notice = Span("▶", BLUE), f"{title}\n{say('replay.welcome')}".strip()

    def draw(self, width: int, height: int) -> list[Line]:
        mark, text = self.notice or (Span("»", f"bold {AMBER}"), self._sentence())
        head = [Span(" "), mark, Span(" ")]
        lines = [
            line
            for number, part in enumerate(text.splitlines())
            for line in hanging([Span("   ")] if number else head, part, width - 1, MUTED if number else "")
        ]
        return [self._rule(width), *lines]

    def _sentence(self) -> str:
        playhead = self.playhead
        event = playhead.event or playhead.last_key_event
        if event is not self._said[0]:
            self._said = event, say(narrate(event, playhead.tally)) if event else ""
        return self._said[1]

    def _rule(self, width: int) -> Line:
        left = [Span("─", FAINT), *([] if self.notice else self._place())]
        right = next((each for each in self._endings() if width_of(left + each) <= width), [])
        return [*left, Span("─" * (width - width_of(left + right)), FAINT), *right]

    def _endings(self) -> Iterator[Line]:
        """Yield wordings of the verdict, from the longest to the shortest."""
        headline, label = self.playhead.headline, Span(" " + say("replay.in-the-end") + " ", MUTED)
        for before, brief in ((label, False), (label, True), (Span(" "), True)):
            yield [before, glyph(headline.outcome), Span(f" {verdict_line(headline, brief=brief)} "), Span("─", FAINT)]

    def _place(self) -> Line:
        """Draw a dot for each event of this instant, to show that stepping goes on while the clock stands still."""
        instant, number = self.playhead.instant, self.playhead.moment.event
        if number not in instant:
            told = self._said[0] if not self.playhead.event else None
            return [Span(f" {say('replay.since', at=show_time(told.at))} ", MUTED)] if told else []
        if len(instant) == 1:
            return []
        done, dots = instant.index(number) + 1, len(instant) <= MOST_DOTS
        words = Span(f" {say('replay.instant', number=done, total=len(instant))} ", MUTED)
        return [Span(" " + "•" * done, AMBER), Span("·" * (len(instant) - done), MUTED), words] if dots else [words]
