"""A sweep in print."""

from collections.abc import Iterator
from math import inf

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from sim.reading.names import printable
from sim.whatif.sweep import Sweep
from sim.whatif.sweep.cell import Cell, ClassLoss
from sim.whatif.sweep.confidence import Estimate
from sim.whatif.sweep.slow_proxies import FEWEST_LOSSY_RUNS
from tui.budget.figures import Format, amount, at_most, bounded, bounds, on_one_line, percent, seconds
from tui.budget.heat import Heat
from tui.kit.lines import to_text
from tui.kit.marks import GREY, RED
from tui.kit.output import marked
from tui.text import say
from tui.text.labels import losses_line

MOST_CLASSES = 6
CLUMPED_FROM = 2


def heading(result: Sweep) -> str:
    return say("budget.sweep.heading", count=result.cells[0].runs, seed=result.scenario.seed)


def worst_classes(cell: Cell) -> list[tuple[str, ClassLoss]]:
    return sorted(cell.classes.items(), key=lambda each: -each[1].lost_share.value)[:MOST_CLASSES]


def class_loss(loss: ClassLoss) -> str:
    return bounded(loss.lost_share, percent) if loss.sent else say("budget.no-requests")


def print_sweep(out: Console, result: Sweep, metric: str) -> None:
    out.print(Text.assemble((result.scenario.name, "bold"), (heading(result), GREY)))
    for place, (outcome, line) in enumerate(_headline(result)):
        print_marked(out, outcome, Text(line, "" if place else "bold"))
    for part in (*_tables(result), *_heat_map(result, metric, out.width), _footnotes(result)):
        out.print()
        out.print(part)


def print_marked(out: Console, outcome: str, text: Text) -> None:
    """Print a line of a headline. Its mark, if it has one, stands in a margin of its own."""
    for place, line in enumerate(text.wrap(out, out.width - 2)):
        line.rstrip()
        out.print(Text.assemble(marked(outcome) if outcome and not place else " ", " ", line))


def _headline(result: Sweep) -> Iterator[tuple[str, str]]:
    """A sweep only measures, so it never gives a ✓."""
    cells = result.cells
    if result.is_inconclusive:
        yield "inconclusive", say("budget.sweep.inconclusive")
        return
    worst = max(cells, key=lambda cell: (cell.lost_per_run.value, cell.sent))
    yield "", say("budget.sweep.headline", count=len(cells), losses=losses_line(worst.ways_lost, worst.sent))
    for key, verdict, some in result.warnings():
        yield verdict, say(f"budget.sweep.{key}", count=len(cells), some=some)


def _tables(result: Sweep) -> Iterator[Table]:
    cells, has_jobs = result.cells, any(each.value for cell in result.cells for each in cell.jobs_per_run.values())
    table = _table(result, "termination", "lost", "killed", "exit", "worst-seed")
    for cell in cells:
        exits = "/".join(seconds(each.value).removesuffix(" s") for each in cell.exit_at.values())
        killed = _estimate(cell.kill_rate, percent, RED)
        is_tested = cell.sent and not cell.is_inconclusive
        lost = _estimate(cell.lost_per_run) if is_tested else marked("inconclusive", say("word.untested"))
        table.add_row(*_keys(cell), lost, killed, exits + " s", str(cell.worst_seed))
    yield table
    if any(len(cell.classes) > 1 for cell in cells):
        table = _table(result, "by-class", "class", "lost", "share")
        for cell in cells:
            for place, (name, loss) in enumerate(worst_classes(cell)):
                keys = [""] * len(cell.set) if place else _keys(cell)
                table.add_row(*keys, name, _estimate(loss.lost_per_run), class_loss(loss))
        yield table
    if has_jobs:
        table = _table(result, "jobs", "jobs-lost", "duplicated", "redelivered")
        for cell in cells:
            table.add_row(*_keys(cell), *map(_estimate, cell.jobs_per_run.values()))
        yield table
    if result.replicas:
        table = _table(result, "rollout", "lost", "any-kill", "jobs-lost")
        for cell in cells:
            whole = cell.rollout(result.replicas)
            table.add_row(
                *_keys(cell), _estimate(whole.lost), _estimate(whole.any_kill, percent, RED), _estimate(whole.jobs_lost)
            )
        yield table


def _table(result: Sweep, title: str, *columns: str) -> Table:
    caption = Text(say(f"budget.table.{title}", count=result.replicas), "bold")
    table = Table(title=caption, title_justify="left", box=None, pad_edge=False, header_style=GREY)
    # The last part of a key is enough, unless two keys share it.
    short = [key.rpartition(".")[2] for key in result.axes]
    for name in [*(short if len(set(short)) == len(short) else result.axes), *map(_column, columns)]:
        table.add_column(Text(printable(name)), overflow="fold")
    return table


def _column(name: str) -> str:
    return say(f"budget.column.{name}")


def _keys(cell: Cell) -> list[str]:
    return [on_one_line(value) for value in cell.set.values()]


def _estimate(estimate: Estimate, show: Format = amount, colour: str = "") -> Text:
    text = Text(bounded(estimate, show), colour if estimate.value else "")
    text.stylize(GREY, -len(bounds(estimate, show)))
    return text


def _heat_map(result: Sweep, metric: str, width: int) -> Iterator[RenderableType]:
    if len(result.axes) != 2:
        return
    heat = Heat(result, metric)
    yield Text(say(f"budget.metric.{metric}"), "bold")
    columns, step = range(len(heat.columns)), heat.columns_in(width)
    for start in columns[::step]:
        yield Text("\n").join(map(to_text, heat.draw(range(len(heat.rows)), columns[start : start + step])))
    yield to_text(heat.legend())


def _footnotes(result: Sweep) -> Text:
    cells, notes = result.cells, [say("budget.sweep.bounds")]
    if any(cell.clumping >= CLUMPED_FROM for cell in cells):
        notes.append(say("budget.sweep.clumped", most=max(cell.worst_lost for cell in cells)))
    if any(cell.lost_per_run.high == inf for cell in cells):
        notes.append(say("budget.sweep.unbounded", runs=FEWEST_LOSSY_RUNS))
    if refused := sum(cell.hook_over_grace for cell in cells):
        notes.append(say("budget.sweep.hook-over-grace", count=refused))
    if clean := next((cell for cell in cells if cell.sent and not cell.loss_rate.value), None):
        notes.append(say("budget.sweep.no-loss", rate=at_most(clean.loss_rate)))
    if sidecars := sum(cell.sidecar_kill_rate.value > 0 for cell in cells):
        notes.append(say("budget.sweep.sidecar-killed", count=sidecars))
    if any(len(cell.classes) > MOST_CLASSES for cell in cells):
        notes.append(say("budget.sweep.more-classes", count=MOST_CLASSES))
    return Text("\n".join([*notes, say("budget.sweep.replay")]), GREY)
