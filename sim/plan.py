"""The plan of a run: everything in it that is random, drawn from the scenario's seed.

The plan says what comes from outside: when each request arrives and how much work it asks for, how long each job,
child, hook and flush takes, and how late each proxy is. It never says how anything ends. The model and a real run read
the same plan, so they can be compared request by request.

Two invariants hold:

1. Each source of chance has a random stream of its own, seeded with the scenario's seed and the source's name. With a
   single stream, one more child would shift every later draw, and changing one setting would change the traffic too.
2. What is drawn does not depend on how it is asked for. Nobody knows beforehand how long a run lasts, so arrivals and
   jobs are drawn as the run goes. Taking them in many small pieces gives the same requests as taking them all at once.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count, cycle, islice, repeat
from math import ceil, floor, log
from operator import attrgetter, mul
from random import Random

from sim.scenario.distributions import Drawn
from sim.scenario.limits import expected_in_flight, refuse_unlucky_lag
from sim.scenario.schema import Scenario, Traffic
from sim.trace.requests import DIRECT, Request
from sim.units import NEVER, SECOND, Micros


class Stream:
    """The random numbers of one source, such as the arrivals of one class of requests."""

    def __init__(self, seed: int, source: str) -> None:
        self._name = f"{seed}/{source}"

    @cached_property
    def chances(self) -> Iterator[float]:
        """Endless numbers in (0, 1). The generator is made on first use, since a fixed duration needs no seeding."""
        return filter(None, iter(Random(self._name).random, None))

    def draw(self, duration: Drawn, many: int) -> list[Micros]:
        if isinstance(duration, int):
            return [duration] * many
        return duration.quantiles(islice(self.chances, many)) if many else []


class Plan:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        [self.pre_stop] = self._draw("pre-stop", scenario.pod.pre_stop, 1)
        [self.flush] = self._draw("flush", scenario.service.flush, 1)
        self.propagation = self._draw("propagation", scenario.routing.propagation, scenario.routing.proxies)
        refuse_unlucky_lag(scenario, max(self.propagation))
        self.child_exits = self._draw("children", scenario.children.exit_takes, scenario.children.count)

    def _draw(self, source: str, duration: Drawn, many: int) -> list[Micros]:
        return Stream(self.scenario.seed, source).draw(duration, many)

    def first_probe(self) -> Micros:
        """When the first readiness probe comes. Probes keep their own rhythm, so it can be anywhere in one period."""
        return ceil(next(Stream(self.scenario.seed, "probe").chances) * self.scenario.routing.probe_period)

    def jobs(self, consumer: int) -> Iterator[tuple[str, Micros]]:
        """The name and duration of each job that a consumer would fetch. Consumers are numbered from 1."""
        stream, jobs = Stream(self.scenario.seed, f"jobs/{consumer}"), self.scenario.jobs
        for number in count(consumer, jobs.consumers):
            yield f"job-{number}", stream.draw(jobs.duration, 1)[0]

    def arrivals(self) -> "Arrivals":
        return Arrivals(self.scenario)


class Arrivals:
    """The requests of all classes, in order of arrival. They are drawn only as far as the run goes."""

    def __init__(self, scenario: Scenario) -> None:
        self._classes = [_ClassArrivals(scenario, name, traffic) for name, traffic in scenario.traffic.items()]

    def in_flight(self) -> list[Request]:
        """The requests that are already running at time 0. Call this before `take`: they get the first numbers."""
        return [request for each in self._classes for request in each.in_flight()]

    def end_keep_alive(self, except_for: set[str]) -> None:
        """Stop drawing the other keep-alive classes. The caller knows that no more of them can reach the pod."""
        self._classes = [
            each for each in self._classes if each.traffic.connection != "keep-alive" or each.name in except_for
        ]

    def take(self, before: Micros, routed_before: Micros = NEVER) -> list[Request]:
        """The requests not yet taken that are sent before `before`, in order.

        A class that needs a new connection from a proxy is drawn only up to `routed_before`, when the last proxy stops
        routing to this pod.
        """
        requests: list[Request] = []
        for each in self._classes:
            requests += each.take(min(before, routed_before) if each.needs_routing else before)
        if len(self._classes) > 1:
            requests.sort(key=attrgetter("sent_at"))
        return requests


class _ClassArrivals:
    """The requests of one class. They arrive as a Poisson process, and go to the proxies in turn."""

    def __init__(self, scenario: Scenario, name: str, traffic: Traffic) -> None:
        self.name, self.traffic, self.seed = name, traffic, scenario.seed
        self.needs_routing = traffic.connection in ("new", "stream")
        self.numbers = count(1)
        self.proxies = [DIRECT] if traffic.connection == "direct" else range(1, scenario.routing.proxies + 1)
        self.next_proxy = cycle(self.proxies)
        self.gaps = Stream(self.seed, f"arrivals/{name}")
        self.durations = Stream(self.seed, f"durations/{name}")
        # Arrivals begin at 1 µs, because a `sent_at` of 0 marks a request that was already in flight.
        self.next_at = 1 - log(next(self.gaps.chances)) * SECOND / traffic.rate if traffic.rate else NEVER

    def in_flight(self) -> list[Request]:
        stream, traffic = Stream(self.seed, f"in-flight/{self.name}"), self.traffic
        many = traffic.in_flight
        left = stream.draw(traffic.duration, many) if isinstance(many, int) else self._steady(stream)
        return self._requests([0] * len(left), left, cycle(self.proxies))

    def _steady(self, stream: Stream) -> list[Micros]:
        """The work that is left of each request that steady traffic has running at time 0.

        Their number is a Poisson draw. A long request is more likely to be running than a short one, and each is caught
        at a random point of its work.
        """
        duration, many, room = self.traffic.duration, 0, expected_in_flight(self.traffic)
        counting = Stream(self.seed, f"steady/{self.name}").chances
        while (room := room + log(next(counting))) > 0:
            many += 1
        whole = (
            [duration] * many if isinstance(duration, int) else duration.caught_running(islice(stream.chances, many))
        )
        return list(map(ceil, map(mul, whole, Stream(self.seed, f"progress/{self.name}").chances)))

    def take(self, before: Micros) -> list[Request]:
        at = self.next_at
        if at >= before:
            return []
        times, mean_gap = [], SECOND / self.traffic.rate
        for chance in self.gaps.chances:
            times.append(at)
            at -= log(chance) * mean_gap
            if at >= before:
                break
        self.next_at = at
        work = self.durations.draw(self.traffic.duration, len(times))
        return self._requests(list(map(floor, times)), work, self.next_proxy)

    def _requests(self, times: list[Micros], work: list[Micros], proxies: Iterator[int]) -> list[Request]:
        return list(map(Request, repeat(self.name, len(times)), self.numbers, proxies, times, work))
