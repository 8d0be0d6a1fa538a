"""`gracelab learn`"""

from typing import Annotated

import typer

from sim.course.catalogue import PATHS, find_level, level_names, levels
from sim.course.opening import open_challenge, open_level
from sim.course.progress import ProgressFile
from sim.errors import InputError, located
from sim.reading.names import choose
from tui.cli.options import AsJson
from tui.cli.screen import Light, show
from tui.course.printing import print_levels, starter_file
from tui.course.progress import open_progress
from tui.kit.output import progress, require_terminal
from tui.text import say


def complete_level(incomplete: str) -> list[str]:
    return [name for name in level_names() if name.startswith(incomplete)]


def command(
    lesson: Annotated[
        str | None, typer.Argument(metavar="[LEVEL]", help=say("course.cli.level"), autocompletion=complete_level)
    ] = None,
    path: Annotated[str, typer.Option("--path", metavar="all|cram", help=say("course.cli.path"))] = "all",
    as_list: Annotated[bool, typer.Option("--list", help=say("course.cli.list"))] = False,
    starter: Annotated[bool, typer.Option("--starter", help=say("course.cli.starter"))] = False,
    as_json: AsJson = False,
    light: Light = False,
) -> None:
    with located("--path"):
        path = choose(path, PATHS)
    level = find_level(lesson) if lesson else None
    if starter:
        if level is None:
            raise InputError("cli.error.starter-needs-level")
        print(starter_file(open_challenge(level)), end="")
        return
    if level:
        # A fault in a teacher's file is reported here, before any screen opens.
        with progress(say("kit.running")) as on_progress:
            on_progress(0, 1)
            open_level(level)
    if as_list or as_json:
        print_levels([level] if level else levels(path), ProgressFile(), as_json)
        return
    require_terminal()
    from tui.course.map import MapScreen

    show(MapScreen(open_progress(), path, level), light)
