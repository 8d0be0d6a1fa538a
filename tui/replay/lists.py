"""Jobs, checks and events, each as a plain list."""

from collections.abc import Sequence
from functools import cached_property

from sim.analysis.narration import describe
from sim.analysis.outcomes import job_outcomes
from sim.trace.events import Event
from sim.trace.state import moment_of
from sim.units import SECOND
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, glyph
from tui.kit.marks import AMBER
from tui.replay.tab import Tab
from tui.text import say


class Jobs(Tab[str]):
    name = "jobs"

    def find_items(self) -> Sequence[str]:
        self._outcomes = job_outcomes(self.trace)
        self._events: dict[str, list[Event]] = {job: [] for job in self._outcomes}
        for event in self.trace.events:
            if event.subject in self._events:
                self._events[event.subject].append(event)
        return list(self._outcomes)

    def went_wrong(self, index: int) -> bool:
        return self._outcomes[self.items[index]].end in ("lost", "duplicated")

    def row(self, index: int, width: int) -> Line:
        job = self.items[index]
        past = [event for event in self._events[job] if event.id <= self.playhead.moment.event]
        if not past:
            return [Span(f"· {job}", FAINT)]
        look = self._outcomes[job].end if len(past) == len(self._events[job]) else "running"
        head = [glyph(look), Span(" " + clip(job, 11), "bold"), Span(clip(say(f"word.{look}"), 13))]
        return [*head, Span(say(describe(past[-1])), MUTED)]


class Checks(Tab[str]):
    """Checks judge the whole run, so this list is the same wherever the playhead is."""

    name = "checks"

    def find_items(self) -> Sequence[str]:
        return list(self.playhead.checks)

    def went_wrong(self, index: int) -> bool:
        return self.playhead.checks[self.items[index]].verdict == "fail"

    def row(self, index: int, width: int) -> Line:
        name = self.items[index]
        verdict, evidence, _ = self.playhead.checks[name]
        style = {"fail": "bold", "pass": "", "untested": MUTED}[verdict]
        return [
            glyph(verdict),
            Span(" " + clip(name, 19), style),
            Span(say(evidence), "" if verdict == "fail" else MUTED),
        ]


class Events(Tab[Event]):
    """The selected event is always the last that has happened, so selecting another moves the playhead."""

    name = "events"

    def find_items(self) -> Sequence[Event]:
        return self.trace.events

    @cached_property
    def _key_ids(self) -> set[int]:
        return {event.id for event in self.playhead.key_events}

    def select(self, index: int) -> None:
        super().select(index)
        self.playhead.go(moment_of(self.items[self.cursor.index]))

    def draw_items(self, width: int, height: int) -> list[Line]:
        self.cursor.index = max(0, self.playhead.moment.event)
        return super().draw_items(width, height)

    def row(self, index: int, width: int) -> Line:
        event = self.items[index]
        style = MUTED if index > self.playhead.moment.event else "bold" if index in self._key_ids else ""
        key = Span("◆ " if index in self._key_ids else "  ", AMBER)
        return [Span(f"{event.at / SECOND:8.3f} s ", MUTED), key, Span(say(describe(event)), style)]
