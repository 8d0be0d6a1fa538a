"""How much a probe may ask of this machine. A user's server runs in real time, so there is no speed to lower."""

from sim.errors import InputError, located
from sim.plan import Plan
from sim.real.capacity import MAX_A_SECOND, MAX_CONNECTIONS, MAX_WALL_SECONDS, raise_file_limit
from sim.scenario.distributions import average
from sim.scenario.limits import expected_in_flight, expected_requests, longest_life
from sim.scenario.schema import Scenario
from sim.units import SECOND

MAX_REQUESTS = 200_000
_SPARE_FILES = 500


def make_room(scenario: Scenario) -> int:
    """Refuse a run that is too large, and raise the limit on open files. Return the requests in flight at time 0."""
    classes, life = scenario.traffic.values(), longest_life(scenario)
    in_flight = sum(map(expected_in_flight, classes))
    idle = scenario.routing.proxies * sum(each.idle_connections for each in classes if each.connection == "keep-alive")
    running = sum(each.rate * min(average(each.duration), life) / SECOND for each in classes)
    requests, seconds = expected_requests(scenario), (life + max(Plan(scenario).propagation)) / SECOND
    sizes = {
        "requests/s": (sum(each.rate for each in classes), MAX_A_SECOND),
        "connections": (in_flight + idle + running, MAX_CONNECTIONS),
        "requests": (requests, MAX_REQUESTS),
        "pod.grace + routing.propagation (s)": (seconds, MAX_WALL_SECONDS),
    }
    for what, (count, limit) in sizes.items():
        if count > limit:
            with located(what):
                raise InputError("error.probe.too-much", limit=limit, count=count)
    # A server that stops accepting keeps every later request open.
    raise_file_limit(round(min(requests + idle, MAX_CONNECTIONS)) + _SPARE_FILES)
    return round(in_flight)
