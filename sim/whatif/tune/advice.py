"""What the user must be told beside a budget, or in its place if there is none."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from sim.analysis.budget import budget_of
from sim.analysis.causes import Link, Subject, links, why
from sim.analysis.outcomes import job_outcomes
from sim.message import Message
from sim.model.pod import simulate
from sim.scenario.distributions import Drawn, Samples, average
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting
from sim.scenario.writing import inline
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND, show_time
from sim.whatif.sweep.slow_proxies import has_tail
from sim.whatif.sweep.totals import lost_to_lag
from sim.whatif.tune import worst_case
from sim.whatif.tune.budgets import DRAIN, PRE_STOP, Candidate
from sim.whatif.tune.rare_classes import has_pools_to_empty, outlives_routing
from sim.whatif.tune.shares import MOST_RUNS
from sim.whatif.tune.trials import MISS, Confirmation, Objection

_MOST_NAMED = 8  # A sentence names at most this many classes.


def assumptions(given: Scenario, tuned: Scenario, held: Collection[str]) -> Iterator[Message]:
    routing = given.routing
    yield Message("budget.assumed.model")
    if given.traffic:
        lag = _quoted(given, "routing.propagation")
        yield Message("budget.assumed.routing", count=routing.proxies, lag=lag, retry=routing.retry)
    for name, traffic in list(given.traffic.items())[:_MOST_NAMED]:
        # The class is renamed for a moment, because its own name may have a dot in it.
        duration = _quoted(replace(given, traffic={"one": traffic}), "traffic.one.duration")
        yield Message(
            "budget.assumed.traffic", name=name, in_flight=traffic.in_flight, rate=traffic.rate, duration=duration
        )
    if len(given.traffic) > _MOST_NAMED:
        yield Message("budget.assumed.more-classes", count=len(given.traffic) - _MOST_NAMED)
    for key, drawn, draws in _drawn_once(tuned):
        if has_tail(drawn):
            time = show_time(worst_case.ceiling(drawn, draws))
            yield Message("budget.assumed.tail", key=key, time=time, odds=round(1 / worst_case.TAIL))
    if given.pod.pre_stop and PRE_STOP not in held:
        yield Message("budget.assumed.hook-only-waits", was=_quoted(given, PRE_STOP))
    if held:
        yield Message("budget.assumed.held", keys=", ".join(held))


def _drawn_once(scenario: Scenario) -> Iterator[tuple[str, Drawn, int]]:
    """Return the times that the budget covers in full, each with how often a run draws it."""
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


def cautions(tuned: Scenario, candidate: Candidate, confirmation: Confirmation) -> Iterator[Message]:
    for check in confirmation.totals.failed_checks:
        chain = why(simulate(tuned, confirmation.totals.first_failing[check]), check)
        yield Message("budget.caution.still-fails", check=check, evidence=chain[0].text, root=chain[-1].text)
    if candidate.purpose != "routing":
        yield Message(f"budget.caution.wait-{candidate.purpose}")
    if (slowest := sum(worst_case.spending(worst_case.slowest_exit(tuned)).values())) >= tuned.pod.grace:
        yield Message("budget.caution.tight", slowest=show_time(min(slowest, NEVER)))
    if (spent := worst_case.exit_at_limits(tuned)) >= tuned.pod.grace:
        yield Message("budget.caution.limits", spent=show_time(spent), grace=spent // SECOND + 1)
    if budget_of(tuned).spent >= NEVER:
        yield Message("budget.caution.no-limit")
    if has_pools_to_empty(tuned) and not tuned.service.keep_serving:
        yield Message("budget.caution.pooled")
    if tuned.sidecar.kind == "ordinary" and tuned.sidecar.pre_stop:
        yield Message("budget.caution.ordinary-sidecar")
    if tuned.sidecar.kind != "none" and tuned.sidecar.exit_takes >= NEVER:
        yield Message("budget.caution.endless-sidecar")


def untested(tuned: Scenario, confirmation: Confirmation) -> Iterator[Message]:
    """Name what the confirmation could not have found, because its runs had no such request."""
    absent = [name for name, each in confirmation.classes.items() if not each.sent]
    if absent:
        yield Message("budget.untested.class", names=", ".join(absent[:_MOST_NAMED]))
    elif not confirmation.totals.had_work and not any(
        each.own_runs and each.sent for each in confirmation.classes.values()
    ):
        yield Message("budget.untested.no-work")


def unsafe_if_steady(objection: Objection) -> Message:
    return Message("budget.untested.steady", what=obstacle(objection))


def obstacle(objection: Objection) -> Message:
    """Say what still goes wrong under the best budget that was tried."""
    if needs := objection.needs:
        return Message("budget.obstacle.needs", what=obstacle(objection._replace(needs=0)), grace=needs // SECOND)
    kind, scenario, name = objection.kind, objection.scenario, objection.traffic
    if objection.gave_up:
        wait = show_time(min(worst_case.ceiling(scenario.pod.pre_stop) + scenario.service.keep_serving, NEVER))
        return Message("budget.obstacle.gave-up", what=obstacle(objection._replace(gave_up=False)), wait=wait)
    if kind == "too-rare":
        return Message("budget.obstacle.too-rare", name=name, runs=MOST_RUNS)
    if kind == "lag" and scenario.routing.removed_by == "exit":
        return Message("budget.obstacle.evicted")
    tried = Message(
        "budget.tried",
        hook=_quoted(scenario, PRE_STOP),
        serving=_quoted(scenario, "service.keep_serving"),
        drain=_quoted(scenario, "service.drain_deadline"),
        grace=_quoted(scenario, "pod.grace"),
    )
    if kind == "class":
        share = objection.totals.sample(name).share(MISS)
        key = "budget.obstacle.class" if objection.is_certain else "budget.obstacle.class-unsure"
        return Message(key, name=name, share=share.value, most=share.high, tried=tried)
    return Message(f"budget.obstacle.{kind}", name=name, tried=tried)


def causes(objection: Objection) -> list[Link]:
    """Return the chain of causes from one run that shows the obstacle, back to a setting."""
    kind, scenario, name = objection.kind, objection.ran or objection.scenario, objection.traffic
    seed = objection.totals.first_with.get(f"class:{name}" if name else kind)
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
    """A single run blames the deadline. But if no deadline helped in the search, this setting is to blame."""
    traffic, service = scenario.traffic[name], scenario.service
    if traffic.connection == "stream" and not service.end_streams:
        return "service.end_streams"
    if traffic.connection == "keep-alive" and service.keep_alive == "keep" and outlives_routing(scenario, traffic):
        return "service.keep_alive"
    return f"traffic.{name}.duration" if average(traffic.duration) >= NEVER else None


def _witness(trace: Trace, kind: str, name: str) -> Subject | None:
    if kind == "class":
        return next((request for request in trace.unserved if request.lost and request.traffic == name), None)
    if kind == "lag":
        return next(filter(lost_to_lag, trace.unserved))
    if kind == "job-lost":
        return next(job for job, outcome in job_outcomes(trace).items() if outcome.lost)
    return "signal-delivered" if kind == "no-shutdown" else "exit-in-time"
