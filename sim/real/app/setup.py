"""What the supervisor and the app say to each other. Each message is one packet on a socket that the app inherits."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sim.scenario.schema import Scenario
from sim.trace.requests import Request

# To the app: first the path of the pickled Setup, and later these.
ZERO = b"zero"  # followed by time 0 on the monotonic clock
GO_ON = b"go-on"  # answers YOU_FIRST
CATCH_UP = b"catch-up"  # the app says it back when it has read every request that came before
# From the app
READY = b"ready"
ADMITTED = b"admitted"  # every request in flight that can have a worker has one
YOU_FIRST = b"you-first"  # a timer is due; the kubelet's of the same instant come before it

READY_PATH = "/ready"


class Setup(NamedTuple):
    scenario: Scenario
    speed: float
    port: int
    ready_port: int  # the probe has a listener of its own, so that it takes no request's place in the backlog
    running_at_zero: int
    sidecar: int | None  # a socket whose other end the sidecar holds
    journal: Path
    queue: Path


def path_of(scenario: Scenario, request: Request) -> str:
    route = "stream" if scenario.traffic[request.traffic].connection == "stream" else "work"
    return f"/{route}/{request.work}/{quote(request.name, safe='')}"
