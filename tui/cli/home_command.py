"""`gracelab`, with no command"""

import sim
from sim.scenario.loading import FIRST
from tui.cli.screen import show
from tui.kit.output import require_terminal


def command() -> None:
    require_terminal()
    from tui.home.screen import HomeScreen

    show(HomeScreen(sim.simulate(sim.load(FIRST))), light=False)
