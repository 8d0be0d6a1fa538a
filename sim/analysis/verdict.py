"""The answer that a check gives."""

from typing import Literal, NamedTuple

from sim.message import Message
from sim.scenario.shares import Share
from sim.trace.requests import Request
from sim.trace.trace import Trace

Verdict = Literal["pass", "fail", "untested"]


class Check(NamedTuple):
    verdict: Verdict
    evidence: Message
    witness: Request | str | None = None  # a request, job or child that shows the failure


def judge_share(trace: Trace, given_up: list[Request]) -> Check:
    """Whether the drain deadline ended too many of the accepted requests. A retry does not undo the wasted work."""
    accepted = sum([request.accepted_at is not None for request in trace.requests])
    share, limit = len(given_up) / max(accepted, len(given_up)), trace.scenario.checks.max_cancelled
    figures = {"count": len(given_up), "accepted": accepted, "limit": Share().write(limit)}
    if share > limit:
        wording = Message("evidence.drain.over-the-share", **figures)
        return Check("fail", wording, given_up[0])
    return Check("pass", Message("evidence.drain.within-the-share", **figures))
