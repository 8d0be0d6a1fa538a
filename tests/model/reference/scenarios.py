"""Small, crowded scenarios: few workers, short backlogs, and a shutdown that nearly always begins.

Every time is a small number of ticks, so that things often fall on one instant. With a tick of half a second,
completions tie with deadlines and with the kubelet. With a tick of one microsecond, arrivals tie with all of them too.
"""

from random import Random

import sim
from sim.scenario.schema import Scenario
from sim.scenario.settings import settings

HALF_A_SECOND, A_MICROSECOND = 0.5, 1e-6
_SETTINGS = settings(sim.change(Scenario(), {"traffic.a.rate": 1}))


def choices(key):
    """A setting's values, taken from the schema so that a new value is tested as soon as it exists."""
    return list(_SETTINGS[key].kind.choices)


class Dice(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.tick = self.choice([HALF_A_SECOND, A_MICROSECOND])

    def chance(self, share):
        return self.random() < share

    def ticks(self, least, most, never=0.0):
        return "never" if self.chance(never) else self.randint(least, most) * self.tick

    def ticks_or_a_range(self, most, never=0.0):
        return {"min": 0, "max": self.ticks(1, most)} if self.chance(0.5) else self.ticks(0, most, never)

    def any_of(self, key):
        return self.choice(choices(key))


def scenario(seed):
    dice = Dice(seed)
    classes = "abc"[: dice.randint(1, 3)]
    tables = {
        "seed": seed,
        "pod": {"grace": dice.randint(2, 12) if dice.tick == HALF_A_SECOND else 1, "pre_stop": dice.ticks(0, 4)},
        "routing": _routing(dice),
        "traffic": {name: _traffic(dice, len(classes)) for name in classes},
        "service": _service(dice),
        "signals": _signals(dice),
    }
    if dice.chance(0.15):
        tables["sidecar"] = {"kind": dice.choice(["ordinary", "native"]), "exit_takes": dice.ticks(0, 12)}
    if dice.chance(0.15):
        tables["jobs"] = {"consumers": 1, "duration": 1.5, "ack_takes": 0.5, "on_stop": dice.any_of("jobs.on_stop")}
    if dice.chance(0.1):
        tables["pod"]["entrypoint"] = dice.any_of("pod.entrypoint")
    if dice.chance(0.03):
        tables["service"] |= {"handler": "none", "runtime": dice.any_of("service.runtime")}
    if dice.tick == A_MICROSECOND:
        # The kubelet counts in seconds, and would let a million requests pass before its own SIGKILL.
        tables["signals"].append({"at": dice.ticks(8, 30), "signal": "SIGKILL"})
    return sim.change(Scenario(), tables)


def _routing(dice):
    routing = {
        "proxies": dice.randint(1, 3),
        "propagation": dice.ticks_or_a_range(12),
        "retry": dice.any_of("routing.retry"),
        "per_request": dice.chance(0.2),
        "notices_close": dice.ticks(0, 4, never=0.15),
    }
    if dice.tick == HALF_A_SECOND and dice.chance(0.3):
        routing |= {"removed_by": dice.any_of("routing.removed_by"), "probe_period": 1, "probe_threshold": 2}
    return routing


def _traffic(dice, classes):
    duration = dice.ticks_or_a_range(dice.choice([2, 6, 16]), never=0.1)
    connection = dice.choice(["keep-alive", *choices("traffic.a.connection")])
    in_a_tick = dice.choice([0, 0.5, 1, 1, 2 if dice.tick == HALF_A_SECOND else 0.25])
    if dice.tick == A_MICROSECOND and connection in ("keep-alive", "direct"):
        # The limit on requests counts on these coming for the whole grace, and would refuse a faster rate.
        in_a_tick = 0.48 / classes
    return {
        "in_flight": "steady" if duration != "never" and dice.chance(0.2) else dice.randint(0, 5),
        "rate": round(in_a_tick / dice.tick),
        "duration": duration,
        "connection": connection,
        "idle_connections": dice.randint(0, 3),
        "idempotent": dice.chance(0.6),
    }


def _service(dice):
    return {
        "keep_serving": dice.ticks(0, 6, never=0.03),
        "admission": dice.any_of("service.admission"),
        "keep_alive": dice.any_of("service.keep_alive"),
        "end_streams": dice.chance(0.7),
        "concurrency": dice.choice([0, 1, 2, 3, 5]),
        "backlog": dice.choice([0, 1, 3, 100]),
        "serve_backlog": dice.chance(0.5),
        "drain_deadline": dice.ticks(0, 16, never=0.15),
        "at_deadline": dice.any_of("service.at_deadline"),
        "second_signal": dice.any_of("service.second_signal"),
        "close_dependencies": "first" if dice.chance(0.12) else "last",
        "flush": dice.ticks(0, 4),
        "flush_limit": dice.ticks(0, 6),
    }


def _signals(dice):
    further = dice.choice([0, 0, 1, 2 if dice.tick == HALF_A_SECOND else 1])
    return [{"at": dice.ticks(0, 14), "signal": dice.choice(["SIGTERM"] * 3 + ["SIGKILL"])} for _ in range(further)]
