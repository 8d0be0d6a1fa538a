"""Rewrites the parts of the docs that come from the code. Run it with `make docs`."""

import re
from itertools import groupby
from pathlib import Path

from sim.protocol.shutdown import TABLE
from sim.reading.tables import ListOf, NamedTables, Table, keys_of, write_value
from sim.scenario.loading import built_in
from sim.scenario.schema import Scenario
from sim.scenario.writing import inline
from tui.text import say

DOCS = Path(__file__).parent


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def key_tables(struct=Scenario, heading="Top level"):
    lines, below = [f"### {heading}", "", row("Key", "Default", "Values", "Meaning"), "|---|---|---|---|"], []
    for name, key in keys_of(struct).items():
        if isinstance(key.value, Table):
            below += key_tables(key.value.struct, f"`[{name}]`")
        elif isinstance(key.value, NamedTables):
            below += key_tables(key.value.item.struct, f"`[{name}.NAME]`")
        elif isinstance(key.value, ListOf):
            below += key_tables(key.value.item.struct, f"`[[{name}]]`")
        else:
            default = inline(write_value(key.value, getattr(struct(), name)))
            lines.append(row(f"`{name}`", f"`{default}`", key.value.bounds.replace(" | ", ", "), key.description))
    return [*lines, "", *below]


def library():
    lines = []
    for group, scenarios in groupby(built_in(), lambda each: each.group):
        lines += [f"## {say(f'word.group.{group}')}", "", row("Name", "What it shows", "Its fix"), "|---|---|---|"]
        for each in scenarios:
            fix = ", ".join(f"`{key} = {inline(value)}`" for key, value in each.fix.items())
            lines.append(row(f"`{each.name}`", each.title, fix))
        lines.append("")
    return lines


def state_diagram():
    arrows = [f"    {step.name} --> {row.to.name}: {cause.replace('_', ' ')}" for (step, cause), row in TABLE.items()]
    return ["```mermaid", "stateDiagram-v2", *arrows, "```", ""]


PARTS = {"scenarios.md": key_tables, "library.md": library, "architecture.md": state_diagram}


def fresh(page):
    part = "\n".join(PARTS[page]())
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.sub(r"(<!-- made by make_pages.py -->\n).*(<!-- end -->)", lambda m: m[1] + part + m[2], text, flags=re.S)


if __name__ == "__main__":
    for page in PARTS:
        (DOCS / page).write_text(fresh(page), encoding="utf-8")
