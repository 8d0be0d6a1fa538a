"""The report for a pipeline: JSON, and JUnit XML."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sim.analysis.probe.findings import Finding
from sim.analysis.summary import summary_of
from sim.probe.report import Report, Result
from sim.probe.trials import CONTROL
from sim.units import to_seconds
from tui.probe import words
from tui.text import say

_NOT_IN_XML = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}  # `say` has dealt with the control characters


def scenario_data(report: Report, result: Result) -> dict[str, Any]:
    assert result.trace and result.headline
    return summary_of(result.trace, result.headline) | _verdict(report)


def trials_data(report: Report) -> dict[str, Any]:
    trials = [_trial(report, result) for result in report.with_control]
    checks = {
        name: {"verdict": check.verdict, "evidence": str(check.evidence), "trial": trial}
        for name, (check, trial) in report.checks.items()
    }
    grace = to_seconds(report.scenario.pod.grace)
    return {"source": "probe", "grace": grace, "trials": trials, "checks": checks} | _verdict(report)


def _trial(report: Report, result: Result) -> dict[str, Any]:
    return {
        "name": result.name,
        "verdict": result.verdict,
        "evidence": words.result_line(report, result),
        "findings": [finding.name for finding in result.findings],
        "summary": result.trace and result.headline and summary_of(result.trace, result.headline),
    }


def _verdict(report: Report) -> dict[str, Any]:
    findings = [
        {"name": name, "title": say(finding.words("title"))}
        | words.explained(finding)
        | {"level": words.level_of(finding).name, "trials": trials}
        for name, (finding, trials) in report.findings.items()
    ]
    return {"verdict": report.verdict, "findings": findings, "untested": list(map(say, report.untested))}


def trials_junit(report: Report) -> str:
    """One test case for each trial."""
    cases = []
    for result in report.with_control:
        failed = [f"{name}: {say(check.evidence)}" for name, check in result.failures.items()]
        details = "\n\n".join(["\n".join(failed), *map(_in_full, result.findings)]).strip()
        seconds = to_seconds(result.trace.end) if result.trace else 0
        cases.append(_case(result.name, result.verdict, words.result_line(report, result), details, seconds))
    return _suite(cases)


def scenario_junit(report: Report) -> str:
    """One test case for each check, and one for each finding."""
    control, result = report.with_control
    checks = [_case(name, check.verdict, say(check.evidence)) for name, check in result.checks.items()]
    findings = [_case(each.name, "fail", say(each.evidence.text), _in_full(each)) for each in result.findings]
    return _suite([_case(control.name, control.verdict), *checks, *findings])


def error_junit(problem: str) -> str:
    return _suite([_case(CONTROL, "error", problem.partition("\n")[0], problem)])


def _in_full(finding: Finding) -> str:
    parts = [f"  {say(f'probe.label.{part}')}: {text}" for part, text in words.explained(finding).items()]
    return "\n".join([f"{finding.name}: {say(finding.words('title'))}", *parts])


def _case(name: str, verdict: str, message: str = "", details: str = "", seconds: float | None = 0) -> Element:
    case = Element("testcase", classname="gracelab.probe", name=name, time=f"{seconds or 0:.3f}")
    if tag := {"fail": "failure", "untested": "skipped", "error": "error"}.get(verdict):
        SubElement(case, tag, message=message).text = details
    return case


def _suite(cases: Sequence[Element]) -> str:
    tags = Counter(outcome.tag for case in cases for outcome in case)
    counts = {"tests": len(cases), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    suites = Element("testsuites")
    SubElement(suites, "testsuite", {"name": "gracelab probe"} | {k: str(n) for k, n in counts.items()}).extend(cases)
    indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(suites, "unicode").translate(_NOT_IN_XML) + "\n"
