"""Short texts that many views share."""

import re
from typing import TYPE_CHECKING

from sim.analysis.checks import failed_checks
from sim.analysis.outcomes import count_children, count_jobs, count_requests, exit_code
from sim.analysis.outside.findings import findings_of
from sim.reading.files import SHIPPED, read_toml
from sim.scenario.schema import Scenario
from sim.scenario.settings import Setting
from sim.scenario.writing import inline
from sim.trace.events import POD, Kind
from sim.trace.trace import Trace
from sim.units import show_time
from tui.text import language, say, translated

if TYPE_CHECKING:
    from sim.whatif.fixes import Fix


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


def verdict_of(trace: Trace) -> tuple[str, str]:
    """The outcome and its wording. Checks judge the protocol, so losses stand beside them: "passes; 5 of 290 lost"."""
    failed, requests = len(failed_checks(trace)), count_requests(trace)
    line = say("word.verdict-line." + ("fails" if failed else "passes"), count=failed, **requests)
    if trace.source == "probe" and (findings := findings_of(trace)):
        rest = line if failed else say("probe.no-check-fails", **requests)
        return "fail", say("probe.with-findings", count=len(findings), rest=rest)
    return "fail" if failed else "pass", line


def fix_lines(before: Trace, fix: "Fix") -> list[str]:
    """The changes, what they did when the model ran with them, and what still fails."""
    changes = ", ".join(f"{key} = {inline(value)}" for key, value in fix.changes.items())
    old, new = _damage(before), _damage(fix.trace)
    moved = [say(f"cause.moved.{name}", old=old[name], new=new[name]) for name in old if old[name] != new[name]]
    rest = say("cause.still-fails", checks=", ".join(fix.still_fails)) if fix.still_fails else say("cause.none-fails")
    lines = [say("cause.fix", changes=changes), *([say("cause.tried", moved=", ".join(moved))] if moved else [])]
    counts = count_requests(fix.trace)
    if count_requests(before)["lost"] < counts["lost"] == counts["cancelled"]:
        lines.append(say("cause.only-cancelled"))
    return [*lines, rest if failed_checks(before) or fix.still_fails else say("cause.buys-time")]


def _damage(trace: Trace) -> dict[str, object]:
    requests, jobs, children = count_requests(trace), count_jobs(trace), count_children(trace)
    return {
        "lost": requests["lost"],
        "reset": requests["reset"],
        "exit-code": exit_code(trace),
        "exit-at": show_time(trace.time_of(Kind.CONTAINER_EXITED, POD) or 0),
        "jobs": jobs["lost"] + jobs["duplicated"],
        "children": children["killed"] + children["zombies"],
    }
