"""The comparison's power: one setting is changed in one run only, and a plain difference must never agree.

The changed run keeps the label of the unchanged scenario, as a fault in the model or in the real service would. So
the comparison has to find the change in what happened, and cannot read it from the settings.
"""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

import sim
from sim.analysis.checks import failed_checks
from sim.analysis.compare import compare
from sim.analysis.outcomes import count_requests
from sim.reading.values import Count, Number
from sim.scenario.durations import Duration, WholeSeconds
from sim.scenario.schema import Scenario
from sim.scenario.settings import settings
from sim.scenario.shares import Share
from tests.analysis.shaking import shaken

_COMMON = {
    "pod.grace": 8,
    "routing.propagation": 1,
    "traffic.api": {"rate": 30, "duration": {"mean": 1}},
    "service.keep_serving": 1.5,
    "service.drain_deadline": 4,
}
_POOLED = {"traffic.api.connection": "keep-alive", "traffic.api.idle_connections": 3, "service.keep_alive": "silent"}
# Each of these scenarios exercises other settings. Every setting makes a plain difference in at least one.
BASES = {
    "queue": {"service.concurrency": 15, "traffic.api.in_flight": 30},
    "backlog": {"service.concurrency": 10, "service.serve_backlog": False, "routing.retry": "idempotent"},
    "pool": _POOLED | {"routing.notices_close": 0.5, "routing.proxies": 2, "traffic.api.idle_connections": 20},
    "pool and queue": _POOLED | {"service.concurrency": 25, "service.keep_alive": "keep"},
    "streams": {
        "traffic.api": {"rate": 10, "in_flight": 10, "duration": 20, "connection": "stream"},
        "pod.pre_stop": 1,
        "routing.propagation": 2,
    },
    "probed": {"routing.removed_by": "readiness", "routing.probe_period": 1, "routing.probe_threshold": 1},
    "jobs": {
        "jobs": {"consumers": 2, "duration": 3, "lease": 1, "idempotent": False, "on_stop": "finish"},
        "children": {"count": 2},
        "service.handler": "sigwait",
        "signals": [{"at": 1}],
    },
    "interrupted": {"signals": [{"at": 1, "signal": "SIGINT"}]},
    "killed": {
        "pod.grace": 3,
        "jobs": {"consumers": 2, "duration": 2.8, "ack_takes": 0.5, "idempotent": False, "on_stop": "finish"},
    },
    "sidecar": {"sidecar": {"kind": "ordinary", "exit_takes": 2}, "service.flush": 10, "service.pipe_full": True},
    "flag": {"service.handler": "flag", "service.waits_in": "read", "service.sa_restart": False},
    "lock": {"service.handler": "unsafe", "service.lock_taken_at": 0, "pod.pre_stop": 0.5, "service.pipe_blocks": True},
    "deaf": {"service.handler": "flag", "service.waits_in": "read"},
    "no heartbeat": {"jobs": {"consumers": 1, "duration": 3, "lease": 4, "heartbeat": "never", "idempotent": False}},
    "no handler": {"service.handler": "none"},
    "blocking pipe": {"service.pipe_blocks": True},
}
_LISTS = {
    "signals": [[], [{"at": 0.5, "signal": "SIGKILL"}]],
    "faults": [[{"at": 0, "kind": "child-hangs"}], [{"at": 0, "kind": "telemetry-down"}]],
}
# The changes that are also played on real processes.
ON_REAL_PROCESSES = [
    ("queue", "service.serve_backlog", False),
    ("queue", "service.concurrency", 30),
    ("queue", "service.at_deadline", "cut"),
    ("backlog", "routing.retry", "none"),
    ("backlog", "service.admission", "reject"),
    ("pool", "routing.per_request", True),
    ("pool", "service.keep_alive", "announce"),
    ("pool and queue", "service.keep_alive", "silent"),
    ("streams", "service.end_streams", False),
    ("jobs", "jobs.heartbeat", "never"),
]


class Trial(NamedTuple):
    base: str
    key: str
    value: object
    is_plain: bool
    verdict: str


def base(name, seed=0):
    return sim.change(sim.change(Scenario(), _COMMON), BASES[name] | {"seed": seed})


def other_values(setting):
    """Other values to try. They follow from the setting's kind, so a new setting is tried without being named here."""
    if setting.key in _LISTS:
        return _LISTS[setting.key]
    if setting.kind.choices:
        return setting.kind.choices
    for kind, values in (
        (Share, ["0%", "100%"]),
        (WholeSeconds, [2, 20]),
        (Duration, [0.2, 6]),
        (Count | Number, [0, 3, 40]),
    ):
        if isinstance(setting.kind, kind):
            return values
    raise NotImplementedError(f"say which other values {setting.key} can take")


def plainly_differ(a, b):
    """Whether two exact runs of the model differ in their checks or losses. The comparison is not asked."""
    lost = [count_requests(run)["lost"] for run in (a, b)]
    return failed_checks(a) != failed_checks(b) or abs(lost[0] - lost[1]) > max(2, 0.03 * len(a.requests))


def changes_of(scenario):
    for key, setting in settings(scenario).items():
        for value in other_values(setting):
            try:
                changed = sim.change(scenario, {key: value})
            except sim.InputError:
                continue  # the value is out of this setting's bounds
            if changed != scenario:
                yield key, value, changed


def verdict_on(model, other):
    """Compare the runs as if they had one scenario. The grace and the checks' limits stay, as checks read them."""
    pod = replace(model.scenario.pod, grace=other.scenario.pod.grace)
    label = replace(model.scenario, pod=pod, checks=other.scenario.checks)
    return compare(model, replace(other, scenario=label)).verdict


def trials(speeds, seeds):
    for seed in seeds:
        for name in BASES:
            model = sim.simulate(base(name, seed))
            for key, value, changed in changes_of(model.scenario):
                if plainly_differ(model, sim.simulate(changed)):
                    for speed in speeds:
                        other = shaken(changed, speed)
                        yield Trial(name, key, value, plainly_differ(model, other), verdict_on(model, other))


def real_trials(play, changes=ON_REAL_PROCESSES):
    for name, key, value in changes:
        model, real = sim.simulate(base(name)), play(sim.change(base(name), {key: value}), 10)
        yield Trial(name, key, value, plainly_differ(model, real), verdict_on(model, real))


def report(where, tried):
    plain = [trial for trial in tried if trial.is_plain]
    verdicts = Counter(trial.verdict for trial in plain)
    for trial in plain:
        if trial.verdict == "agree":
            print(f"  unnoticed: {trial.key} = {trial.value} in {trial.base}")
    print(
        f"{len(plain):,} plainly different pairs {where}, from {len({trial.key for trial in plain})} settings: "
        f"{verdicts['agree']} agree, {verdicts['inconclusive']} inconclusive, {verdicts['differ']:,} differ"
    )
    return not verdicts["agree"]
