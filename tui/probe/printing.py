"""The report in the terminal."""

from rich.console import Console
from rich.text import Text

from sim.analysis.probe.findings import Finding
from sim.plan import Plan
from sim.probe.report import Report, Result
from sim.probe.trials import NAMES
from sim.units import show_time
from tui.kit.lines import Span, glyph, hanging, to_text
from tui.kit.marks import GREEN, GREY
from tui.kit.output import console, marked
from tui.probe import words
from tui.run.printing import checks, counts, heading, timeline
from tui.text import say
from tui.text.labels import verdict_line

_WIDEST = 110
_LABELS = 10  # cells


def print_trials(report: Report) -> None:
    out, pod = console(), report.scenario.pod
    lag = show_time(max(Plan(report.scenario).propagation))
    about = say("probe.heading", port=report.server.port, signal=pod.stop_signal, grace=show_time(pod.grace), lag=lag)
    out.print(Text.assemble((report.server.program, "bold"), (about, GREY)), end="\n\n")
    for result in report.with_control:
        _print_trial(out, result.outcome, result.name, words.result_line(report, result))
        if causes := [finding.name for finding in result.findings] or list(result.failures):
            _print(out, [Span(" " * 21)], ", ".join(causes), GREY)
    out.print()
    _print_findings(out, report, name_trials=True)
    verdicts = report.tally
    tally = say("probe.tally", failed=verdicts["fail"], passed=verdicts["pass"], untested=verdicts["untested"])
    out.print(marked(report.outcome, _with_findings(report, tally)), style="bold")


def print_scenario(report: Report, result: Result) -> None:
    out, trace, headline = console(), result.trace, result.headline
    assert trace and headline
    out.print(heading(trace), end="\n\n")
    for table in (timeline(trace), counts(trace), checks(headline)):
        out.print(table)
        out.print()
    _print_findings(out, report, name_trials=False)
    if result.verdict == "untested":
        line = say("probe.nothing-tested", reason=result.untested)
    else:
        line = verdict_line(headline)
    out.print(marked(result.outcome, line), style="bold")


def _with_findings(report: Report, line: str) -> str:
    return say("probe.with-findings", count=len(report.findings), rest=line) if report.findings else line


def _print_trial(out: Console, verdict: str, name: str, line: str) -> None:
    head = [glyph(verdict), Span(f" {name:{max(map(len, NAMES))}}  ")]
    _print(out, head, line, GREY if verdict == "untested" else "")


def _print_findings(out: Console, report: Report, *, name_trials: bool) -> None:
    for finding, trials in report.findings.values():
        _print_finding(out, finding, trials[0] if name_trials else "")
    for number, note in enumerate(report.untested):
        _print(out, _label("" if number else say("probe.label.untested")), say(note), GREY)
    out.print()


def _print_finding(out: Console, finding: Finding, trial: str) -> None:
    out.print(marked("fail").append(f" {say(finding.words('title'))}", "bold").append(f"  {finding.name}", GREY))
    parts = words.explained(finding)
    if trial:
        parts["evidence"] = say("probe.in-trial", trial=trial, evidence=parts["evidence"])
    for part, text in parts.items():
        _print(out, _label(say(f"probe.label.{part}")), text, GREEN if part == "fix" else "")
    out.print()


def _label(word: str) -> list[Span]:
    return [Span("  " + word + " " * (_LABELS - Text(word).cell_len), GREY)]


def _print(out: Console, head: list[Span], text: str, style: str) -> None:
    for line in hanging(head, text, min(max(out.width, 40), _WIDEST), style):
        out.print(to_text(line), soft_wrap=True)
