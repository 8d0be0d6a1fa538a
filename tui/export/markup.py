"""What the slide and the page share: their templates, and the words around the lanes."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sim.analysis.headline import Headline
from sim.trace.trace import Trace
from tui.kit.marks import MARKS
from tui.text import language, say
from tui.text.labels import source_of, title_of, verdict_line

FONTS = "Inter, 'Segoe UI', system-ui, 'Helvetica Neue', Arial, 'PingFang SC', 'Microsoft YaHei', sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def _counted_as(name: str) -> str:
    """The label of a count. Retried requests read "of them", since they are also counted by how they ended."""
    return say({"in_flight": "lane.in-flight", "retried": "replay.of-them-retried"}.get(name, f"word.{name}"))


def render(template: str, trace: Trace, headline: Headline, **values: Any) -> str:
    scenario = trace.scenario
    markup = _templates.get_template(template).render(
        values,
        title=title_of(scenario) or scenario.name,
        subtitle=scenario.name + say("run.heading", source=source_of(trace), seed=scenario.seed),
        verdict=verdict_line(headline),
        verdict_mark=MARKS[headline.outcome],
        failed=headline.named("fail"),
        language=language(),
        fonts=FONTS,
        marks=MARKS,
        say=say,
        counted_as=_counted_as,
    )
    return _NOT_XML.sub("\ufffd", markup)
