"""Walkthrough levels: the run stops, the learner predicts what comes next, and the run goes on."""

from typing import NamedTuple

from sim.course.claims import Facts, events_named, the_one_that_holds
from sim.course.level import Level, Stop
from sim.course.setups import LevelRun, run_setup
from sim.errors import InputError, located
from sim.reading.names import quote
from sim.scenario.durations import read_duration
from sim.trace.state import Moment, moment_at, moment_of
from sim.trace.trace import Trace


class Prediction(NamedTuple):
    """A question that is asked at `start` and answered by what happens up to `end`.

    In a lab, the time of a moment is the number of a step.
    """

    stop: Stop
    start: Moment
    end: Moment
    right: int  # the index of the option that holds


class Walkthrough:
    def __init__(self, level: Level) -> None:
        self.level, self.run = level, run_setup(level.setup())
        self.predictions = []
        for number, stop in enumerate(level.stops, 1):
            with located(f"stops.{number}"):
                self.predictions.append(self._predict(stop))

    def _predict(self, stop: Stop) -> Prediction:
        start, end = _in_scenario(self.run.trace, stop) if self.run.trace else _in_lab(self.run, stop)
        facts = Facts(self.run, self.run.events[start.event + 1 : end.event + 1])
        with located("options"):
            return Prediction(stop, start, end, the_one_that_holds(facts, [option.when for option in stop.options]))


def _in_lab(lab: LevelRun, stop: Stop) -> tuple[Moment, Moment]:
    if stop.at or stop.until or not 1 <= stop.step <= len(lab.steps):
        raise InputError("error.level.stop-in-lab", count=len(lab.steps))
    before, after = (Moment(n, sum(event.at <= n for event in lab.events) - 1) for n in (stop.step - 1, stop.step))
    return before, after


def _in_scenario(trace: Trace, stop: Stop) -> tuple[Moment, Moment]:
    if stop.step or not stop.at:
        raise InputError("error.level.stop-in-scenario")
    with located("at"):
        start = _moment(trace, stop.at, 0)
    with located("until"):
        end = _moment(trace, stop.until, start.event + 1) if stop.until else moment_at(trace, trace.end)
        if end <= start:
            raise InputError("error.level.until-too-early")
    return start, end


def _moment(trace: Trace, written: str, first_event: int) -> Moment:
    """The moment of a written time, or of the first event with that name from `first_event` on."""
    if written[0].isdigit():
        return moment_at(trace, min(read_duration(written), trace.end))
    if found := events_named(written, trace.events[first_event:]):
        return moment_of(found[0])
    raise InputError("error.level.no-such-event", name=quote(written))
