"""Seeded scenarios that mix every setting, for the model and real processes to disagree on.

Left to chance, most mixes lose the signal, and then nothing after it is put to the test. So five seeds in six get a
pod in which the signal reaches the app and the drain has time to end. The sixth draws from every mistake.

A draw in which a tenth of a second decides more than a request is a race. It is passed over, and counted.
"""

from math import ceil
from random import Random
from typing import NamedTuple

import sim
from sim.analysis.outcomes import child_ends, exit_code, flush_result, job_outcomes
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting, settings
from sim.trace.events import Kind
from sim.units import NEVER, SECOND

_BASE = sim.change(Scenario(), {"traffic.a.rate": 1, "traffic.b.rate": 1})
_CHOICES = {key: each.kind.choices for key, each in settings(_BASE).items() if each.kind.choices}
_SIGNALS = ["SIGTERM"] * 5 + ["SIGINT", "SIGQUIT", "SIGHUP"]
_FORWARDING = ["exec", "exec", "script-exec", "shell-bash", "init", "launcher-bash", "trap-wait-twice"]
# Each of these can keep the shutdown from beginning, so only every sixth seed draws them freely.
_CAN_LOSE_THE_SIGNAL = (
    *("pod.entrypoint", "pod.stop_signal", "service.graceful_signal", "service.handler", "service.handler_delay"),
    *("service.forgot_to_block", "service.pipe_full"),
)
LEAST_DRAINING = 0.7  # the share of the scenarios that must drain
QUICK_SEEDS = range(4)  # those that `make test` runs on real processes
_MARGIN = 0.1  # seconds
_NUDGED = (
    *("pod.pre_stop", "service.handler_delay", "service.lock_taken_at", "service.lock_held_for"),
    *("service.keep_serving", "service.drain_deadline", "service.flush_limit", "jobs.lease", "children.wait_limit"),
    "routing.propagation",
)


class Drawn(NamedTuple):
    scenario: Scenario
    passed_over: list[str]  # for each earlier draw, what was a race in it


def draw_until_no_race(seed):
    """The model alone decides what is a race, before anything runs."""
    passed_over = []
    while race := race_in(scenario := _draw(Random(f"{seed}/{len(passed_over)}"), seed)):
        passed_over.append(race)
    return Drawn(scenario, passed_over)


def random_scenario(seed):
    return draw_until_no_race(seed).scenario


def drains(trace):
    """The app began its shutdown with requests under way, and saw the drain through to its end."""
    began = trace.time_of(Kind.SHUTDOWN_BEGAN)
    if began is None or not trace.first(Kind.DRAINED):
        return False
    return any(request.sent_at <= began <= request.ended_at for request in trace.requests)


def _draw(chance, seed):
    def time(most, least=0.05):
        return round(chance.uniform(least, most), 3)

    def limit(most):
        return "never" if chance.random() < 0.15 else time(most)

    def duration(most):
        return chance.choice([time(most), {"min": 0.05, "max": most}, {"mean": most / 3}])

    always = {
        "name": f"random-{seed}",
        "seed": seed,
        "pod.grace": chance.randint(3, 7),
        "routing.proxies": chance.randint(1, 3),
        "routing.propagation": duration(3),
        "routing.probe_period": chance.choice([1, 1, 2]),
        "routing.probe_threshold": chance.randint(1, 2),
        "service.drain_deadline": limit(5),
        "jobs.consumers": chance.randint(0, 2),
        "jobs.duration": {"min": 0.5, "max": time(5, 1)},
        "jobs.lease": time(3, 0.6),
        "children.count": chance.randint(0, 3),
        "children.wait_limit": limit(2),
        "sidecar.exit_takes": limit(3),
    }
    for name in "ab":
        always |= {
            f"traffic.{name}.in_flight": chance.choice([chance.randint(0, 30)] * 3 + ["steady"]),
            f"traffic.{name}.rate": chance.randint(0, 12),
            f"traffic.{name}.duration": duration(4),
            f"traffic.{name}.idle_connections": chance.randint(0, 3),
            f"traffic.{name}.connection": chance.choice(["new", "new", "keep-alive", "direct", "stream"]),
        }
    faults = [
        {"at": time(4), "kind": kind} for kind in ["telemetry-down", "child-hangs"][: 1 + always["children.count"]]
    ]
    sometimes = {key: chance.choice(choices) for key, choices in _CHOICES.items() if key not in always} | {
        "pod.pre_stop": limit(3),
        "pod.pre_stop_fails_after": time(3),
        "pod.stop_signal": chance.choice(_SIGNALS),
        "routing.notices_close": time(1),
        "service.graceful_signal": chance.choice(["SIGTERM", "SIGINT", "SIGQUIT"]),
        "service.fast_signal": "SIGHUP",
        "service.handler_delay": time(2),
        "service.lock_taken_at": chance.choice([0, time(2)]),
        "service.lock_held_for": time(2),
        "service.keep_serving": time(3),
        "service.concurrency": chance.randint(1, 30),
        "service.backlog": chance.randint(0, 20),
        "service.flush": limit(1.5),
        "service.flush_limit": limit(1.5),
        "jobs.ack_takes": time(1),
        "children.exit_takes": duration(2),
        "sidecar.pre_stop": time(3),
        "signals": [{"at": time(5), "signal": chance.choice([*_SIGNALS, "SIGKILL"])} for _ in range(2)],
        "faults": chance.sample(faults, 1),
        "checks.max_cancelled": f"{chance.randint(0, 60)}%",
    }
    chosen = {key: value for key, value in sometimes.items() if chance.random() < 0.35}
    if seed % 6 < 5:
        chosen = {key: value for key, value in chosen.items() if key not in _CAN_LOSE_THE_SIGNAL}
        chosen |= _heard_in_time(chance, chosen)
    if "keep-alive" in always.values():  # a repeated SYN would race with a request on an open connection
        chosen.pop("service.backlog", None)
    return sim.change(_BASE, always | chosen)


