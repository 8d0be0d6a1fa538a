"""Runs in which a class of requests is measured apart from the others, with as many requests as that needs.

An export that meets one termination in three needs thousands of runs before its losses can be bounded at 1%, and each
of those runs would also play hundreds of ordinary requests. But where requests do not affect each other, the share that
a class loses does not depend on how many it has, or on the other classes. So the same model runs that class alone, at a
higher rate.

Requests can affect each other in three ways. Each is replaced by its worst case, so that measuring apart errs towards
a longer budget:

- They wait for the same workers. Apart there is no limit on workers, and the deadline comes sooner by the longest wait.
- They keep the pod alive, so that more come and are lost. Apart, one more request keeps it alive.
- They use up a keep-alive pool. A class whose pool can run out keeps its own rate.

A higher rate itself adds losses in one case. An app that closes each connection silently after its answer leaves a
stale connection behind every request, and more requests then meet more stale connections. There the rate is raised only
so far that this adds little to the share.
"""

from collections.abc import Collection
from dataclasses import dataclass
from math import ceil
from typing import Self

from msgspec.structs import replace

from sim.scenario.distributions import LONGEST, average
from sim.scenario.limits import expected_in_flight
from sim.scenario.schema import Scenario, Sidecar, Traffic
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND, Micros
from sim.whatif.sweep.confidence import count
from sim.whatif.sweep.totals import Totals
from sim.whatif.tune.worst_case import TAIL, ceiling, longest_work, probe_time, whole_seconds

_EXTRA = ""  # This names a class that is added here. No class of the user's can have an empty name.
# Arrivals of a keep-alive class are drawn until the pools have closed, even those that go to other pods. So a run may
# draw this many times more of them than are wanted.
_MOST_DRAWN = 20
_FEWEST_IN_A_RUN = 10  # With fewer requests of a class in each run, measuring it would take too many runs.
_SOUNDINGS = 20  # One run has about this many requests that only measure the queue. See `with_soundings`.


def requests_per_run(scenario: Scenario, traffic: Traffic) -> float:
    """Estimate how many requests of this class the pod gets, from its deletion on."""
    return expected_in_flight(traffic) + traffic.rate * _arriving_for(scenario, traffic) / SECOND


def _arriving_for(scenario: Scenario, traffic: Traffic) -> float:
    span = average(scenario.routing.propagation) + probe_time(scenario)
    if outlives_routing(scenario, traffic):
        span = max(span, average(scenario.pod.pre_stop) + _serving_for(scenario, traffic))
    return min(span, scenario.pod.grace + SECOND)


def _serving_for(scenario: Scenario, traffic: Traffic) -> Micros:
    service = scenario.service
    to_the_end = traffic.connection == "keep-alive" and service.keep_alive == "keep"
    return service.drain_deadline if to_the_end else min(service.keep_serving, service.drain_deadline)


def outlives_routing(scenario: Scenario, traffic: Traffic) -> bool:
    """Tell whether the requests of this class keep coming, however long the pod waits for routing."""
    pooled = traffic.connection == "keep-alive" and not scenario.routing.per_request
    return traffic.rate > 0 and (pooled or comes_until_exit(scenario, traffic))


def comes_until_exit(scenario: Scenario, traffic: Traffic) -> bool:
    """Tell whether new connections arrive all through the drain, so that a longer drain loses more of them."""
    return traffic.rate > 0 and (traffic.connection == "direct" or scenario.routing.removed_by == "exit")


def is_endless(scenario: Scenario, name: str) -> bool:
    """Tell whether nothing ever completes the requests of this class, so that no wait can save them."""
    traffic = scenario.traffic[name]
    return traffic.duration == NEVER and not (traffic.connection == "stream" and scenario.service.end_streams)


def has_pools_to_empty(scenario: Scenario) -> bool:
    """While the app serves on, each answer with `Connection: close` takes one connection out of a proxy's pool."""
    pooled = any(each.connection == "keep-alive" and each.rate for each in scenario.traffic.values())
    return pooled and scenario.service.keep_alive == "announce"


def feels_others(scenario: Scenario, traffic: Traffic) -> bool:
    """Tell whether the share that this class loses depends on other requests, those of its own class included."""
    return scenario.service.concurrency > 0 or _met_until(scenario, traffic) > 0


def share_on_stale_connections(scenario: Scenario, traffic: Traffic) -> float:
    """Estimate the share of this class that meets a connection which was closed silently after an answer."""
    if traffic.connection != "keep-alive" or scenario.service.keep_alive != "silent" or not traffic.rate:
        return 0
    stale_for = min(scenario.routing.notices_close, scenario.pod.grace) / SECOND
    lost = expected_in_flight(traffic) * stale_for * traffic.rate / scenario.routing.proxies
    return lost and lost / requests_per_run(scenario, traffic)


