"""The case for one seed: what the interviewer says, what they keep back, and a design that solves it."""

from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

from sim.message import Message
from sim.model.pod import simulate
from sim.scenario.schema import Scenario
from sim.scenario.settings import Setting, change, settings
from sim.trace.trace import Trace

Design = Mapping[str, Any]  # dotted keys, as `--set` takes them

UPLOADS, EXPORTS, STREAMS = 10, 5, 8
ANNOUNCING = 2  # seconds of `Connection: close` that empty the proxies' pools
SPARE = 1  # the seconds of margin that the model design leaves at each step

# The settings that the candidate decides, each with the values that the inherited code may start with. The case fixes
# every other setting.
INHERITED: dict[str, list[Any]] = {
    "pod.entrypoint": ["script", "shell-dash", "init-script", "exec"],
    "service.graceful_signal": ["SIGTERM"],
    "service.handler": ["none", "unsafe"],
    "service.second_signal": ["restart", "ignore"],
    "service.fail_readiness": [False, True],
    "service.keep_serving": [0],
    "service.admission": ["open", "stop-accepting"],
    "service.keep_alive": ["keep", "silent"],
    "service.end_streams": [False],
    "service.drain_deadline": ["never"],
    "service.close_dependencies": ["first", "last"],
    "jobs.on_stop": ["finish"],
    "jobs.ack": ["before", "after"],
    "jobs.idempotent": [False, True],
    "children.forward": [False, True],
    "children.reap": ["once", "never", "loop"],
    "children.wait_limit": ["never"],
    "service.flush_limit": ["never"],
}

_RUNTIMES: dict[str, Design] = {
    "plain": {},
    "retrying": {"service.retries_eintr": True, "children.inherit_mask": True},
    "early-thread": {"service.forgot_to_block": "worker-1"},
}
_CONNECTIONS: dict[str, Design] = {
    "plain": {},
    "pooled": {
        "traffic.pooled": {"rate": 30, "duration": "20ms", "connection": "keep-alive", "idle_connections": 2},
        "routing.notices_close": "500ms",
    },
    "streams": {"traffic.streams": {"in_flight": STREAMS, "duration": "never", "connection": "stream"}},
}


class Case(NamedTuple):
    """The facts about the pod that the interview is about. Times are in whole seconds."""

    seed: int
    # The question states these.
    grace: int
    in_flight: int
    children: int
    # The interviewer gives these only when asked.
    stop_signal: str
    hook: int
    connections: str
    lag: int
    retry: str
    upload: int
    job: int
    child_exit: int
    runtime: str
    flush: int

    def question(self) -> Message:
        return Message("interview.question", grace=self.grace, in_flight=self.in_flight, children=self.children)

    def facts(self) -> dict[str, Message]:
        """What each of the nine good questions reveals."""
        return {
            "who-signals": Message("interview.fact.signal", signal=self.stop_signal),
            "who-spends": Message("interview.fact.hook" if self.hook else "interview.fact.no-hook", hook=self.hook),
            "in-flight": Message(f"interview.fact.connections.{self.connections}", seconds=ANNOUNCING),
            "refusal": Message(f"interview.fact.retry.{self.retry}", lag=self.lag),
            "durations": Message("interview.fact.durations", upload=self.upload),
            "ownership": Message("interview.fact.jobs", job=self.job),
            "children": Message("interview.fact.children", takes=self.child_exit),
            "runtime": Message(f"interview.fact.runtime.{self.runtime}"),
            "success": Message("interview.fact.success", flush=self.flush),
        }

    def scenario(self, design: Design) -> Scenario:
        """The pod as it really is, running `design`."""
        ordinary = self.in_flight - UPLOADS - EXPORTS - STREAMS * (self.connections == "streams")
        world = {
            "name": "interview",
            "seed": self.seed,
            "pod": {"grace": self.grace, "pre_stop": self.hook, "stop_signal": self.stop_signal},
            "routing": {"proxies": 2, "propagation": self.lag, "retry": self.retry},
            "traffic.api": {"in_flight": ordinary, "rate": 30, "duration": {"min": "100ms", "max": "3s"}},
            "traffic.uploads": {"in_flight": UPLOADS, "rate": 5, "duration": self.upload, "idempotent": False},
            "traffic.exports": {"in_flight": EXPORTS, "duration": "10m"},
            "jobs": {"consumers": 1, "duration": self.job},
            "children": {"count": self.children, "exit_takes": self.child_exit},
            "service.flush": self.flush,
        }
        return change(Scenario(), {**world, **_CONNECTIONS[self.connections], **_RUNTIMES[self.runtime], **design})

    def choices(self, design: Design) -> list[Setting]:
        """The settings that the candidate decides. The others are left out, since they would give hidden facts away."""
        known = settings(self.scenario({**self.starting_design(), **design}))
        return [known[key] for key in INHERITED]

    def model_run(self) -> Trace:
        return simulate(self.scenario(self.model_design()))

    def starting_design(self) -> Design:
        dice = Random(f"inherited/{self.seed}")
        return {key: dice.choice(values) for key, values in INHERITED.items()}

    def model_design(self) -> Design:
        """The textbook answer, with this case's figures."""
        wait_limit, flush_limit = self.child_exit + SPARE, self.flush + SPARE
        routing_lags = self.lag + SPARE - self.hook if self.retry == "none" else 0
        return {
            "pod.entrypoint": "exec",
            "service.graceful_signal": self.stop_signal,
            "service.handler": "self-pipe",
            "service.second_signal": "ignore",
            "service.fail_readiness": True,
            "service.keep_serving": max(routing_lags, ANNOUNCING if self.connections == "pooled" else 0),
            "service.admission": "close",
            "service.keep_alive": "announce",
            "service.end_streams": True,
            "service.drain_deadline": self.grace - self.hook - wait_limit - flush_limit - SPARE,
            "service.close_dependencies": "last",
            "jobs.on_stop": "finish-or-release",
            "jobs.ack": "after",
            "jobs.idempotent": True,
            "children.forward": True,
            "children.reap": "loop",
            "children.wait_limit": wait_limit,
            "service.flush_limit": flush_limit,
        }


def draw_case(seed: int) -> Case:
    dice = Random(f"interview/{seed}")
    grace = dice.choice([30, 30, 35, 40, 45])
    case = Case(
        seed=seed,
        grace=grace,
        in_flight=dice.randrange(150, 301, 10),
        children=dice.randint(2, 4),
        stop_signal=dice.choice(["SIGTERM", "SIGTERM", "SIGTERM", "SIGQUIT", "SIGINT"]),
        hook=dice.choice([0, 2, 3, 5, 8]),
        connections=dice.choice(list(_CONNECTIONS)),
        lag=dice.randint(4, 10),
        retry=dice.choice(["none", "none", "connect", "status"]),
        upload=0,
        job=dice.choice([dice.randint(4, 8), dice.randrange(60, 121, 10)]),
        child_exit=dice.randint(1, 4),
        runtime=dice.choice(list(_RUNTIMES)),
        flush=dice.randint(1, 3),
    )
    # Uploads take nearly all the time that is left, so that a guessed deadline is seldom right.
    design = case.model_design()
    return case._replace(upload=design["service.drain_deadline"] - design["service.keep_serving"] - dice.randint(1, 3))
