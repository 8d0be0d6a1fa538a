"""`gracelab play`"""

from typing import Annotated

import typer

from sim.scenario.loading import FIRST
from tui.cli.options import Assignments, ScenarioOrTrace, Seed, open_trace
from tui.cli.output import require_terminal
from tui.text import say


def command(
    source: ScenarioOrTrace = FIRST,
    assignments: Assignments = None,
    seed: Seed = None,
    present: Annotated[bool, typer.Option("--present", help=say("replay.option.present"))] = False,
    light: Annotated[bool, typer.Option("--light/--dark", help=say("replay.option.light"))] = False,
) -> None:
    trace = open_trace(source, assignments, seed)
    require_terminal()
    from tui.app import GracelabApp

    if present:
        from tui.screens.present import PresentScreen

        GracelabApp(PresentScreen(trace), light=light).run()
    else:
        from tui.screens.replay import ReplayScreen

        GracelabApp(ReplayScreen(trace), light=light).run()
