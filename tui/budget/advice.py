"""A tuning in print, and as JSON."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sim.units import to_seconds
from sim.whatif.tune import Answer, Tuning
from sim.whatif.tune.trials import MISS
from tui.budget import headline
from tui.budget.cells import print_marked
from tui.budget.records import Record, cell_record
from tui.budget.review import Section, kubernetes_yaml
from tui.kit.marks import BLUE, GREY
from tui.text import say


def print_tuning(out: Console, tuning: Tuning, sections: Iterable[Section]) -> None:
    out.print(Text.assemble((tuning.given.name, "bold"), (say("budget.heading"), GREY)))
    for place, (outcome, line) in enumerate(headline.lines(tuning)):
        print_marked(out, outcome, Text(line, "" if place else "bold"))
    for section in sections:
        out.print(Text("\n" + section.title, "bold"))
        if section.code:
            # The command is neither wrapped nor indented, so that it can be copied.
            out.print(Text(section.code, BLUE), soft_wrap=True)
        for part in _parts(section):
            out.print(Padding(part, (0, 0, 0, 2), expand=False))


def _parts(section: Section) -> Iterator[RenderableType]:
    if section.text:
        yield Text(section.text)
    if section.rows:
        yield _grid(section.head, section.rows, gap=2)
    if section.bullets:
        yield _grid((), [["•", bullet] for bullet in section.bullets], gap=1)


def _grid(head: Sequence[str], rows: Sequence[Sequence[str]], gap: int) -> Table:
    table = Table.grid(padding=(0, gap))
    for _ in rows[0]:
        table.add_column(overflow="fold")
    if head:
        table.add_row(*head, style=GREY)
    for row in rows:
        table.add_row(*row)
    return table


def tuning_record(tuning: Tuning) -> Record:
    record = {
        "scenario": tuning.given.name,
        "verdict": tuning.verdict,
        "set": tuning.set,
        "max_loss": tuning.max_loss,
        "held": tuning.held,
        "assumptions": [say(each) for each in tuning.assumptions],
        "reason": say(tuning.obstacle) if tuning.obstacle else None,
        "causes": [{"text": say(link.text), "setting": link.setting} for link in tuning.causes],
    }
    if answer := tuning.answer:
        record |= {
            "least_grace": to_seconds(answer.least_grace),
            "untested": [say(each) for each in answer.untested],
            "yaml": kubernetes_yaml(tuning, answer) + "\n",
            "spending": {part: to_seconds(time) for part, time in answer.spending.items()},
            "confirmation": _confirmation(answer),
            "smaller": [cell_record(cell) for _, *cells in answer.smaller for cell in cells if cell],
            "cautions": [say(each) for each in answer.cautions],
        }
    return record


def _confirmation(answer: Answer) -> Record:
    seeds, totals, classes = answer.confirmation
    rates = {"kill_rate_high": "killed", "lag_rate_high": "lag", "job_loss_rate_high": "job-lost"}
    return {
        "confidence": 0.95,
        "first_seed": seeds.start,
        "runs": len(seeds),
        **{name: totals.rate(mishap, MISS).high for name, mishap in rates.items()},
        "requests": totals.requests.sent,
        "losses": totals.ways_lost(),
        "failed_checks": dict(totals.failed_checks),
        "classes": {
            name: {
                "sent": each.sent,
                "lost": each.lost,
                "lost_share_high": each.share.high,
                "own_runs": each.own_runs,
                "pessimistic": each.is_pessimistic,
            }
            for name, each in classes.items()
        },
    }
