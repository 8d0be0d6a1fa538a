"""Chains of causes, which lead from a failure in a trace back to the setting that began it.

Events name their causes, but most failures come from something that did not happen, so following those names is not
enough. Instead, each question is a function that looks at the trace, yields a link or two, and hands over to the next
question.

Start with `why` here. `work.py` asks about a request, a job or a child, `app.py` asks about the app, and `links.py`
makes the links.
"""

from sim.analysis.causes import app, work
from sim.analysis.causes.links import Chain, Link, fact, happened, setting
from sim.analysis.checks import CHECKS
from sim.analysis.outcomes import was_killed
from sim.analysis.vantage import vantage_of
from sim.reading.names import choose
from sim.trace.events import POD, Kind
from sim.trace.requests import Request
from sim.trace.state import moment_at
from sim.trace.trace import Trace

__all__ = ["Link", "Subject", "resolve", "why"]

# A request, or the name of a job, a child or a check.
Subject = Request | str


def why(trace: Trace, subject: Subject) -> list[Link]:
    """The chain for a subject, from the effect to its root. If the subject went well, no setting ends the chain."""
    chain = vantage_of(trace).chain or _chain
    return list(chain(trace, resolve(trace, subject)))


def resolve(trace: Trace, subject: Subject) -> Subject:
    """Turn a request's name into the request. A name that the trace does not know is an error."""
    if isinstance(subject, Request) or subject in CHECKS:
        return subject
    if trace.first(Kind.JOB_FETCHED, subject) or trace.first(Kind.PROCESS_STARTED, subject):
        return subject
    return next((request for request in trace.requests if request.name == subject), None) or choose(subject, CHECKS)


def _chain(trace: Trace, subject: Subject) -> Chain:
    if isinstance(subject, Request):
        return work.request(trace, subject)
    if subject in CHECKS:
        return _check(trace, subject)
    return work.job(trace, subject) if trace.first(Kind.JOB_FETCHED, subject) else work.child(trace, subject)


def _check(trace: Trace, name: str) -> Chain:
    check = CHECKS[name](trace)
    yield Link(check.evidence)
    if check.verdict != "fail":
        return
    if name == "admission-closed" and isinstance(check.witness, Request):
        yield fact("old-connection", moment_at(trace, check.witness.sent_at), name=check.witness.name)
        yield setting(trace, "service.keep_alive")
    elif name == "drain-sufficed" and isinstance(check.witness, Request):
        yield work.how_it_ended(trace, check.witness)
        yield from work.deadline_came(trace)
    elif check.witness is not None:
        yield from _chain(trace, check.witness)
    elif name == "exit-in-time":
        yield from app.ended(trace) if was_killed(trace) else app.exited_late(trace)
    elif name == "cleanup-once":
        yield from app.began_again(trace)
    elif not trace.first(Kind.SHUTDOWN_BEGAN):
        yield from app.never_began(trace)
    else:
        yield from _step_missing(trace, name)


def _step_missing(trace: Trace, name: str) -> Chain:
    if name == "readiness-failed":
        yield setting(trace, "service.fail_readiness")
    elif trace.scenario.service.admission == "open":
        yield setting(trace, "service.admission")
    else:
        yield from happened(trace.first(Kind.CONTAINER_EXITED, POD))
        yield fact("still-serving")
        yield setting(trace, "service.keep_serving")
