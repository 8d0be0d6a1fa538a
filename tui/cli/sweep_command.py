"""`gracelab sweep`"""

import sys
from typing import Annotated

import typer

from sim.errors import InputError, located
from sim.reading.names import choose
from tui.cli.options import AsJson, Assignments, ScenarioName, Seed, open_scenario
from tui.cli.screen import Light, show
from tui.cli.status import INCONCLUSIVE
from tui.kit.output import console, print_json, progress, require_terminal
from tui.text import say

Workers = Annotated[int | None, typer.Option("--jobs", metavar="N", help=say("budget.option.jobs"))]


def command(
    scenario: ScenarioName,
    vary: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUES", help=say("budget.option.vary"))] = None,
    runs: Annotated[int, typer.Option(metavar="N", help=say("budget.option.runs"))] = 200,
    replicas: Annotated[int | None, typer.Option(metavar="N", help=say("budget.option.replicas"))] = None,
    shown: Annotated[
        str, typer.Option("--show", metavar="lost|class|killed|exit|jobs", help=say("budget.option.show"))
    ] = "lost",
    workers: Workers = None,
    assignments: Assignments = None,
    seed: Seed = None,
    as_csv: Annotated[bool, typer.Option("--csv", help=say("budget.option.csv"))] = False,
    as_json: AsJson = False,
    in_screen: Annotated[bool, typer.Option("--ui", help=say("budget.option.ui"))] = False,
    light: Light = False,
) -> None:
    from sim.whatif.sweep import sweep
    from sim.whatif.sweep.batches import worker_pool
    from sim.whatif.sweep.grid import parse_axes
    from tui.budget.cells import print_sweep
    from tui.budget.heat import METRICS
    from tui.budget.records import sweep_csv, sweep_record

    if as_csv + as_json + in_screen > 1:
        raise InputError("cli.error.one-output")
    if in_screen:
        require_terminal()
    with located("--show"):
        metric = choose(shown, METRICS)
    with located("--vary"):
        axes = parse_axes(vary or [])
    base = open_scenario(scenario, assignments, seed)
    with worker_pool(workers) as pool, progress(say("budget.sweep.working")) as report:
        result = sweep(base, axes, runs, replicas=replicas, executor=pool, on_progress=report)
    if as_json:
        print_json(sweep_record(result))
    elif as_csv:
        sys.stdout.write(sweep_csv(result))
    elif in_screen:
        from tui.budget.screen import SweepScreen

        show(SweepScreen(result, metric), light)
    else:
        print_sweep(console(), result, metric)
    if result.is_inconclusive:
        raise typer.Exit(INCONCLUSIVE)
