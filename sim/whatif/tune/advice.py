"""What must be said beside a budget for it to be defended, or in its place if there is none."""

from collections.abc import Collection, Iterator

from sim.analysis.budget import budget_of
from sim.analysis.causes import Link, Subject, links, why
from sim.analysis.checks import failed_checks
from sim.analysis.outcomes import job_outcomes
from sim.message import Message
from sim.model.pod import simulate
from sim.scenario.distributions import Drawn, Samples, average
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting
from sim.scenario.writing import inline
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND, show_time
from sim.whatif.sweep.totals import lost_to_lag
from sim.whatif.tune import worst_case
from sim.whatif.tune.rare_classes import outlives_routing
from sim.whatif.tune.search import DRAIN, PRE_STOP, Candidate
from sim.whatif.tune.trials import Objection

_MOST_NAMED = 8  # classes


def assumptions(given: Scenario, tuned: Scenario, held: Collection[str]) -> Iterator[Message]:
    routing = given.routing
    yield Message("budget.assumed.model")
    if given.traffic:
        lag = _quoted(given, "routing.propagation")
        yield Message("budget.assumed.routing", count=routing.proxies, lag=lag, retry=routing.retry)
    for name, traffic in list(given.traffic.items())[:_MOST_NAMED]:
        duration = _quoted(given, f"traffic.{name}.duration")
        yield Message(
            "budget.assumed.traffic", name=name, in_flight=traffic.in_flight, rate=traffic.rate, duration=duration
        )
    if len(given.traffic) > _MOST_NAMED:
        yield Message("budget.assumed.more-classes", count=len(given.traffic) - _MOST_NAMED)
    for key, drawn, draws in _drawn_once(tuned):
        if worst_case.has_tail(drawn):
            time = show_time(worst_case.ceiling(drawn, draws))
            yield Message("budget.assumed.tail", key=key, time=time, odds=round(1 / worst_case.TAIL))
    if given.pod.pre_stop and PRE_STOP not in held:
        yield Message("budget.assumed.hook-only-waits", was=_quoted(given, PRE_STOP))
    if held:
        yield Message("budget.assumed.held", keys=", ".join(held))


def _drawn_once(scenario: Scenario) -> Iterator[tuple[str, Drawn, int]]:
    """The times that the budget covers whole, each with the number of its draws."""
    jobs, children = scenario.jobs, scenario.children
    yield "routing.propagation", scenario.routing.propagation, scenario.routing.proxies
    yield PRE_STOP, scenario.pod.pre_stop, 1
    if jobs.consumers and (jobs.on_stop == "finish" or jobs.ack == "before"):
        yield "jobs.duration", jobs.duration, jobs.consumers
    if children.count and children.wait_limit >= NEVER:
        yield "children.exit_takes", children.exit_takes, children.count
    if scenario.service.flush_limit >= NEVER:
        yield "service.flush", scenario.service.flush, 1


def _quoted(scenario: Scenario, key: str) -> Message | str:
    found = setting(scenario, key)
    if isinstance(found.held, Samples):
        return Message("budget.samples", count=len(found.held.samples), longest=show_time(found.held.samples[-1]))
    return inline(found.written).replace('"', "")


def cautions(tuned: Scenario, candidate: Candidate, seeds: range) -> Iterator[Message]:
    yield from _still_failing(tuned, seeds)
    if candidate.wait_drains:
        yield Message("budget.caution.wait-drains")
    if (slowest := sum(worst_case.spending(worst_case.slowest_exit(tuned)).values())) >= tuned.pod.grace:
        yield Message("budget.caution.tight", slowest=show_time(min(slowest, NEVER)))
    limits = budget_of(tuned)
    if limits.left <= 0 and limits.spent < NEVER:
        yield Message("budget.caution.limits", spent=show_time(limits.spent), grace=limits.spent // SECOND + 1)
    pooled = any(each.connection == "keep-alive" and each.rate for each in tuned.traffic.values())
    if pooled and tuned.service.keep_alive == "announce" and not tuned.service.keep_serving:
        yield Message("budget.caution.pooled")
    if tuned.sidecar.kind == "ordinary" and tuned.sidecar.pre_stop:
        yield Message("budget.caution.ordinary-sidecar")
    if tuned.sidecar.kind != "none" and tuned.sidecar.exit_takes >= NEVER:
        yield Message("budget.caution.endless-sidecar")
    for name, traffic in tuned.traffic.items():
        running = traffic.rate * average(traffic.duration) / SECOND
        if traffic.in_flight == 0 and running and average(traffic.duration) < NEVER:
            yield Message("budget.caution.none-in-flight", name=name, running=running)


def _still_failing(tuned: Scenario, seeds: range) -> Iterator[Message]:
    """Faults that the budget does not have to mend, such as a child that is never reaped."""
    told: set[str] = set()
    for seed in seeds:
        trace = simulate(tuned, seed)
        for check in failed_checks(trace):
            if check not in told:
                told.add(check)
                chain = why(trace, check)
                yield Message("budget.caution.still-fails", check=check, evidence=chain[0].text, root=chain[-1].text)


def obstacle(objection: Objection) -> Message:
    """What still goes wrong under the best budget that was tried."""
    if needs := objection.needs:
        return Message("budget.obstacle.needs", what=obstacle(objection._replace(needs=0)), grace=needs // SECOND)
    kind, scenario, totals, name, _ = objection
    if kind == "too-rare":
        return Message("budget.obstacle.too-rare", name=name)
    tried = Message(
        "budget.tried",
        hook=_quoted(scenario, PRE_STOP),
        serving=_quoted(scenario, "service.keep_serving"),
        drain=_quoted(scenario, "service.drain_deadline"),
        grace=_quoted(scenario, "pod.grace"),
    )
    if kind == "class":
        return Message("budget.obstacle.class", name=name, share=totals.lost_share(name).value, tried=tried)
    return Message(f"budget.obstacle.{kind}", tried=tried)


def causes(objection: Objection) -> list[Link]:
    """The chain from one run that shows it, back to a setting."""
    kind, scenario, totals, name, _ = objection
    seed = totals.first_with.get(f"class:{name}" if name else kind)
    if seed is None or kind == "sidecar-killed":
        return []
    trace = simulate(scenario, seed)
    if (witness := _witness(trace, kind, name)) is None:
        return []
    chain = why(trace, witness)
    if name and chain[-1].setting == DRAIN and (key := _outlasts_any_deadline(scenario, name)):
        return [*chain[:-1], links.setting(trace, key)]
    return chain


def _outlasts_any_deadline(scenario: Scenario, name: str) -> str | None:
    """One run blames the deadline. After a search over deadlines, the blame lies with this setting."""
    traffic, service = scenario.traffic[name], scenario.service
    if traffic.connection == "stream" and not service.end_streams:
        return "service.end_streams"
    if traffic.connection == "keep-alive" and service.keep_alive == "keep" and outlives_routing(scenario, traffic):
        return "service.keep_alive"
    return f"traffic.{name}.duration" if average(traffic.duration) >= NEVER else None


def _witness(trace: Trace, kind: str, name: str) -> Subject | None:
    if kind == "class":
        # The loss may have been counted in a run without the other classes.
        return next((request for request in trace.unserved if request.lost and request.traffic == name), None)
    if kind == "lag":
        return next(filter(lost_to_lag, trace.unserved))
    if kind == "job-lost":
        return next(job for job, outcome in job_outcomes(trace).items() if outcome.lost)
    return "signal-delivered" if kind == "no-shutdown" else "exit-in-time"
