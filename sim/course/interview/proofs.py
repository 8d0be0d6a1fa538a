"""The seven proofs that a design shuts down safely.

The design is run in several trials. One is a plain rollout, and each of the others adds a hazard, such as a second
signal. A proof is a list of observations on those trials, and it passes only if they all do.
"""

from collections.abc import Callable
from typing import NamedTuple

from sim.analysis.checks import CHECKS
from sim.analysis.outcomes import flush_result
from sim.course.interview.case import Case, Design
from sim.message import Message
from sim.model.pod import simulate
from sim.scenario.settings import change
from sim.trace.events import POD, Kind
from sim.trace.trace import Trace
from sim.units import NEVER, show_time

Trials = dict[str, Trace]


class Observation(NamedTuple):
    """One thing that a proof looked for in one trial."""

    trial: str
    passed: bool
    evidence: Message


class Proof(NamedTuple):
    name: str
    observations: list[Observation]
    run: Trace  # the trial in which the deciding observation was made

    @property
    def passed(self) -> bool:
        return all(observation.passed for observation in self.observations)


def _trials(case: Case) -> dict[str, Design]:
    """The settings that each trial changes. A race is not left to luck: the signal is sent at the worst instant."""
    return {
        "rollout": {},
        "lock-held": {"service.lock_taken_at": case.hook},
        "direct": {"traffic.direct": {"rate": 10, "duration": "100ms", "connection": "direct"}},
        "kill-before-ack": {"pod.pre_stop": 2, "jobs.duration": 1, "signals": [{"at": 1.05, "signal": "SIGKILL"}]},
        "second-signal": {"signals": [{"at": case.hook + 1, "signal": case.stop_signal}]},
        "kill-mid-job": {"signals": [{"at": 1, "signal": "SIGKILL"}]},
        "all-hangs": {"children.exit_takes": "never", "service.flush": "never"},
    }


def prove(case: Case, design: Design) -> dict[str, Proof]:
    scenario = case.scenario(design)
    trials = {name: simulate(change(scenario, changes)) for name, changes in _trials(case).items()}
    observed = {name: observe(trials) for name, observe in PROOFS.items()}
    return {name: Proof(name, seen, trials[deciding(seen).trial]) for name, seen in observed.items()}


def deciding(observations: list[Observation]) -> Observation:
    """The observation that decides a proof: the first that failed, or the first of all if none did."""
    return min(observations, key=lambda observation: observation.passed)


def _check(trials: Trials, trial: str, name: str) -> Observation:
    """One of the usual checks as an observation. A proof needs evidence, so an untested check does not pass."""
    check = CHECKS[name](trials[trial])
    return Observation(trial, check.verdict == "pass", check.evidence)


def _signal_arrives(trials: Trials) -> list[Observation]:
    return [_check(trials, "rollout", "signal-delivered"), _check(trials, "lock-held", "signal-delivered")]


def _requests_end(trials: Trials) -> list[Observation]:
    checks = [_check(trials, "rollout", name) for name in ("admission-closed", "requests-settled", "dependencies-last")]
    rollout = trials["rollout"]
    return checks + [
        _all_complete(rollout, name) for name in ("uploads", "streams") if name in rollout.scenario.traffic
    ]


def _all_complete(rollout: Trace, traffic: str) -> Observation:
    ends = [each.end for each in rollout.requests if each.traffic == traffic and each.accepted_at is not None]
    done = ends.count("completed")
    return Observation("rollout", done == len(ends), Message(f"interview.seen.{traffic}", done=done, total=len(ends)))


def _traffic_stops(trials: Trials) -> list[Observation]:
    direct = trials["direct"]
    closed_at = direct.time_of(Kind.ADMISSION_CLOSED)
    late = [each for each in direct.requests if each.traffic == "direct" and each.sent_at > (closed_at or 0)]
    refused = sum(each.end in ("refused", "rejected") for each in late)
    evidence = Message("interview.seen.direct", refused=refused, total=len(late))
    return [
        _check(trials, "rollout", "routing-covered"),
        _check(trials, "rollout", "readiness-failed"),
        Observation("direct", closed_at is not None and 0 < refused == len(late), evidence),
    ]


def _jobs_are_safe(trials: Trials) -> list[Observation]:
    return [_check(trials, "rollout", "jobs-safe"), _check(trials, "kill-before-ack", "jobs-safe")]


def _children_are_reaped(trials: Trials) -> list[Observation]:
    return [_check(trials, "rollout", "children-reaped")]


def _further_signals_do_no_harm(trials: Trials) -> list[Observation]:
    once, twice = (trials[name].time_of(Kind.CONTAINER_EXITED, POD) or NEVER for name in ("rollout", "second-signal"))
    evidence = Message("interview.seen.same-exit", once=show_time(once), twice=show_time(twice))
    return [
        _check(trials, "second-signal", "cleanup-once"),
        Observation("second-signal", once == twice, evidence),
        _check(trials, "kill-mid-job", "jobs-safe"),
    ]


def _exit_is_recorded(trials: Trials) -> list[Observation]:
    flushed = flush_result(trials["rollout"]) == "done"
    return [
        _check(trials, "rollout", "exit-in-time"),
        Observation("rollout", flushed, Message("interview.seen.flushed" if flushed else "interview.seen.not-flushed")),
        _check(trials, "all-hangs", "exit-in-time"),
    ]


PROOFS: dict[str, Callable[[Trials], list[Observation]]] = {
    "real-tree": _signal_arrives,
    "mixed-requests": _requests_end,
    "traffic-stops": _traffic_stops,
    "jobs": _jobs_are_safe,
    "children": _children_are_reaped,
    "second-signal": _further_signals_do_no_harm,
    "records": _exit_is_recorded,
}
