"""A level's setup is the scenario or the signal lab that it is played on. This module runs and changes either."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sim.lab.running import StepResult, run_lab
from sim.lab.schema import Lab
from sim.model.pod import simulate
from sim.scenario.limits import check_whole
from sim.scenario.schema import Scenario
from sim.scenario.settings import with_held
from sim.trace.events import Event
from sim.trace.trace import Trace

Setup = Scenario | Lab


class LevelRun(NamedTuple):
    """The model's run of a level's setup."""

    events: list[Event]
    trace: Trace | None  # None for a lab
    steps: list[StepResult]  # empty for a scenario


def run_setup(setup: Setup) -> LevelRun:
    if isinstance(setup, Lab):
        lab = run_lab(setup)
        return LevelRun(lab.events, None, lab.outcomes)
    trace = simulate(setup)
    return LevelRun(trace.events, trace, [])


def changed(setup: Setup, held: Mapping[str, Any]) -> Setup:
    """A copy with other held values for some dotted keys. Raises an InputError if a scenario then makes no sense."""
    setup = with_held(setup, held)
    return check_whole(setup) if isinstance(setup, Scenario) else setup
