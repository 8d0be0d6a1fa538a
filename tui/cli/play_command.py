"""`gracelab play`"""

from typing import Annotated

import typer

from sim.reading.files import SHIPPED
from sim.reading.ledger import open_for_editing
from sim.scenario.loading import FIRST, find
from tui.cli.options import Assignments, ScenarioOrTrace, Seed, open_trace, saved_trace
from tui.cli.screen import Light, show
from tui.kit.output import require_terminal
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
        from tui.replay.present import PresentScreen

        show(PresentScreen(trace), light)
    else:
        from tui.replay.screen import ReplayScreen

        if not saved_trace(source):  # Saving writes a scenario, which must never replace a trace.
            open_for_editing(find(source, SHIPPED))
        show(ReplayScreen(trace), light)
