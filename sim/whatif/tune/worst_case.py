"""The slowest exit that a scenario allows. The grace must fit that, not only the runs that happened to be drawn."""

from math import ceil

from msgspec.structs import replace

from sim.analysis.budget import budget_of
from sim.analysis.outcomes import sidecar_was_killed
from sim.model.pod import simulate
from sim.scenario.distributions import LONGEST, Drawn, average, quantile
from sim.scenario.limits import expected_in_flight, expected_requests
from sim.scenario.schema import Jobs, Scenario, Traffic
from sim.trace.events import POD, SIDECAR, Kind
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND, Micros
from sim.whatif.sweep.confidence import count
from sim.whatif.sweep.slow_proxies import has_tail

# No time covers all of a distribution that has no end. It is covered in all but this share of terminations.
TAIL = 1e-4
_ALL = 1 - 1e-15


def ceiling(duration: Drawn, draws: int = 1) -> Micros:
    """Return a time that the longest of so many draws stays under."""
    return quantile(duration, (1 - TAIL) ** (1 / max(1, draws)) if has_tail(duration) else _ALL)


def whole_seconds(time: float) -> int:
    return ceil(time / SECOND)


def slowest_proxy(scenario: Scenario) -> Micros:
    return ceiling(scenario.routing.propagation, scenario.routing.proxies)


def probe_time(scenario: Scenario) -> Micros:
    """Return the longest that the readiness probe needs to notice, or 0 if routing does not wait for it."""
    routing = scenario.routing
    return routing.probe_period * routing.probe_threshold if routing.removed_by == "readiness" else 0


def longest_job(scenario: Scenario) -> Micros:
    return ceiling(scenario.jobs.duration, scenario.jobs.consumers)


def longest_work(scenario: Scenario, spared: float) -> Micros:
    """Return the time by which all requests that can end have ended, except for the share `spared` of each class."""
    ending = [each for each in scenario.traffic.values() if average(each.duration) < NEVER]
    longest = max((longest_request(each, 1 - spared) for each in ending), default=0)
    if workers := scenario.service.concurrency:
        slowest = max((average(each.duration) for each in ending), default=0)
        longest += ceil(2 * expected_requests(scenario) * slowest / workers)
    return min(longest, LONGEST // 4)


def longest_request(traffic: Traffic, chance: float) -> Micros:
    if traffic.in_flight == "steady" and not isinstance(traffic.duration, int):
        return traffic.duration.caught_running([chance])[0]
    return quantile(traffic.duration, chance)


def emptying_pools(scenario: Scenario) -> float:
    """Return the time by which requests have used every keep-alive connection once, and so have emptied the pools."""

    def emptying(traffic: Traffic) -> float:
        connections = scenario.routing.proxies * (traffic.idle_connections + 1) + ceil(expected_in_flight(traffic))
        return count(connections, miss=TAIL).high / traffic.rate * SECOND

    return max(emptying(each) for each in scenario.traffic.values() if each.connection == "keep-alive" and each.rate)


def slowest_exit(scenario: Scenario) -> Trace:
    """Run with a day of grace, a request that outlasts the deadline, and every other step at its longest."""
    pod, service, children = scenario.pod, scenario.service, scenario.children
    hook = ceiling(pod.pre_stop)
    signalled = min(hook, pod.pre_stop_fails_after)
    closed = signalled + min(service.keep_serving, service.drain_deadline)
    request = NEVER if service.drain_deadline < NEVER else closed + longest_work(scenario, TAIL / 100)
    return simulate(
        replace(
            scenario,
            pod=replace(pod, grace=LONGEST, pre_stop=hook),
            traffic={"slowest": Traffic(in_flight=1, duration=request)},
            service=replace(service, flush=ceiling(service.flush)),
            jobs=_last_job(scenario, closed, signalled + service.drain_deadline),
            children=replace(children, exit_takes=ceiling(children.exit_takes, children.count)),
        )
    )


def exit_at_limits(scenario: Scenario) -> Micros:
    """Return when the pod exits if the children and the flush hang too, as far as the app has limits for them."""
    service, children = scenario.service, scenario.children
    if service.flush_limit < NEVER:
        service = replace(service, flush=NEVER)
    if children.wait_limit < NEVER:
        children = replace(children, exit_takes=NEVER)
    hanging = sum(spending(slowest_exit(replace(scenario, service=service, children=children))).values())
    # A wrapper may end the container early. The grace should still be right once that is mended.
    return max(time for time in (0, hanging, budget_of(scenario).spent) if time < LONGEST)


def lasts_until_deadline(scenario: Scenario) -> bool:
    """Tell whether only the drain deadline ends a slow request, and not an early exit or a lost dependency."""
    slowest = slowest_exit(scenario)
    began = slowest.time_of(Kind.SHUTDOWN_BEGAN)
    return began is not None and slowest.requests[0].ended_at >= began + scenario.service.drain_deadline


def _last_job(scenario: Scenario, closed: Micros, deadline: Micros) -> Jobs:
    """Make one job that ends as late as any could: it is fetched as admission closes, and is not given up."""
    jobs = scenario.jobs
    ack = jobs.ack_takes if jobs.ack == "after" else 0
    limit = {"finish": NEVER, "requeue": deadline, "finish-or-release": deadline - ack, "abandon": closed}[jobs.on_stop]
    # An app that never stops would fetch jobs all day, so none may be short.
    ends_at = max(min(closed + longest_job(scenario), limit), SECOND)
    return replace(jobs, consumers=min(jobs.consumers, 1), duration=ends_at)


def spending(slowest: Trace) -> dict[str, Micros]:
    """Split the slowest exit into its steps, in order, with the time that each takes."""
    exited = slowest.time_of(Kind.CONTAINER_EXITED, POD) or 0

    def last(kind: Kind, subject: str | None = None) -> Micros:
        return min(exited, events[-1].at) if (events := slowest.all(kind, subject)) else exited

    signalled = min(last(Kind.STOP_SIGNAL_SENT, POD), last(Kind.SHUTDOWN_BEGAN))
    # A sidecar that never exits by itself is killed under any grace, so no time is set aside for it.
    sidecar = None if sidecar_was_killed(slowest) else slowest.time_of(Kind.CONTAINER_EXITED, SIDECAR)
    ends = {
        "hook": signalled,
        "keep-serving": min(signalled + slowest.scenario.service.keep_serving, last(Kind.DRAINED)),
        "drain": last(Kind.DRAINED),
        "children": last(Kind.FLUSH_STARTED),
        "flush": exited,
        "sidecar": sidecar or 0,
    }
    parts: dict[str, Micros] = {}
    for name, end in ends.items():
        parts[name] = max(0, end - sum(parts.values()))
    return parts
