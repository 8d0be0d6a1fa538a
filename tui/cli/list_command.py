"""`gracelab list`"""

from itertools import groupby

from rich.table import Table
from rich.text import Text

from sim.scenario.loading import built_in
from tui.cli.options import AsJson
from tui.kit.marks import BLUE
from tui.kit.output import console, print_json
from tui.text import say
from tui.text.labels import title_of


def command(as_json: AsJson = False) -> None:
    scenarios = built_in()
    if as_json:
        print_json([{"name": each.name, "title": title_of(each), "group": each.group} for each in scenarios])
        return
    out, width = console(), max(len(each.name) for each in scenarios)
    for group, members in groupby(scenarios, lambda each: each.group):
        table = Table.grid(padding=(0, 2))
        table.add_column(style=BLUE, width=width + 2)
        for scenario in members:
            table.add_row(f"  {scenario.name}", title_of(scenario))
        out.print(Text(say(f"word.group.{group}"), "bold"))
        out.print(table)
        out.print()
    out.print(say("run.list-hint"), style="dim")
