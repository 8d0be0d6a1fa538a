"""`gracelab interview`"""

from typing import Annotated

import typer

from sim.course.interview.case import draw_case
from sim.course.interview.interview import USUAL_MINUTES, Interview
from sim.errors import located
from sim.reading.values import Count
from tui.cli.options import AsJson
from tui.cli.screen import Light, show
from tui.course.drill.seeds import seed_or_new
from tui.course.drill.worksheet import WIDTH, plain_text
from tui.course.interview import sheets
from tui.course.progress import open_progress
from tui.kit.output import print_json, require_terminal
from tui.text import say

MOST_MINUTES = 600


def command(
    seed: Annotated[int | None, typer.Option(metavar="N", help=say("interview.help.seed"))] = None,
    minutes: Annotated[int, typer.Option(metavar="N", help=say("interview.help.minutes"))] = USUAL_MINUTES,
    on_paper: Annotated[bool, typer.Option("--print", help=say("interview.help.print"))] = False,
    as_json: AsJson = False,
    light: Light = False,
) -> None:
    seed = seed_or_new(seed)
    with located("--minutes"):
        Count(1, MOST_MINUTES).read(minutes)
    if as_json:
        print_json(sheets.sheet_as_data(draw_case(seed)))
    elif on_paper:
        print(*plain_text(sheets.interviewers_sheet(draw_case(seed), WIDTH)), sep="\n")
    else:
        require_terminal("gracelab interview --print")
        _show_interview(Interview(seed, minutes), light)


def _show_interview(interview: Interview, light: bool) -> None:
    from tui.course.interview.start import open_interview

    show(open_interview(interview, open_progress()), light)
    # The levels to revisit are printed again, so that their commands can be copied after the screen has gone.
    if interview.has_ended:
        print(*plain_text(sheets.score_page(interview, WIDTH)), sep="\n")
        print("", say("interview.score.again"), f"gracelab interview --seed {interview.case.seed} --print", sep="\n")
