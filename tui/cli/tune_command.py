"""`gracelab tune`"""

from pathlib import Path
from typing import Annotated

import typer

from tui.cli.options import AsJson, Assignments, ScenarioName, Seed, open_scenario, protect
from tui.cli.status import INCONCLUSIVE
from tui.cli.sweep_command import Workers
from tui.kit.marks import MARKS
from tui.kit.output import console, print_json, progress
from tui.text import say


def command(
    scenario: ScenarioName,
    max_loss: Annotated[str, typer.Option(metavar="SHARE", help=say("budget.option.max-loss"))] = "1%",
    hold: Annotated[list[str] | None, typer.Option(metavar="KEY", help=say("budget.option.hold"))] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help=say("budget.option.report"))] = None,
    runs: Annotated[int | None, typer.Option(metavar="N", help=say("budget.option.confirming"))] = None,
    workers: Workers = None,
    assignments: Assignments = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    from sim.reading.files import write_whole
    from sim.whatif.sweep.batches import worker_pool
    from sim.whatif.tune import tune
    from tui.budget import advice, headline, markdown, review

    protect(report)
    given = open_scenario(scenario, assignments, seed)
    with worker_pool(workers) as pool, progress(say("budget.tuning")) as on_progress:
        tuning = tune(given, max_loss, hold or (), runs=runs, executor=pool, on_progress=on_progress)
    typed = [scenario, *(word for each in assignments or [] for word in ("--set", each))]
    sections = list(review.sections(tuning, typed))
    # Printed first, so that a report that cannot be written does not cost the result.
    if as_json:
        print_json(advice.tuning_record(tuning))
    else:
        advice.print_tuning(console(), tuning, sections)
    if report:
        lead = [f"{MARKS[outcome].glyph} {line}" if outcome else line for outcome, line in headline.lines(tuning)]
        write_whole(report, markdown.page(say("budget.page", name=given.name), lead, sections))
    raise typer.Exit({"fail": 1, "inconclusive": INCONCLUSIVE}.get(tuning.verdict, 0))
