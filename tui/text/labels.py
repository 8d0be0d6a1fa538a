"""Short texts that many screens and commands share."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from sim.analysis.headline import Headline
from sim.analysis.outcomes import count_children, count_jobs, count_losses, exit_code
from sim.reading.files import SHIPPED, read_toml
from sim.scenario.schema import Scenario
from sim.scenario.settings import Setting
from sim.scenario.writing import inline
from sim.trace.events import POD, Kind
from sim.trace.requests import Loss
from sim.trace.trace import Trace
from sim.units import show_time
from tui.text import language, say, translated

if TYPE_CHECKING:
    from sim.whatif.fix import Fix


def title_of(scenario: Scenario) -> str:
    """A built-in scenario's title is translated. A user's own is left alone, whatever the file is called."""
    if language() != "en":
        shipped = [path for path in SHIPPED.glob("*.toml") if path.stem == scenario.name]
        if shipped and read_toml(shipped[0]).get("title") == scenario.title:
            return translated(f"scenario.{scenario.name}", scenario.title)
    return scenario.title


def description_of(setting: Setting) -> str:
    return translated("setting." + re.sub(r"^traffic\..+\.", "traffic.", setting.key), setting.description)


def source_of(trace: Trace) -> str:
    return say("word.source." + ("recording" if trace.measurement and trace.measurement.recording else trace.source))


def loss_counts(losses: Mapping[Loss, int], *, brief: bool = False) -> str:
    """Word each kind of loss by itself.

    They are never added up, because an answer at the deadline is a far smaller harm than a connection that is cut.
    """
    shown = {loss: count for loss, count in losses.items() if count or loss == "cut_off"}
    keys = {loss: "cancelled-brief" if brief and loss == "cancelled" else loss for loss in shown}
    return say("word.comma").join(say(f"word.loss.{keys[loss]}", n=count) for loss, count in shown.items())


def losses_line(losses: Mapping[Loss, int], total: int, *, brief: bool = False) -> str:
    if not any(losses.values()):
        return say("word.losses.none" if total else "word.losses.no-request", count=total)
    counts = loss_counts(losses, brief=brief)
    return counts if brief else say("word.losses.some", count=total, counts=counts)


def verdict_line(headline: Headline, *, brief: bool = False) -> str:
    """Word a verdict, as in "passes; of 276 requests, 0 cut off, 6 cancelled with an answer"."""
    failed, losses = len(headline.named("fail")), losses_line(headline.losses, headline.requests, brief=brief)
    if not headline.drain_was_tested:
        losses = say("word.losses.no-request")
    for flaw in [] if failed else headline.flaws:
        losses = say(f"word.flaw.{flaw}", rest=losses)
    key = "passes" if headline.outcome != "fail" else "fails" if failed else "no-check-fails"
    line = say(f"word.verdict-line.{key}", count=failed, losses=losses)
    return say("probe.with-findings", count=len(headline.findings), rest=line) if headline.findings else line


def fix_lines(before: Trace, fix: "Fix") -> list[str]:
    """Word a fix: its changes, what they did when the model ran with them, and what still fails."""
    changes = ", ".join(f"{key} = {inline(value)}" for key, value in fix.changes.items())
    old, new = _damage(before), _damage(fix.trace)
    moved = [say(f"cause.moved.{name}", old=old[name], new=new[name]) for name in old if old[name] != new[name]]
    rest = say("cause.still-fails", checks=", ".join(fix.still_fails)) if fix.still_fails else say("cause.none-fails")
    lines = [say("cause.fix", changes=changes), *([say("cause.tried", moved=", ".join(moved))] if moved else [])]
    return [*lines, say("cause.buys-time") if fix.only_buys_time(before) else rest]


def _damage(trace: Trace) -> dict[str, object]:
    jobs, children = count_jobs(trace), count_children(trace)
    return {
        **{str(loss): count for loss, count in count_losses(trace).items()},
        "exit-code": exit_code(trace),
        "exit-at": show_time(trace.time_of(Kind.CONTAINER_EXITED, POD) or 0),
        "jobs": jobs["lost"] + jobs["duplicated"],
        "children": children["killed"] + children["zombies"],
    }
