"""`gracelab run`"""

import sim
from tui.cli.options import AsJson, Assignments, SaveTo, ScenarioName, Seed, open_scenario
from tui.cli.report import finish


def command(
    scenario: ScenarioName,
    assignments: Assignments = None,
    seed: Seed = None,
    save: SaveTo = None,
    as_json: AsJson = False,
) -> None:
    finish(sim.simulate(open_scenario(scenario, assignments, seed)), save, as_json)
