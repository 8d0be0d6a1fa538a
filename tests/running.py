"""Running a few settings on top of the defaults."""

import sim
from sim.scenario.schema import Scenario
from sim.trace.trace import Trace


def run(changes, seed=None) -> Trace:
    return sim.simulate(sim.change(Scenario(), changes), seed)


def summary(changes, seed=None):
    return sim.summarize(run(changes, seed))