def apart(scenario: Scenario, names: Collection[str], wanted: float, longest_wait: Micros, limit: float) -> Scenario:
    """Return the scenario with only these classes, each with about `wanted` requests in a run."""
    traffic = {name: _scaled(scenario, scenario.traffic[name], wanted, limit) for name in names}
    if traffic != scenario.traffic and (staying := max(_met_until(scenario, each) for each in traffic.values())):
        traffic[_EXTRA] = Traffic(in_flight=1, duration=min(staying, NEVER))
    service = scenario.service
    deadline = service.drain_deadline - longest_wait
    return replace(scenario, traffic=traffic, service=replace(service, concurrency=0, drain_deadline=deadline))


def _met_until(scenario: Scenario, traffic: Traffic) -> Micros:
    """Return the time until which it matters to this class whether the pod is still there."""
    if comes_until_exit(scenario, traffic) or (traffic.rate and scenario.service.admission == "open"):
        return NEVER
    if not outlives_routing(scenario, traffic):
        return 0
    return ceiling(scenario.pod.pre_stop) + _serving_for(scenario, traffic) + scenario.routing.notices_close + 1


def _scaled(scenario: Scenario, traffic: Traffic, wanted: float, limit: float) -> Traffic:
    size = requests_per_run(scenario, traffic) or wanted
    factor = wanted / size
    if stale := share_on_stale_connections(scenario, traffic):
        # This share grows with the rate. A lower rate would hide it, and a higher one may use a tenth of the limit.
        factor = max(1, min(factor, max(limit / 10 / stale, _FEWEST_IN_A_RUN / size)))
    idle = traffic.idle_connections
    if traffic.connection == "keep-alive" and traffic.rate:
        life = scenario.pod.grace + SECOND
        arrivals = traffic.rate * min(_met_until(scenario, traffic) or life, life) / SECOND
        if _may_use_up(arrivals / scenario.routing.proxies, idle):
            return traffic
        drawn_for = min(life, SECOND + ceiling(scenario.pod.pre_stop) + _serving_for(scenario, traffic))
        factor = min(factor, max(1, _MOST_DRAWN * wanted * SECOND / (traffic.rate * drawn_for)))
        idle += ceil(2 * factor * arrivals)
    in_flight = traffic.in_flight
    if isinstance(in_flight, int) and in_flight:
        # Requests in flight and new ones run different risks, so their ratio must stay.
        factor = ceil(in_flight * factor) / in_flight
        in_flight = round(in_flight * factor)
    return replace(traffic, in_flight=in_flight, rate=traffic.rate * factor, idle_connections=idle)


def _may_use_up(arrivals: float, idle: int) -> bool:
    """Tell whether so many arrivals on average would use up the idle connections in more than one run of 1,000."""
    return arrivals > count(idle + 1, miss=0.001).low


def without_hurry(scenario: Scenario) -> Scenario | None:
    """Give the whole queue time to get its workers. Return None if requests join the queue until the deadline."""
    pod, service = scenario.pod, scenario.service
    pooled = any(each.connection == "keep-alive" and each.rate for each in scenario.traffic.values())
    if service.keep_serving >= NEVER or (pooled and service.keep_alive == "keep"):
        return None
    closed = min(ceiling(pod.pre_stop), pod.pre_stop_fails_after) + service.keep_serving
    deadline = service.keep_serving + longest_work(replace(scenario, pod=replace(pod, grace=closed)), TAIL) + SECOND
    return replace(
        scenario,
        pod=replace(pod, grace=min(whole_seconds(closed + deadline + SECOND) * SECOND, LONGEST)),
        service=replace(service, drain_deadline=deadline),
        sidecar=Sidecar(),
    )


def with_soundings(scenario: Scenario) -> Scenario:
    """Add requests that take no time. They wait for a worker as any other would, and delay nobody.

    They show the queue even where no class has a request to meet it. Their class comes last, so the one that is in
    flight stands behind all others.
    """
    span = max(_arriving_for(scenario, each) for each in scenario.traffic.values())
    outlived = any(outlives_routing(scenario, each) for each in scenario.traffic.values())
    soundings = Traffic(1, _SOUNDINGS * SECOND / max(span, SECOND), 0, "direct" if outlived else "new")
    return replace(scenario, traffic=scenario.traffic | {_EXTRA: soundings})


@dataclass
class Queueing(Totals):
    longest_wait: Micros = 0  # This is NEVER if a request stood in the queue and never got a worker.

    def add(self, trace: Trace) -> None:
        self.runs += 1
        waits = [each.started_at - each.sent_at for each in trace.requests if each.started_at is not None]
        if any(each.started_at is None and each.ended_at > each.sent_at for each in trace.unserved):
            waits = [NEVER]
        self.longest_wait = max([self.longest_wait, *waits])

    def merge(self, later: Self) -> None:
        self.runs += later.runs
        self.longest_wait = max(self.longest_wait, later.longest_wait)
