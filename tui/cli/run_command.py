"""`gracelab run`"""

from typing import Annotated

import typer

import sim
from sim.analysis.headline import headline_of
from sim.analysis.summary import summary_of
from sim.errors import InputError, located
from sim.scenario.schema import Scenario
from sim.trace.trace import Trace
from sim.units import MILLISECOND
from tui.cli import status
from tui.cli.options import AsJson, Assignments, SaveTo, ScenarioName, Seed, open_scenario, protect
from tui.kit.output import console, print_json, progress
from tui.run.printing import print_run
from tui.text import say


def command(
    scenario: ScenarioName,
    assignments: Assignments = None,
    seed: Seed = None,
    real: Annotated[bool, typer.Option("--real", help=say("real.help.real"))] = False,
    speed: Annotated[float | None, typer.Option("--speed", metavar="N", help=say("real.help.speed"))] = None,
    save: SaveTo = None,
    as_json: AsJson = False,
) -> None:
    if speed is not None and not real:
        with located("--speed"):
            raise InputError("cli.error.speed-without-real")
    protect(save)
    loaded = open_scenario(scenario, assignments, seed)
    trace = run_for_real(loaded, 1 if speed is None else speed) if real else sim.simulate(loaded)
    if save:
        sim.save_trace(trace, save)
    headline = headline_of(trace)
    if as_json:
        print_json(summary_of(trace, headline))
    else:
        print_run(trace, headline)
    if headline.outcome == "fail":
        raise typer.Exit(status.FAILED)


def run_for_real(scenario: Scenario, speed: float) -> Trace:
    from sim.real.capacity import was_late
    from sim.real.run import run_real

    with progress(say("real.running", speed=f"{speed:g}")) as advance:
        trace = run_real(scenario, speed, advance)
    if trace.scenario != scenario:
        console(stderr=True).print(say("real.on-the-host"))
    if trace.measurement and was_late(trace):
        console(stderr=True).print(say("real.late", ms=round(trace.measurement.lateness / speed / MILLISECOND)))
    return trace
