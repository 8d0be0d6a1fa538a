"""Short texts that many views share."""

import re

from sim.analysis.checks import run_checks
from sim.analysis.outcomes import count_requests
from sim.reading.files import SHIPPED, read_toml
from sim.scenario.schema import Scenario
from sim.scenario.settings import Setting
from sim.trace.trace import Trace
from tui.text import language, say, translated


def title_of(scenario: Scenario) -> str:
    """A built-in scenario's title is translated. A user's own is left alone, whatever the file is called."""
    if language() != "en":
        shipped = [path for path in SHIPPED.glob("*.toml") if path.stem == scenario.name]
        if shipped and read_toml(shipped[0]).get("title") == scenario.title:
            return translated(f"scenario.{scenario.name}", scenario.title)
    return scenario.title


def description_of(setting: Setting) -> str:
    return translated("setting." + re.sub(r"^traffic\.[^.]+", "traffic", setting.key), setting.description)


def source_of(trace: Trace) -> str:
    return say("word.source." + ("recording" if trace.measurement and trace.measurement.recording else trace.source))


def verdict_line(trace: Trace) -> str:
    """The checks judge the protocol, so the losses always stand beside them: "passes; 5 of 290 lost"."""
    failed = sum(check.verdict == "fail" for check in run_checks(trace).values())
    return say("word.verdict-line." + ("fails" if failed else "passes"), count=failed, **count_requests(trace))
