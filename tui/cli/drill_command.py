"""`gracelab drill`"""

from itertools import islice
from typing import Annotated

import typer

from sim.course.drill.families import FAMILIES, Drill, deal
from sim.errors import InputError, located
from sim.reading.names import choose
from sim.reading.values import Count
from tui.cli.options import AsJson
from tui.cli.screen import Light, show
from tui.course.drill.seeds import seed_or_new
from tui.course.drill.worksheet import answer_key, as_data, name_of, worksheet
from tui.course.progress import open_progress
from tui.kit.output import print_json, require_terminal
from tui.text import say

ON_A_SHEET, MOST = 20, 1000


def command(
    seed: Annotated[int | None, typer.Option(metavar="N", help=say("drill.help.seed"))] = None,
    count: Annotated[int | None, typer.Option(metavar="N", help=say("drill.help.count"))] = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help=say("drill.help.family"))] = None,
    on_paper: Annotated[bool, typer.Option("--print", help=say("drill.help.print"))] = False,
    answers: Annotated[bool, typer.Option("--answers", help=say("drill.help.answers"))] = False,
    as_json: AsJson = False,
    light: Light = False,
) -> None:
    with located("--answers"):
        if answers and seed is None:
            raise InputError("cli.error.answers-need-seed")
    with located("--count"):
        count = count if count is None else Count(1, MOST).read(count)
    with located("--family"):
        named = {choose(typed, FAMILIES) for typed in family or FAMILIES}
    seed, families = seed_or_new(seed), [name for name in FAMILIES if name in named]
    if not (on_paper or answers or as_json):
        require_terminal("gracelab drill --print")
        _practise(Drill(seed, open_progress(), families), count, light)
        return
    questions = islice(deal(seed, families), count or ON_A_SHEET)
    if as_json:
        print_json({"seed": seed, "questions": [as_data(question, answers) for question in questions]})
    else:
        print(*(answer_key if answers else worksheet)(questions, seed), sep="\n")


def _practise(drill: Drill, count: int | None, light: bool) -> None:
    from tui.course.drill.screen import DrillScreen

    show(DrillScreen(drill, count), light)
    if drill.answered:
        print(say("drill.screen.tally", right=drill.answered - len(drill.missed), total=drill.answered))
    if drill.missed:
        print(say("drill.screen.practise"))
    for family in dict.fromkeys(drill.missed):
        print(f"  gracelab drill --family {family:<17} # {name_of(family)}")
