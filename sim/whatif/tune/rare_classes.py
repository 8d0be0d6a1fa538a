"""Gives every class of requests a like number in each run, so that a rare one is measured as well as a busy one.

Where requests do not wait for each other, the share that a class loses does not depend on how many it has.
"""

from collections.abc import Iterable
from math import ceil

from msgspec.structs import replace

from sim.scenario.distributions import average
from sim.scenario.limits import expected_in_flight
from sim.scenario.schema import Scenario, Traffic
from sim.units import SECOND
from sim.whatif.tune.worst_case import probe_time

# Pooled arrivals are drawn until the pod exits, long after the last that it gets.
_MOST_DRAWN = 20


def requests_per_run(scenario: Scenario, traffic: Traffic) -> float:
    """About as many as the pod gets from its deletion on."""
    service = scenario.service
    span = average(scenario.routing.propagation) + probe_time(scenario)
    if outlives_routing(scenario, traffic):
        span = max(span, average(scenario.pod.pre_stop) + min(service.keep_serving, service.drain_deadline))
    return expected_in_flight(traffic) + traffic.rate * min(span, scenario.pod.grace + SECOND) / SECOND


def outlives_routing(scenario: Scenario, traffic: Traffic) -> bool:
    pooled = traffic.connection == "keep-alive" and not scenario.routing.per_request
    return traffic.rate > 0 and (pooled or traffic.connection == "direct")


def _entangled(scenario: Scenario) -> bool:
    """Classes affect each other if they share workers, or if direct clients call until the last request ends."""
    direct = any(each.connection == "direct" and each.rate for each in scenario.traffic.values())
    return direct or scenario.service.concurrency > 0


def evened(scenario: Scenario, wanted: float) -> Scenario:
    if _entangled(scenario):
        return scenario
    return replace(scenario, traffic={name: _scaled(scenario, each, wanted) for name, each in scenario.traffic.items()})


def narrowed(scenario: Scenario, names: Iterable[str]) -> Scenario:
    """Without the other classes, if these do not feel them."""
    if _entangled(scenario):
        return scenario
    return replace(scenario, traffic={name: scenario.traffic[name] for name in names})


def _scaled(scenario: Scenario, traffic: Traffic, wanted: float) -> Traffic:
    factor = wanted / (requests_per_run(scenario, traffic) or wanted)
    if traffic.connection == "keep-alive" and traffic.rate:
        factor = min(factor, max(1, _MOST_DRAWN * wanted * SECOND / (traffic.rate * (scenario.pod.grace + SECOND))))
    in_flight = traffic.in_flight
    if isinstance(in_flight, int) and in_flight:
        # Requests in flight and new ones run different risks, so their ratio must stay.
        factor = ceil(in_flight * factor) / in_flight
        in_flight = round(in_flight * factor)
    idle = ceil(traffic.idle_connections * factor)
    return replace(traffic, in_flight=in_flight, rate=traffic.rate * factor, idle_connections=idle)
