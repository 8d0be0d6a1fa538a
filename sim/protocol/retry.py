"""Which requests a proxy sends to another pod."""

from sim.scenario.schema import Scenario
from sim.trace.requests import DIRECT, End, Request

# For each policy: ends after which any request is retried, and those after which only an idempotent one is.
RETRIED: dict[str, tuple[set[End], set[End]]] = {
    "none": (set(), set()),
    "connect": ({"refused"}, set()),
    "idempotent": ({"refused"}, {"reset"}),
    "status": ({"refused", "rejected"}, {"reset", "cancelled"}),
}


def is_retried(scenario: Scenario, request: Request) -> bool:
    always, if_idempotent = RETRIED[scenario.routing.retry]
    if request.end in always:
        return request.proxy != DIRECT
    if request.end not in if_idempotent or request.proxy == DIRECT:
        return False
    traffic = scenario.traffic[request.traffic]
    # Part of a begun stream has reached the client, and cannot be taken back.
    return traffic.idempotent and not (traffic.connection == "stream" and request.started_at is not None)
