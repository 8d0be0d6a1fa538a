"""`gracelab compare`"""

from pathlib import Path
from typing import Annotated

import typer

import sim
from sim.errors import located
from sim.real.capacity import Mistimed
from sim.trace.trace import Trace
from tui.cli.options import (
    AsJson,
    Assignments,
    ScenarioOrTrace,
    Seed,
    Speed,
    complete_scenario,
    open_trace,
    protect,
    saved_trace,
    scenario_of,
)
from tui.cli.run_command import run_for_real
from tui.cli.screen import Light, show
from tui.cli.status import FAILED, INCONCLUSIVE, OK
from tui.compare.lanes import pair_lanes
from tui.compare.printing import print_comparison
from tui.compare.records import comparison_record
from tui.kit.output import print_json, progress, require_terminal
from tui.text import say

_STATUS = {"agree": OK, "differ": FAILED, "inconclusive": INCONCLUSIVE}

Other = Annotated[
    str | None, typer.Argument(metavar="[OTHER]", help=say("compare.help.other"), autocompletion=complete_scenario)
]


def command(
    first: ScenarioOrTrace,
    other: Other = None,
    assignments: Assignments = None,
    seed: Seed = None,
    speed: Speed = 10,
    save: Annotated[Path | None, typer.Option("--save", metavar="TRACE", help=say("compare.help.save"))] = None,
    screen: Annotated[bool, typer.Option("--screen", help=say("compare.help.screen"))] = False,
    as_json: AsJson = False,
    light: Light = False,
) -> None:
    if screen:
        require_terminal()
    protect(save)
    runs = _open([name for name in (first, other) if name is not None], assignments, seed)
    a, b = runs if len(runs) == 2 else _with_its_twin(runs[0], first, speed)
    if save:
        sim.save_trace(b, save)
    with progress(say("kit.comparing")) as on_progress:
        lanes = pair_lanes(a, b, on_progress)
    if screen:
        from tui.compare.screen import CompareScreen
        from tui.replay.screen import open_replay

        show(CompareScreen(lanes, open_replay), light)
    if as_json:
        print_json(comparison_record(lanes.result))
    elif not screen:
        print_comparison(lanes)
    raise typer.Exit(_STATUS[lanes.result.verdict])


def _open(sources: list[str], assignments: list[str] | None, seed: int | None) -> list[Trace]:
    """--set and --seed change each scenario. Beside one, a saved trace stays as it is."""
    saved = [saved_trace(source) is not None for source in sources]
    return [
        open_trace(source) if is_saved and not all(saved) else open_trace(source, assignments, seed)
        for source, is_saved in zip(sources, saved, strict=True)
    ]


def _with_its_twin(trace: Trace, name: str, speed: float) -> list[Trace]:
    """Return the model's run and the real run of one scenario, making whichever is missing."""
    with located(name):
        scenario = scenario_of(trace)
        if trace.source != "model":
            return [sim.simulate(scenario), trace]
    try:
        return [trace, run_for_real(scenario, speed)]
    except Mistimed as refusal:  # `run` has no verdict to give then, but a comparison has: inconclusive
        return [trace, refusal.trace]
