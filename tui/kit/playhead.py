"""A place in a trace, and the ways to move it."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter

import sim
from sim.analysis.checks import Check
from sim.analysis.headline import Headline, headline_of
from sim.analysis.lanes import Timeline, timeline_of
from sim.analysis.narration import key_moments
from sim.callbacks import OnProgress
from sim.scenario.schema import Scenario
from sim.trace.events import Event, Kind
from sim.trace.processes import ProcessTable
from sim.trace.state import Moment, Tally, moment_at, moment_of
from sim.trace.trace import Trace
from sim.units import Micros
from tui.text.labels import verdict_line

_ID, _AT = attrgetter("id"), attrgetter("at")


class Playhead:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.tally = Tally(trace)
        self.key_events = key_moments(trace)
        deleted = trace.first(Kind.POD_DELETED)
        self.start = moment_of(deleted) if deleted else moment_at(trace, 0)
        self.end = moment_at(trace, trace.end)
        self.moment = self.start
        self._table, self._applied = ProcessTable(), 0

    def go(self, moment: Moment) -> None:
        self.moment = min(moment, self.end)

    def follow(self, other: "Playhead") -> None:
        """Move to where `other` stands in another run, even if this run is over by then."""
        at, number = other.moment
        if other.moment == other.start:
            self.moment = self.start
        elif other.event and self.trace.events[number : number + 1] == [other.event]:
            self.moment = other.moment
        else:
            self.moment = moment_at(self.trace, at)

    def go_to_time(self, time: Micros) -> None:
        self.go(moment_at(self.trace, time) if time >= 0 else self.start)

    def step_on(self, stride: Micros) -> None:
        """Move to the next event, or to the next multiple of `stride` if that comes first."""
        at, number = self.moment
        limit, following = (at // stride + 1) * stride, self.trace.events[number + 1 : number + 2]
        self.go(moment_of(following[0]) if following and following[0].at <= limit else Moment(limit, number))

    def step_back(self, stride: Micros) -> None:
        at, number = self.moment
        if self.event:
            number -= 1
        if number >= 0:
            self.go(Moment(max(self.trace.events[number].at, (at - 1) // stride * stride), number))

    def next_key(self) -> Moment:
        following = bisect_right(self.key_events, self.moment.event, key=_ID)
        return moment_of(self.key_events[following]) if following < len(self.key_events) else self.end

    def previous_key(self) -> Moment:
        earlier = bisect_left(self.key_events, self.moment, key=moment_of)
        return moment_of(self.key_events[earlier - 1]) if earlier else self.start

    @property
    def event(self) -> Event | None:
        """Return the event that has just happened, or None if time has moved on since the last one."""
        at, number = self.moment
        return self.trace.events[number] if number >= 0 and self.trace.events[number].at == at else None

    @property
    def last_key_event(self) -> Event | None:
        passed = bisect_right(self.key_events, self.moment.event, key=_ID)
        return self.key_events[passed - 1] if passed else None

    @property
    def instant(self) -> range:
        """Return the numbers of the events that share this time, except those that only describe the pod as it was."""
        events, at = self.trace.events, self.moment.at
        return range(max(self.start.event, bisect_left(events, at, key=_AT)), bisect_right(events, at, key=_AT))

    @cached_property
    def timeline(self) -> Timeline:
        return timeline_of(self.trace)

    @cached_property
    def headline(self) -> Headline:
        return headline_of(self.trace)

    @property
    def checks(self) -> dict[str, Check]:
        return self.headline.checks

    @cached_property
    def verdict(self) -> tuple[str, str]:
        """Return the outcome of the whole run, and a short wording of it."""
        return self.headline.outcome, verdict_line(self.headline, brief=True)

    @cached_property
    def process_events(self) -> list[Event]:
        names = {started.subject for started in self.trace.all(Kind.PROCESS_STARTED)}
        return [event for event in self.trace.events if event.subject in names or event.kind is Kind.CONTAINER_EXITED]

    def processes(self) -> ProcessTable:
        """Return the processes as they stand at the playhead. Going forward applies only the new events."""
        passed = bisect_right(self.process_events, self.moment.event, key=_ID)
        if passed < self._applied:
            self._table, self._applied = ProcessTable(), 0
        for event in self.process_events[self._applied : passed]:
            self._table.apply(event)
        self._applied = passed
        return self._table


def prepare(run: Scenario | Trace, on_progress: OnProgress) -> Playhead:
    """Run the model if there is no trace yet, and work out everything slow now, so that drawing never waits."""
    on_progress(0, 4)
    trace = run if isinstance(run, Trace) else sim.simulate(run)
    on_progress(1, 4)
    playhead = Playhead(trace)
    on_progress(2, 4)
    _ = playhead.timeline
    on_progress(3, 4)
    _ = playhead.headline
    return playhead