def _heard_in_time(chance, chosen):
    """Settings with which the signal reaches the app while requests are under way, and the grace outlasts the drain."""
    signal, deadline = chance.choice(["SIGTERM"] * 4 + ["SIGQUIT", "SIGUSR1"]), round(chance.uniform(0.3, 4), 3)
    hook = round(chance.uniform(0.05, 1.5), 3) if "pod.pre_stop" in chosen else 0
    handlers = ["self-pipe", "self-pipe", "sigwait", "signalfd"]
    if "service.waits_in" not in chosen and "service.retries_eintr" not in chosen:
        handlers.append("flag")
    # A further signal of another kind usually kills, so most of them repeat the first.
    further = [each | {"signal": signal} if chance.random() < 0.85 else each for each in chosen.get("signals", [])]
    return {
        "signals": further,
        "pod.entrypoint": chance.choice(_FORWARDING),
        "pod.stop_signal": signal,
        "pod.pre_stop": hook,
        "pod.grace": ceil(hook + deadline) + chance.randint(1, 3),
        "service.graceful_signal": signal,
        "service.handler": chance.choice(handlers),
        "service.drain_deadline": deadline,
        "traffic.a.rate": chance.randint(4, 12),
        "traffic.a.in_flight": chance.randint(5, 30),
        "traffic.a.duration": chance.choice([{"min": 0.05, "max": hook + 4}, {"mean": hook + 1}]),
    }


def race_in(scenario):
    """Name what a tenth of a second would decide, or None. Requests are left out: `compare` allows for those."""
    if scenario.service.handler == "signalfd" and scenario.service.forgot_to_block != "nobody":
        return "two threads"  # Linux wakes the reader and the forgetful thread, and either may get there first
    story = _story(scenario)
    for change in _nudges(scenario):
        nudged = _story(sim.change(scenario, change))
        for part in story:
            if story[part] != nudged[part]:
                return part
    return None


def _nudges(scenario):
    """A time of 0 sets no timer, so it cannot be late. A handler delay of 0, say, is a handler that is in place."""
    for by in (-_MARGIN, _MARGIN):
        for key in _NUDGED:
            value = setting(scenario, key).held
            if isinstance(value, int) and 0 < value < NEVER:
                yield {key: max(0, round(value / SECOND + by, 3))}
        for number, extra in enumerate(scenario.signals):
            times = [{"at": each.at / SECOND, "signal": each.signal} for each in scenario.signals]
            times[number]["at"] = max(0, round(extra.at / SECOND + by, 3))
            yield {"signals": times}


def _story(scenario):
    trace = sim.simulate(scenario)
    steps = (Kind.STOP_SIGNAL_SENT, Kind.SHUTDOWN_BEGAN, Kind.SIGNAL_REPEATED, Kind.DRAINED, Kind.SIGKILL_SENT)
    return {
        "a step of the shutdown": [len(trace.all(kind)) for kind in steps],
        "the exit code": exit_code(trace),
        "a job": job_outcomes(trace),
        "a child": child_ends(trace),
        "the flush": flush_result(trace),
        "a readiness probe": trace.time_of(Kind.PROBE_FAILED),
    }
