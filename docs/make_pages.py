"""Rewrites the parts of the docs that come from the code or from another page. Run it with `make docs`."""

import re
from functools import partial
from itertools import groupby
from pathlib import Path

from sim.protocol.shutdown import TABLE
from sim.reading.tables import ListOf, NamedTables, Table, keys_of, write_value
from sim.scenario.loading import built_in
from sim.scenario.schema import Scenario
from sim.scenario.writing import inline
from tui.text import say

DOCS = Path(__file__).parent

FIGURES = {
    "en": [
        "- Run on [real processes](docs/reference/agreement.md), {agree} of the {scenarios} built-in scenarios agree "
        "with the model ({inconclusive} inconclusive, {differ} different).",
        "- The model is {least} to {most} times [as fast](docs/reference/speed.md) as the same job in plain SimPy. "
        "A replay frame takes at most {frame} ms with 200,000 requests.",
    ],
    "zh": [
        "- 在[真实进程](docs/reference/agreement.md)上运行，{scenarios} 个内置场景中有 {agree} 个与模型一致"
        "（{inconclusive} 个无法判定，{differ} 个不一致）。",
        "- 模型的[速度](docs/reference/speed.md)是用普通 SimPy 完成同一任务的 {least} 到 {most} 倍。"
        "即使有 200,000 个请求，回放一帧也最多只需 {frame} 毫秒。",
    ],
}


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


def headline_figures(language):
    """A README takes its figures from the reference's tables, so that each is written by hand only once."""
    agreement, speed = ((DOCS / f"reference/{page}.md").read_text(encoding="utf-8") for page in ("agreement", "speed"))
    counts = re.search(r"The (\d+) built-in scenarios \| \d+ \| (\d+) \| (\d+) \| (\d+) \|", agreement).groups()
    ratios = [round(float(ratio)) for ratio in re.findall(r"ms \| ([\d.]+)× \|$", speed, re.M)]
    figures = dict(zip(("scenarios", "agree", "inconclusive", "differ"), counts, strict=True))
    figures |= {"least": min(ratios), "most": max(ratios), "frame": re.search(r"replay frame.*; (\S+) ms", speed)[1]}
    return [*(sentence.format(**figures) for sentence in FIGURES[language]), ""]


PARTS = {
    "reference/scenarios.md": key_tables,
    "reference/library.md": library,
    "contributor/architecture.md": state_diagram,
    "../README.md": partial(headline_figures, "en"),
    "../README.zh.md": partial(headline_figures, "zh"),
}


def fresh(page):
    part = "\n".join(PARTS[page]())
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.sub(r"(<!-- made by make_pages.py -->\n).*(<!-- end -->)", lambda m: m[1] + part + m[2], text, flags=re.S)


if __name__ == "__main__":
    for page in PARTS:
        (DOCS / page).write_text(fresh(page), encoding="utf-8")
