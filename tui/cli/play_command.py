"""`gracelab play`"""

from typing import Annotated

import typer

from sim.reading.files import SHIPPED
from sim.reading.ledger import open_for_editing
from sim.scenario.loading import FIRST, find
from tui.cli.options import Assignments, ScenarioOrTrace, Seed, open_run, saved_trace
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
    run = open_run(source, assignments, seed)
    require_terminal()
    from tui.kit.playhead import prepare
    from tui.kit.work import run_before_screen, size_of

    playhead = run_before_screen(size_of(run), lambda on_progress: prepare(run, on_progress))
    if present:
        from tui.replay.present import PresentScreen

        show(PresentScreen(playhead), light)
    else:
        from tui.replay.screen import ReplayScreen

        if not saved_trace(source):  # Saving writes a scenario, which must never replace a trace.
            open_for_editing(find(source, SHIPPED))
        show(ReplayScreen(playhead), light)
