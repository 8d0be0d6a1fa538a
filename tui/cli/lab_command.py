"""`gracelab lab`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sim.errors import InputError
from sim.lab import Lab, built_in_labs, load_lab
from sim.lab.loading import LABS, run_lab_file
from sim.lab.sandbox import Sandbox
from sim.reading.ledger import open_for_editing
from sim.scenario.loading import find
from tui.cli import status
from tui.cli.options import AsJson
from tui.cli.screen import Light, show
from tui.kit.output import print_json, progress
from tui.lab.printing import print_comparison, print_lab, print_list
from tui.lab.words import lab_title
from tui.text import say


def _complete(incomplete: str) -> list[str]:
    names = [*(path.stem for path in LABS.glob("*.toml")), *(path.name for path in Path().glob("*.toml"))]
    return sorted(name for name in names if name.startswith(incomplete))


def command(
    source: Annotated[
        str | None, typer.Argument(metavar="[FILE_OR_NAME]", help=say("lab.option.source"), autocompletion=_complete)
    ] = None,
    real: Annotated[bool, typer.Option("--real", help=say("lab.option.real"))] = False,
    as_list: Annotated[bool, typer.Option("--list", help=say("lab.option.list"))] = False,
    as_text: Annotated[bool, typer.Option("--print", help=say("lab.option.print"))] = False,
    as_json: AsJson = False,
    light: Light = False,
) -> None:
    if as_list:
        _list(as_json)
    elif sys.stdin.isatty() and sys.stdout.isatty() and not (real or as_text or as_json):
        _open(source, light)
    elif source is None:
        raise InputError("cli.error.no-lab")
    elif real:
        _compare(load_lab(source), as_json)
    elif as_json:
        print_json(run_lab_file(source).result())
    else:
        print_lab(run_lab_file(source))


def _list(as_json: bool) -> None:
    if as_json:
        print_json([{"name": lab.name, "title": lab_title(lab)} for lab in built_in_labs()])
    else:
        print_list(built_in_labs())


def _open(source: str | None, light: bool) -> None:
    from tui.lab.screen import LabScreen

    lab = Lab(())
    if source is not None:
        lab = load_lab(source)
        open_for_editing(find(source, LABS))
    with progress(say("kit.running")) as on_progress:
        sandbox = Sandbox(lab, on_progress)
    show(LabScreen(sandbox), light)


def _compare(lab: Lab, as_json: bool) -> None:
    from sim.real.lab.agreement import compare_lab

    with progress(say("lab.print.real")) as on_progress:
        comparison = compare_lab(lab, on_progress)
    if as_json:
        print_json(comparison.result())
    else:
        print_comparison(comparison)
    if not comparison.agree:
        raise typer.Exit(status.FAILED)
