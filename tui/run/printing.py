"""One run in print: its timeline, its outcomes and its checks."""

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from sim.analysis import outcomes
from sim.analysis.causes import Link, why
from sim.analysis.headline import Headline
from sim.analysis.narration import describe, key_moments
from sim.trace.trace import Trace
from sim.units import show_time
from sim.whatif.fix import Fix, find_fixes
from tui.kit.marks import AMBER, GREEN, GREY, MARKS
from tui.kit.output import console, marked
from tui.text import say
from tui.text.labels import fix_lines, source_of, title_of, verdict_line


def print_run(trace: Trace, headline: Headline) -> None:
    out = console()
    for part in (heading(trace), timeline(trace), counts(trace), checks(headline)):
        out.print(part, end="")
        out.print("\n" if isinstance(part, Text) else "")
    if headline.outcome == "fail":
        print_causes(out, trace)
    out.print(marked(headline.outcome, verdict_line(headline)), style="bold")


def heading(trace: Trace) -> Text:
    scenario = trace.scenario
    text = Text.assemble(
        (scenario.name, "bold"), (say("run.heading", source=source_of(trace), seed=scenario.seed), GREY)
    )
    return text.append(f"\n{title_of(scenario)}" if scenario.title else "")


def _timed_table() -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", style=GREY, min_width=8, no_wrap=True)
    return table


def timeline(trace: Trace) -> RenderableType:
    table, before = _timed_table(), ""
    for event in key_moments(trace):
        at = show_time(event.at)
        table.add_row("" if at == before else at, say(describe(event)))
        before = at
    return table


def counts(trace: Trace) -> RenderableType:
    children = outcomes.count_children(trace)
    children["zombie"] = children.pop("zombies")
    rows = {"requests": outcomes.count_requests(trace), "jobs": outcomes.count_jobs(trace), "children": children}
    rows["requests"].pop("lost")  # the verdict's line gives the losses
    table = Table.grid(padding=(0, 2))
    for name, counted in rows.items():
        cells = [marked(end, f"{n:,} {say(f'word.{end}')}") for end, n in counted.items() if n and end in MARKS]
        if cells:
            table.add_row(Text(say(f"word.{name}"), GREY), Text("  ").join(cells))
    return table


def checks(headline: Headline) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for name, check in headline.checks.items():
        table.add_row(
            marked(check.verdict, name), say(check.evidence), style=GREY if check.verdict == "untested" else ""
        )
    return table


def print_causes(out: Console, trace: Trace) -> None:
    """Print why each check failed, and a fix. Checks often share a cause, so a chain stops where it joins another."""
    told: list[tuple[list[Link], str]] = []
    offered: list[Fix] = []
    for name, fix in find_fixes(trace).items():
        out.print(Text(say("cause.why", name=name), "bold"))
        table, chain = _timed_table(), why(trace, name)
        for index, link in enumerate(chain):
            at, arrow = show_time(link.moment.at) if link.moment else "", "← " if index else ""
            table.add_row(at, Text(arrow + say(link.text), AMBER if link is chain[-1] and link.setting else ""))
            earlier = next((check for rest, check in told if rest == chain[index:]), None)
            if earlier and index < len(chain) - 2:
                table.add_row("", Text(say("cause.as-above", name=earlier, root=chain[-1].text), GREY))
                break
        told += [(chain[index:], name) for index in range(len(chain))]
        if fix is None:
            table.add_row("", Text(say("cause.no-fix"), GREY))
        elif not any(fix is each for each in offered):
            offered.append(fix)
            table.add_row("", Text("\n".join(fix_lines(trace, fix)), GREEN))
        out.print(table)
        out.print()
