"""A level is played on a scenario or on a signal lab. This is all that the course needs of either."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sim.lab.running import Outcome, run_lab
from sim.lab.schema import Lab
from sim.model.pod import simulate
from sim.scenario.limits import check_whole
from sim.scenario.schema import Scenario
from sim.scenario.settings import with_held
from sim.trace.events import Event
from sim.trace.trace import Trace

Setup = Scenario | Lab


class LevelRun(NamedTuple):
    events: list[Event]
    trace: Trace | None  # of a scenario
    steps: list[Outcome]  # of a lab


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
