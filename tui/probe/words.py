"""The sentences that all three forms of the report share."""

from sim.analysis.outcomes import count_requests, exit_code
from sim.analysis.probe.findings import FAULTS, Finding
from sim.course.catalogue import levels_for
from sim.course.level import Level
from sim.probe.report import Report, Result
from sim.trace.events import POD, Kind
from sim.trace.requests import ENDS
from sim.units import show_time
from tui.course.words import prose
from tui.text import say


def level_of(finding: Finding) -> Level:
    """The level of the course that teaches most of the finding's topics."""
    topics = set(FAULTS[finding.name].topics.split())
    return max(levels_for(*topics), key=lambda level: len(topics.intersection(level.teaches)))


def explained(finding: Finding) -> dict[str, str]:
    """The finding's evidence, cause, fix and level in words, by the key of each one's label."""
    level = level_of(finding)
    return {
        "evidence": say(finding.evidence.text),
        "cause": say(finding.words("cause")),
        "fix": say(finding.words("fix")),
        "level": say("probe.level", number=level.number, title=prose(level.title), name=level.name),
    }


def result_line(report: Report, result: Result) -> str:
    """How the server ended and what its clients lost, or why the trial says nothing."""
    if result.verdict == "untested":
        return say(result.untested or "word.untested")
    if (trace := result.trace) is None:  # only the control passes without a trace
        return say("probe.control", count=report.control.answered)
    counts, at = count_requests(trace), show_time(trace.time_of(Kind.CONTAINER_EXITED, POD) or 0)
    killed = trace.first(Kind.SIGKILL_SENT, POD)
    ended = say("probe.ended.killed", at=at) if killed else say("probe.ended.exited", code=exit_code(trace), at=at)
    ends = [
        say("probe.ended.count", n=counts[end], end=say(f"word.{end}")) for end in (*ENDS, "retried") if counts[end]
    ]
    return say("probe.ended.with-requests", ended=ended, ends=say("probe.ended.comma").join(ends)) if ends else ended
