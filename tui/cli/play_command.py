"""`gracelab play`"""

from typing import Annotated

import typer

from sim.scenario.loading import FIRST
from tui.cli.options import Assignments, ScenarioOrTrace, Seed, open_trace
from tui.cli.output import require_terminal
from tui.cli.screen import Light, show
from tui.text import say


def command(
    source: ScenarioOrTrace = FIRST,
    assignments: Assignments = None,
    seed: Seed = None,
    present: Annotated[bool, typer.Option("--present", help=say("replay.option.present"))] = False,
    light: Light = False,
) -> None:
    trace = open_trace(source, assignments, seed)
    require_terminal()
    if present:
        from tui.screens.present import PresentScreen

        show(PresentScreen(trace), light)
    else:
        from tui.screens.replay import ReplayScreen

        show(ReplayScreen(trace), light)
