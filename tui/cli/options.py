"""Arguments that several commands take, and what they open."""

from os.path import isfile
from pathlib import Path
from typing import Annotated, Any

import typer

import sim
from sim.analysis.vantage import vantage_of
from sim.errors import InputError, located
from sim.reading.files import SHIPPED
from sim.reading.ledger import note_input, note_output
from sim.scenario.limits import check_whole
from sim.scenario.schema import Scenario
from sim.scenario.settings import parse_assignments
from sim.trace.storage import is_trace
from sim.trace.trace import Trace
from tui.text import say


def complete_scenario(incomplete: str) -> list[str]:
    files = [*(path.stem for path in SHIPPED.glob("*.toml")), *(path.name for path in Path().glob("*.toml"))]
    return sorted(name for name in files if name.startswith(incomplete))


ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help=say("cli.scenario"), autocompletion=complete_scenario)
]
ScenarioOrTrace = Annotated[
    str,
    typer.Argument(metavar="SCENARIO_OR_TRACE", help=say("cli.scenario-or-trace"), autocompletion=complete_scenario),
]
Assignments = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help=say("cli.set"))]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help=say("cli.seed"))]
AsJson = Annotated[bool, typer.Option("--json", help=say("cli.json"))]
Speed = Annotated[float, typer.Option("--speed", metavar="N", help=say("cli.speed"))]
SaveTo = Annotated[Path | None, typer.Option("--save", metavar="TRACE", help=say("cli.save"))]


def changes_of(assignments: list[str] | None, seed: int | None) -> dict[str, Any]:
    with located("--set"):
        return parse_assignments(assignments or []) | ({} if seed is None else {"seed": seed})


def protect(output: Path | None, *sources: str | None) -> None:
    """Name an output before anything is read, so that a clash with an input is refused before the work is done.

    The files that gracelab reads are noted as it reads them. `sources` are words that may name other files to keep.
    """
    for source in filter(isfile, filter(None, sources)):
        with located(source):
            note_input(Path(source))
    if output:
        note_output(output)


def saved_trace(source: str) -> Path | None:
    """Return the trace file that `source` names, if any. `recording` names the real run that ships with gracelab."""
    if is_trace(Path(source)):
        return Path(source)
    return SHIPPED / "recordings" / "interview.jsonl" if source == "recording" else None


def scenario_of(trace: Trace) -> Scenario:
    """Return the scenario to run again on the model. A probe's is refused, because its service is only defaults."""
    if not vantage_of(trace).model_applies:
        raise InputError("cli.error.probe-trace")
    return check_whole(trace.scenario)


def open_scenario(source: str, assignments: list[str] | None = None, seed: int | None = None) -> Scenario:
    """Open a scenario, or the scenario that a saved trace holds."""
    changes = changes_of(assignments, seed)
    if path := saved_trace(source):
        trace = sim.load_trace(path)
        with located(source):
            return sim.change(scenario_of(trace), changes)
    return sim.load(source, changes)


def open_trace(source: str, assignments: list[str] | None = None, seed: int | None = None) -> Trace:
    """Open a saved trace as it is, or run a scenario on the model."""
    run = open_run(source, assignments, seed)
    return run if isinstance(run, Trace) else sim.simulate(run)


def open_run(source: str, assignments: list[str] | None, seed: int | None) -> Scenario | Trace:
    if (path := saved_trace(source)) is None:
        return open_scenario(source, assignments, seed)
    if assignments or seed is not None:
        with located(source):
            raise InputError("cli.error.finished-run")
    return sim.load_trace(path)
