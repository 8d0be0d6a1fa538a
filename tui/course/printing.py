"""The course in print: the list of levels, and the file that a student starts from."""

import re
from itertools import groupby

from rich.table import Table
from rich.text import Text

from sim.course.challenge import Challenge
from sim.course.level import Level
from sim.course.progress import Progress, ProgressFile
from sim.lab import Lab, lab_to_toml
from sim.scenario.schema import Scenario
from sim.scenario.settings import differences, settings
from sim.scenario.writing import inline
from tui.course.words import chapter_title, checks_goal, claim_text, heading, prose, standing
from tui.kit.lines import wrap
from tui.kit.marks import BLUE, GREY
from tui.kit.output import console, marked, print_json
from tui.text import say

COMMENT_WIDTH = 98


def print_levels(levels: list[Level], file: ProgressFile, as_json: bool) -> None:
    for notice in file.take_notices():
        console(stderr=True).print(f"gracelab: {say(notice)}", soft_wrap=True)
    if as_json:
        print_json([_record(level, file.progress) for level in levels])
        return
    out, width = console(), max(len(level.name) for level in levels)
    for chapter, members in groupby(levels, lambda level: level.chapter):
        table = Table.grid(padding=(0, 2))
        for least in (0, width, 11):
            table.add_column(min_width=least, no_wrap=True)
        for level in members:
            number = Text("  ") + marked(standing(level, file.progress), level.number)
            kind = Text(say(f"course.kind.{level.kind}"), GREY)
            table.add_row(number, Text(level.name, BLUE), kind, prose(level.title))
        out.print(*([Text(chapter_title(chapter), "bold")] if chapter else []), table, "")
    out.print(say("course.list-hint"), style="dim")


def _record(level: Level, progress: Progress) -> dict[str, object]:
    return {
        "name": level.name,
        "title": prose(level.title),
        "number": level.number,
        "kind": level.kind,
        "cram": level.cram,
        "teaches": level.teaches,
        "solved": progress.has_solved(level.place),
    }


def starter_file(challenge: Challenge) -> str:
    """The level's scenario or lab, under a comment with the task, the goals and the limits."""
    level, setup = challenge.level, challenge.setup
    goals = [say("course.goal.line", goal=goal) for goal in (*map(claim_text, level.goals), checks_goal(level)) if goal]
    bounds = [f"  {key}: {limits.bounds}" for key, limits in challenge.limits.items()]
    head = _comment(heading(level), prose(level.task), "", *goals, "", say("course.starter.limits"), *bounds)
    if isinstance(setup, Lab):
        return head + lab_to_toml(setup)
    # A knob such as `signals.1.at` lies inside the setting `signals`.
    free = {
        key: each.written
        for key, each in settings(setup).items()
        if any(f"{knob}.".startswith(f"{key}.") for knob in challenge.limits)
    }
    fixed = {key: written for key, written in differences(Scenario(), setup).items() if key not in free}
    return head + _assignments(free) + "\n" + _comment(say("course.starter.fixed")) + _assignments(fixed)


def _comment(*paragraphs: str) -> str:
    return "".join(f"# {line}".rstrip() + "\n" for text in paragraphs for line in wrap(text, COMMENT_WIDTH))


def _assignments(written: dict[str, object]) -> str:
    def dotted(key: str) -> str:
        return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else inline(part) for part in key.split("."))

    return "".join(f"{dotted(key)} = {inline(value)}\n" for key, value in written.items())
