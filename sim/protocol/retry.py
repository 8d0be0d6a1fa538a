"""Which requests a proxy sends to another pod. Each policy is a recorded set-up of nginx or HAProxy."""

from typing import Literal, NamedTuple

from sim.scenario.schema import Retry, Scenario
from sim.trace.requests import DIRECT, Request

# "unless-reused" is every idempotent request, and any other that went out on a new connection.
Which = Literal["none", "idempotent", "unless-reused", "all"]


class Policy(NamedTuple):
    """Which requests are sent again after each kind of failure."""

    refused: Which
    reset: Which
    unavailable: Which  # a 503: a proxy cannot tell one at admission from one at the drain deadline


POLICIES: dict[Retry, Policy] = {
    "none": Policy("none", "none", "none"),  # HAProxy by default
    "connect": Policy("all", "none", "none"),  # HAProxy with redispatch
    "idempotent": Policy("all", "idempotent", "none"),  # nginx by default
    "status": Policy("all", "idempotent", "idempotent"),  # nginx with http_503
    "all-errors": Policy("all", "unless-reused", "idempotent"),  # HAProxy with all-retryable-errors, split POSTs
    "any-method": Policy("all", "all", "all"),  # nginx with http_503 and non_idempotent
}


def is_retried(scenario: Scenario, request: Request) -> bool:
    which = _retried_after(POLICIES[scenario.routing.retry], request)
    if which == "none" or request.proxy == DIRECT:
        return False
    traffic = scenario.traffic[request.traffic]
    if traffic.connection == "stream" and request.started_at is not None:
        return False  # Part of the stream has reached the client, and cannot be taken back.
    return which == "all" or traffic.idempotent or (which == "unless-reused" and not request.reused)


def _retried_after(policy: Policy, request: Request) -> Which:
    match request.end:
        case "refused":
            return policy.refused
        case "reset":
            return policy.reset
        case "rejected" | "cancelled":
            return policy.unavailable
    return "none"
