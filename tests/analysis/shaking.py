"""A run of the model that is as inexact as one on real processes, and takes no time."""

from random import Random
from unittest.mock import patch

from msgspec.structs import replace

import sim
from sim.plan import Arrivals
from sim.trace.trace import Measurement, Trace
from sim.units import MILLISECOND


def measured(trace, speed=1, lateness=0, source="real"):
    return Trace(source, trace.scenario, trace.events, trace.requests, Measurement(speed, lateness))


def shaken(scenario, speed=1):
    """Each arrival is 4 to 5 ms late on the wall, and each request takes up to 1 ms longer than it asked for."""
    take, in_flight, millisecond = Arrivals.take, Arrivals.in_flight, MILLISECOND * speed
    asked = {}

    def slower(requests):
        for request in requests:
            asked[request.name] = request.work
            request.work += Random(request.name).randrange(millisecond)
        return requests

    def late(self, before, *routed):
        requests = take(self, before - 5 * millisecond, *routed)
        for request in requests:
            request.sent_at += 4 * millisecond + Random(request.number).randrange(millisecond)
        return sorted(slower(requests), key=lambda request: request.sent_at)

    with patch.multiple(Arrivals, take=late, in_flight=lambda self: slower(in_flight(self))):
        trace = sim.simulate(scenario)
    requests = [replace(request, work=asked[request.name]) for request in trace.requests]
    return measured(replace(trace, requests=requests), speed, lateness=2 * millisecond)
