"""What gracelab and the app say to each other. Each message is one packet on a control socket that the app inherits."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sim.scenario.schema import Scenario
from sim.trace.requests import Request

# gracelab first sends the app the path of the pickled AppSetup, and later these messages.
ZERO = b"zero"  # followed by time 0 on the monotonic clock
GO_ON = b"go-on"  # answers YOU_FIRST
CATCH_UP = b"catch-up"  # the app says it back when it has read every request that came before
# The app sends these.
READY = b"ready"
ADMITTED = b"admitted"  # every request in flight that can have a worker has one
YOU_FIRST = b"you-first"  # one of the app's timers is due, and waits for the kubelet's timers of the same instant

READY_PATH = "/ready"


class AppSetup(NamedTuple):
    scenario: Scenario
    speed: float
    port: int
    ready_port: int  # the probe has a listener of its own, so that it takes no request's place in the backlog
    running_at_zero: int  # how many of the requests in flight get a worker
    sidecar: int | None  # a socket whose other end the sidecar holds
    journal: Path
    queue: Path


def path_of(scenario: Scenario, request: Request) -> str:
    route = "stream" if scenario.traffic[request.traffic].connection == "stream" else "work"
    return f"/{route}/{request.work}/{quote(request.name, safe='')}"
