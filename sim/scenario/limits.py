"""The checks that no single key can make: whether a scenario makes sense as a whole, and is small enough to run."""

from msgspec.structs import astuple, replace

from sim.errors import InputError, located
from sim.scenario.distributions import MAX_SAMPLES, Samples, average, quantile
from sim.scenario.schema import MAX_REQUESTS, NoneInFlight, Omitted, Scenario, Traffic
from sim.units import NEVER, SECOND, Micros

MAX_JOBS = 100_000
MAX_POOLS = 10_000
UNLUCKY = 2  # An unlucky seed may draw this many times MAX_REQUESTS before it is refused.
# With `second_signal = "restart"` each further signal does the whole cleanup again, so these count once for each.
MAX_RESTARTED_CHILDREN = 20_000
MAX_RESTARTED_WORK = 10_000_000


def check_whole(scenario: Scenario) -> Scenario:
    """Refuse a scenario that cannot run. Otherwise return it, with the defaults that depend on other keys filled in."""
    scenario = check_sense(scenario)
    pools = scenario.routing.proxies * sum(each.connection == "keep-alive" for each in scenario.traffic.values())
    _refuse_over(pools, MAX_POOLS, "routing.proxies × keep-alive traffic")
    _refuse_over(expected_requests(scenario), MAX_REQUESTS, "traffic")
    _refuse_over(_expected_jobs(scenario), MAX_JOBS, "jobs")
    if scenario.service.second_signal == "restart":
        _refuse_too_many_restarts(scenario, pools)
    return scenario


def check_sense(scenario: Scenario) -> Scenario:
    """Do as `check_whole` does, but whatever a run would cost. That is enough for the scenario of a finished trace."""
    scenario = _with_in_flight_filled_in(scenario)
    if scenario.service.fast_signal == scenario.service.graceful_signal:
        with located("service.fast_signal"):
            raise InputError("error.scenario.same-signals")
    for number, fault in enumerate(scenario.faults, 1):
        if fault.kind == "child-hangs" and fault.child > scenario.children.count > 0:
            with located(f"faults.{number}.child"):
                raise InputError("error.scenario.no-such-child", count=scenario.children.count)
    _refuse_too_many_samples(scenario)
    return scenario


def _with_in_flight_filled_in(scenario: Scenario) -> Scenario:
    """Make an omitted `in_flight` steady if it can be. It is decided anew after every change of the scenario.

    Requests that never end have no steady state, so they get 0. So do the largest classes, for as long as their steady
    state is too large to run. The headline of a run then says that they were left out.
    """
    traffic = dict(scenario.traffic)
    for name, each in scenario.traffic.items():
        if each.in_flight is Omitted.IN_FLIGHT or isinstance(each.in_flight, NoneInFlight):
            traffic[name] = replace(each, in_flight=NoneInFlight() if each.duration == NEVER else Omitted.IN_FLIGHT)
        elif each.in_flight == "steady" and each.duration == NEVER:
            with located(f"traffic.{name}.in_flight"):
                raise InputError("error.scenario.no-steady-state")
    excess = expected_requests(replace(scenario, traffic=traffic)) - MAX_REQUESTS
    for name, each in sorted(traffic.items(), key=lambda named: -expected_in_flight(named[1])):
        if excess > 0 and each.in_flight is Omitted.IN_FLIGHT:
            excess -= expected_in_flight(each)
            traffic[name] = replace(each, in_flight=NoneInFlight())
    return replace(scenario, traffic=traffic)


def leaves_out_in_flight(scenario: Scenario) -> bool:
    """Tell whether some class has so many requests in flight that they are not simulated."""
    return any(
        isinstance(each.in_flight, NoneInFlight) and each.duration != NEVER for each in scenario.traffic.values()
    )


def _refuse_too_many_restarts(scenario: Scenario, pools: int) -> None:
    restarts = len(scenario.signals)
    _refuse_over(restarts * scenario.children.count, MAX_RESTARTED_CHILDREN, "signals × children.count")
    work = expected_requests(scenario) + scenario.service.concurrency + scenario.jobs.consumers + pools
    _refuse_over((restarts - 1) * work, MAX_RESTARTED_WORK, "signals × (requests + workers + consumers + pools)")


def _refuse_too_many_samples(scenario: Scenario) -> None:
    """A saved scenario holds its samples, and must stay small enough to open again."""
    tables = (scenario.pod, scenario.routing, scenario.service, scenario.jobs, scenario.children)
    values = [value for table in (*tables, *scenario.traffic.values()) for value in astuple(table)]
    if (count := sum(len(value.samples) for value in values if isinstance(value, Samples))) > MAX_SAMPLES:
        raise InputError("error.scenario.too-many-samples", count=count, limit=MAX_SAMPLES)


def _refuse_over(count: float, limit: int, place: str) -> None:
    if count > limit:
        with located(place):
            raise InputError("error.scenario.too-large", count=count, limit=limit)


def refuse_unlucky_lag(scenario: Scenario, lag: Micros) -> None:
    """A distribution with no maximum can draw a lag far longer than `check_whole` has allowed for."""
    arrivals = sum([traffic.rate for traffic in scenario.traffic.values()]) * lag / SECOND
    if arrivals > UNLUCKY * MAX_REQUESTS:
        _refuse_over(arrivals, MAX_REQUESTS, f"seed {scenario.seed}: routing.propagation × traffic")


def expected_requests(scenario: Scenario) -> float:
    """An upper bound on the average number of requests in a run, even if the pod lives until it is killed."""
    routing = scenario.routing
    # Arrivals are drawn until the slowest proxy has caught up.
    lag = max(average(routing.propagation), quantile(routing.propagation, 1 - 0.5 / routing.proxies))
    life = longest_life(scenario)
    routed = lag + (0 if routing.removed_by == "deletion" else life)
    total = 0.0
    for traffic in scenario.traffic.values():
        period = routed if traffic.connection in ("new", "stream") else max(routed, life)
        total += expected_in_flight(traffic) + traffic.rate * period / SECOND
    return total


def expected_in_flight(traffic: Traffic) -> float:
    """The requests in flight at time 0. If the scenario gives no number, Little's law gives the average."""
    if isinstance(traffic.in_flight, int):
        return traffic.in_flight
    return traffic.rate * average(traffic.duration) / SECOND


def _expected_jobs(scenario: Scenario) -> float:
    """About how many jobs the consumers fetch in a run.

    A job's length counts only up to the pod's life. One rare, very long job would otherwise raise the average and hide
    how many short ones there are.
    """
    jobs, life = scenario.jobs, longest_life(scenario)
    work = jobs.duration if isinstance(jobs.duration, int) else jobs.duration.average_within(life)
    return jobs.consumers * life / max(work + (jobs.ack_takes if jobs.ack == "after" else 0), 1)


def longest_life(scenario: Scenario) -> int:
    """A bound on how long the pod lives. The kubelet's SIGKILL can come a little after the grace period has ended."""
    return scenario.pod.grace + 3 * SECOND
