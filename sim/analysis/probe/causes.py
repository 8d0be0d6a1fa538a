"""Chains of causes for a user's own server. No setting describes its code, so a chain ends with a finding's cause."""

from sim.analysis.causes import work
from sim.analysis.causes.links import Chain, Link, fact, happened
from sim.analysis.checks import CHECKS
from sim.analysis.outcomes import child_ends
from sim.analysis.probe.findings import FAULTS, Finding, findings_of
from sim.trace.events import Kind
from sim.trace.requests import DIRECT, Request
from sim.trace.state import moment_at, moment_of
from sim.trace.trace import Trace


def chain(trace: Trace, subject: Request | str) -> Chain:
    if isinstance(subject, Request):
        return _request(trace, subject)
    return _check(trace, subject) if subject in CHECKS else _child(trace, subject)


def _check(trace: Trace, name: str) -> Chain:
    check = CHECKS[name](trace)
    yield Link(check.evidence)
    if check.verdict != "fail":
        return
    if finding := next((each for each in findings_of(trace) if name in FAULTS[each.name].checks.split()), None):
        yield from _explained(finding)
    elif check.witness is not None:
        yield from chain(trace, check.witness)


def _request(trace: Trace, it: Request) -> Chain:
    yield work.how_it_ended(trace, it)
    if it.end == "completed":
        return
    if finding := _that_harmed(trace, it):
        yield from _explained(finding)
    elif it.accepted_at is None:
        yield from happened(trace.cause_of(it) or trace.first(Kind.ADMISSION_CLOSED))
        if it.proxy == DIRECT:
            yield fact("direct", moment_at(trace, it.sent_at))
    else:
        yield from happened(trace.cause_of(it))


def _child(trace: Trace, name: str) -> Chain:
    if name in child_ends(trace):
        yield from happened(trace.first(Kind.PROCESS_REAPED, name))
        if finding := _that_harmed(trace, name):
            yield from _explained(finding)
        else:
            yield from happened(trace.first(Kind.PROCESS_EXITED, name))


def _that_harmed(trace: Trace, subject: Request | str) -> Finding | None:
    return next((each for each in findings_of(trace) if subject in each.evidence.harmed), None)


def _explained(finding: Finding) -> Chain:
    event = finding.evidence.event
    yield Link(finding.evidence.text, moment_of(event) if event else None)
    yield Link(finding.words("cause"))
