"""What a check answers."""

from typing import Literal, NamedTuple

from sim.message import Statement
from sim.trace.requests import Request

Verdict = Literal["pass", "fail", "untested"]


class Check(NamedTuple):
    verdict: Verdict
    evidence: Statement
    witness: Request | str | None = None  # a request, job or child that shows the failure
