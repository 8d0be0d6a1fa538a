"""`gracelab probe`"""

from pathlib import Path
from typing import Annotated

import typer

from sim.errors import InputError, located
from sim.probe.server import WAIT, Server
from sim.probe.trials import NAMES, TRIALS, refuse_idle_changes
from sim.reading.files import write_whole
from sim.scenario.durations import read_duration, write_duration
from tui.cli import status
from tui.cli.options import AsJson, Assignments, Seed, changes_of, complete_scenario, open_scenario, protect
from tui.kit.output import print_json
from tui.text import say

Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SCENARIO] -- COMMAND...", help=say("probe.help.words"), autocompletion=complete_scenario),
]
Trials = Annotated[
    list[str] | None, typer.Option("--trial", metavar="NAME", help=say("probe.help.trial", names=", ".join(NAMES)))
]


def command(
    context: typer.Context,
    port: Annotated[int, typer.Option("--port", metavar="P", help=say("probe.help.port"))],
    words: Words = None,
    path: Annotated[str, typer.Option("--path", metavar="PATH", help=say("probe.help.path"))] = "/",
    ready: Annotated[str | None, typer.Option("--ready", metavar="PATH", help=say("probe.help.ready"))] = None,
    trials: Trials = None,
    grace: Annotated[str | None, typer.Option("--grace", metavar="TIME", help=say("probe.help.grace"))] = None,
    assignments: Assignments = None,
    seed: Seed = None,
    wait: Annotated[str, typer.Option("--wait", metavar="TIME", help=say("probe.help.wait"))] = write_duration(WAIT),
    save: Annotated[Path | None, typer.Option("--save", metavar="TRACE", help=say("probe.help.save"))] = None,
    junit: Annotated[Path | None, typer.Option("--junit", metavar="FILE", help=say("probe.help.junit"))] = None,
    as_json: AsJson = False,
) -> None:
    from sim.probe.run import run_scenario, run_trials
    from tui.probe import printing, records, session

    source, program = _split(words or [], context.obj)
    with located("--wait"):
        patience = read_duration(wait)
    server = Server(program, port, path, ready, patience)
    assignments = [*(assignments or []), *([] if grace is None else [f"pod.grace={grace}"])]
    protect(junit, source, *program)  # the server's own script is an input too
    protect(save)
    session.require_writable(save, junit)
    with session.watched(junit) as advance:
        if source is None:
            only = [name for names in trials or [] for name in names.split(",")]
            session.protect_traces(save, TRIALS)
            report = run_trials(server, changes_of(assignments, seed), only, advance)
        elif trials:
            raise InputError("cli.error.trial-with-scenario")
        else:
            scenario = open_scenario(source, assignments, seed)
            refuse_idle_changes(open_scenario(source), scenario, trials=False)
            session.protect_traces(save, [scenario.name])
            report = run_scenario(server, scenario, advance)
    played = None if source is None else report.results[0]
    try:
        if junit:
            write_whole(junit, records.scenario_junit(report) if played else records.trials_junit(report))
        if save:
            session.save_traces(report, save)
    finally:  # a full disk must not cost the report too
        if as_json:
            print_json(records.scenario_data(report, played) if played else records.trials_data(report))
        elif played:
            printing.print_scenario(report, played)
        else:
            printing.print_trials(report)
    if report.verdict == "fail":
        raise typer.Exit(status.FAILED)


def _split(words: list[str], typed: list[str]) -> tuple[str | None, tuple[str, ...]]:
    """The scenario, if there is one, and the server's command."""
    program = typed[typed.index("--") + 1 :] if "--" in typed else []
    before = words[: len(words) - len(program)]
    if program and len(before) > 1:
        raise InputError("cli.error.two-scenarios", words=" ".join(before))
    return next(iter(before), None), tuple(program)
