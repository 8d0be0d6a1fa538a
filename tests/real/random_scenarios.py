"""Seeded scenarios that mix every setting, for the model and real processes to disagree on."""

from itertools import count
from random import Random

import sim
from sim.analysis.outcomes import child_ends, exit_code, flush_result, job_outcomes
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting, settings
from sim.trace.events import Kind
from sim.units import NEVER, SECOND

_BASE = sim.change(Scenario(), {"traffic.a.rate": 1, "traffic.b.rate": 1})
_CHOICES = {key: each.kind.choices for key, each in settings(_BASE).items() if each.kind.choices}
_SIGNALS = ["SIGTERM"] * 5 + ["SIGINT", "SIGQUIT", "SIGHUP"]
# Most of these keep the shutdown from ever beginning, and then nothing else is put to the test.
_RARE = ("pod.stop_signal", "service.graceful_signal", "service.fast_signal", "service.pipe_", "service.handler_delay")
_MARGIN = 0.1  # seconds
_NUDGED = (
    *("pod.pre_stop", "service.handler_delay", "service.lock_taken_at", "service.lock_held_for"),
    *("service.keep_serving", "service.drain_deadline", "service.flush_limit", "jobs.lease", "children.wait_limit"),
    "routing.propagation",
)


def random_scenario(seed):
    """The first draw that is no race. The model alone decides that, before anything runs."""
    drawn = (_draw(Random(f"{seed}/{attempt}"), seed) for attempt in count())
    return next(scenario for scenario in drawn if not is_a_race(scenario))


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
        "routing.probe_period": 1,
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
            f"traffic.{name}.in_flight": chance.randint(0, 30),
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
    }
    chosen = {key: v for key, v in sometimes.items() if chance.random() < (0.1 if key.startswith(_RARE) else 0.35)}
    if "keep-alive" in always.values():  # who comes first, a repeated SYN or an open connection, is up to the kernel
        chosen.pop("service.backlog", None)
    return sim.change(_BASE, always | chosen)


def is_a_race(scenario):
    """Only requests can be too close to call. So a tenth of a second must decide nothing else."""
    if scenario.service.handler == "signalfd" and scenario.service.forgot_to_block != "nobody":
        return True  # Linux wakes the reader and the forgetful thread, and either may get there first
    story = _story(scenario)
    return any(_story(sim.change(scenario, change)) != story for change in _nudges(scenario))


def _nudges(scenario):
    for by in (-_MARGIN, _MARGIN):
        for key in _NUDGED:
            value = setting(scenario, key).held
            if isinstance(value, int) and value < NEVER and (value or by > 0):
                yield {key: max(0.001, round(value / SECOND + by, 3))}
        for number, extra in enumerate(scenario.signals):
            times = [{"at": each.at / SECOND, "signal": each.signal} for each in scenario.signals]
            times[number]["at"] = max(0, round(extra.at / SECOND + by, 3))
            yield {"signals": times}


def _story(scenario):
    trace = sim.simulate(scenario)
    steps = [
        len(trace.all(kind))
        for kind in (Kind.STOP_SIGNAL_SENT, Kind.SHUTDOWN_BEGAN, Kind.SIGNAL_REPEATED, Kind.DRAINED, Kind.SIGKILL_SENT)
    ]
    return (
        job_outcomes(trace),
        child_ends(trace),
        exit_code(trace),
        flush_result(trace),
        steps,
        trace.time_of(Kind.PROBE_FAILED),
    )
