"""Every key of a scenario, with its bounds, description and default. The form and the docs are made from this."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Struct

from sim import linux
from sim.reading.names import plain
from sim.reading.tables import ListOf, NamedTables, Table, flatten
from sim.reading.values import Choice, Count, Number, SignalName, Text, Value
from sim.scenario.distributions import Drawn
from sim.scenario.durations import Duration, WholeSeconds
from sim.scenario.shares import Share
from sim.units import MILLISECOND, NEVER, SECOND, Micros

MAX_REQUESTS = 2_000_000


class Omitted(StrEnum):
    """The default of a key that was left out. It equals the written word, but `is` tells the two apart."""

    IN_FLIGHT = "steady"


class NoneInFlight(int):
    """An omitted `in_flight` where no steady state can be run. It equals 0, but its type tells the two apart."""


class InFlight(Count):
    def read(self, written: Any) -> Any:
        return "steady" if plain(str(written)) == "steady" else super().read(written)

    def write(self, value: Any) -> Any:
        return "steady" if value == "steady" else int(value)


class Changes(Value):
    """Dotted keys and their values, as `--set` takes them."""

    def read(self, written: Any) -> Any:
        return dict(flatten(written, _is_setting))


def _is_setting(dotted: str) -> bool:
    """A setting has two parts, as in `pod.grace`, or three, as in `traffic.api.rate`."""
    return dotted.count(".") >= (2 if plain(dotted).startswith("traffic") else 1)


# Stopping and continuing a process belongs to the signal lab.
_SENDABLE = ["SIGTERM", "SIGINT", "SIGQUIT", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGWINCH", "SIGPWR", "SIGRTMIN"]
CATCHABLE = SignalName(_SENDABLE)
ANY_SIGNAL = SignalName([*_SENDABLE, "SIGKILL"])
FIXED = Duration()
LIMIT = Duration(endless=True)
DRAWN = Duration(drawn=True)
MAY_HANG = Duration(drawn=True, endless=True)

Entrypoint = Literal[
    "exec",
    "script-exec",
    "script",
    "shell-dash",
    "shell-bash",
    "init",
    "init-script",
    "launcher",
    "launcher-bash",
    "trap-wait",
    "trap-wait-twice",
]
Retry = Literal["none", "connect", "idempotent", "status", "all-errors", "any-method"]


class Pod(Struct, frozen=True):
    grace: Annotated[
        Micros, WholeSeconds(), "terminationGracePeriodSeconds, or the value in the delete request, which replaces it."
    ] = 30 * SECOND
    pre_stop: Annotated[Drawn, MAY_HANG, "How long the preStop hook runs. It spends the same grace."] = 0
    pre_stop_fails_after: Annotated[
        Micros, LIMIT, "When the hook fails, if it still runs then. The stop signal follows at once."
    ] = NEVER
    stop_signal: Annotated[linux.Signal, ANY_SIGNAL, "What the kubelet sends after the hook."] = "SIGTERM"
    entrypoint: Annotated[Entrypoint, "What the container starts: the app itself, or a wrapper around it."] = "exec"
    share_pid_namespace: Annotated[bool, "shareProcessNamespace: the pause process is PID 1, not the entry point."] = (
        False
    )


class Routing(Struct, frozen=True):
    proxies: Annotated[int, Count(1, 1000), "How many proxies share the arrivals, evenly."] = 1
    propagation: Annotated[
        Drawn, DRAWN, "From the pod's removal until a proxy opens no more connections to it. Drawn for each proxy."
    ] = 0
    retry: Annotated[
        Retry,
        "What a proxy sends elsewhere: nothing; refused connections; also idempotent requests that were reset; "
        "also idempotent ones that got a 503; also any that was reset on a new connection; all these, for any method.",
    ] = "none"
    per_request: Annotated[bool, "A proxy that has caught up also stops using its open connections."] = False
    notices_close: Annotated[
        Micros, LIMIT, "How long a proxy takes to notice that an idle connection was closed without a word."
    ] = MILLISECOND
    removed_by: Annotated[
        Literal["deletion", "readiness", "exit"],
        "What takes the pod out of routing: in a rollout, the deletion; in a liveness restart, the readiness probe; "
        "in a node-pressure eviction, only the container's exit.",
    ] = "deletion"
    probe_period: Annotated[Micros, WholeSeconds(least=SECOND), "Time between two readiness probes."] = 10 * SECOND
    probe_threshold: Annotated[int, Count(1, 1000), "Failed probes in a row that make the pod not ready."] = 3


class Traffic(Struct, frozen=True):
    in_flight: Annotated[
        int | Literal["steady", Omitted.IN_FLIGHT],
        InFlight(0, MAX_REQUESTS),
        'Requests running at time 0, with `duration` left. "steady" derives both from the rate and the durations. '
        "If it is left out, a class that never ends has 0, and so has one whose steady state is too large to run.",
    ] = Omitted.IN_FLIGHT
    rate: Annotated[float, Number(0, 1_000_000), "Poisson arrivals a second at this one pod."] = 0
    duration: Annotated[Drawn, MAY_HANG, "How long a request takes."] = SECOND
    connection: Annotated[
        Literal["new", "keep-alive", "direct", "stream"],
        "A new connection through a proxy; a proxy's pooled one; a client that no routing steers; a long-lived stream.",
    ] = "new"
    idle_connections: Annotated[
        int, Count(0, 100_000), "With keep-alive: idle connections that each proxy holds at time 0."
    ] = 10
    idempotent: Annotated[bool, "Whether a request may be sent again after it was begun."] = True


class Service(Struct, frozen=True):
    handler: Annotated[
        Literal["self-pipe", "sigwait", "signalfd", "flag", "unsafe", "none"],
        "How the app learns of the signal: a handler that wakes the loop through a pipe; a thread in sigwait or on a "
        "signalfd; a handler that only sets a flag; one that does the cleanup itself; not at all.",
    ] = "self-pipe"
    runtime: Annotated[
        Literal["plain", "go", "jvm"],
        "What becomes of a signal for which the app has no code. C, Python and Node leave it to the kernel; "
        "Go and the JVM exit at once, even as PID 1.",
    ] = "plain"
    sa_restart: Annotated[bool, "Whether the handler is installed with SA_RESTART."] = True
    waits_in: Annotated[
        str,
        Choice(call for call in linux.CALLS if call not in ("sigwait", "signalfd")),
        "The call in which the main loop blocks.",
    ] = "epoll_wait"
    retries_eintr: Annotated[bool, "The runtime repeats a call after EINTR, so the loop never sees it."] = False
    graceful_signal: Annotated[linux.Signal, CATCHABLE, "The signal that starts a graceful shutdown."] = "SIGTERM"
    fast_signal: Annotated[
        str, SignalName(["none", *_SENDABLE]), "Another signal, which the app takes for: exit with 0 at once."
    ] = "none"
    handler_delay: Annotated[Micros, LIMIT, "How long after time 0 the app, already ready, sets up its signals."] = 0
    main_blocks_signal: Annotated[bool, "The main thread blocks the signal, so a handler runs on a worker."] = False
    forgot_to_block: Annotated[
        Literal["nobody", "main", "worker-1", "worker-2"],
        "With sigwait or signalfd: the thread that leaves the signal unblocked. "
        "worker-1 is older than the waiting thread, worker-2 younger.",
    ] = "nobody"
    lock_taken_at: Annotated[
        Micros, LIMIT, "With an unsafe handler: when the main thread takes the lock that the handler needs too."
    ] = NEVER
    lock_held_for: Annotated[Micros, FIXED, "How long the main thread holds that lock."] = SECOND
    pipe_full: Annotated[bool, "The self-pipe is full when the signal lands."] = False
    pipe_blocks: Annotated[bool, "The self-pipe lacks O_NONBLOCK."] = False
    fail_readiness: Annotated[bool, "Whether the readiness endpoint fails once shutdown begins."] = True
    keep_serving: Annotated[Micros, LIMIT, "How long the app serves on after the signal, before admission closes."] = 0
    admission: Annotated[
        Literal["close", "reject", "stop-accepting", "open"],
        "How new work is kept out: close the listener; answer 503; leave it open and accept no more; not at all.",
    ] = "close"
    keep_alive: Annotated[
        Literal["announce", "silent", "keep"],
        "Send `Connection: close` from the signal on, and close idle connections with admission; "
        "close them without a word; or serve them and wait for them.",
    ] = "announce"
    end_streams: Annotated[bool, "Tell streams to end when admission closes."] = True
    concurrency: Annotated[int, Count(0, 100_000), "Requests that can run at once; 0 for no limit."] = 0
    backlog: Annotated[int, Count(0, 65_535), "The listen backlog. Linux holds one connection more than this."] = 4096
    serve_backlog: Annotated[bool, "Accept what waits in the backlog before admission closes."] = True
    drain_deadline: Annotated[
        Micros, LIMIT, "When unfinished work is cancelled. Counted from the signal, so it includes keep_serving."
    ] = 25 * SECOND
    at_deadline: Annotated[
        Literal["answer", "cut"],
        "What unfinished requests get at the drain deadline: a 503; or, from most real servers, a closed connection.",
    ] = "answer"
    second_signal: Annotated[
        Literal["ignore", "shorten", "restart"],
        "What a repeated signal does: nothing; the deadline is now; cleanup begins again.",
    ] = "ignore"
    close_dependencies: Annotated[
        Literal["last", "first"], "Close the database and other clients after the drain, or when admission closes."
    ] = "last"
    flush: Annotated[Drawn, MAY_HANG, "How long the telemetry back end needs for the last flush."] = 0
    flush_limit: Annotated[Micros, LIMIT, "How long the app waits for the flush."] = SECOND


class Jobs(Struct, frozen=True):
    consumers: Annotated[
        int, Count(0, 1000), "Each holds a fresh job at time 0, and fetches until admission closes."
    ] = 0
    duration: Annotated[Drawn, DRAWN, "How long a job takes. Its side effect happens at the end."] = 4 * SECOND
    lease: Annotated[
        Micros, Duration(least=MILLISECOND), "How long the queue waits for a sign of life before it redelivers."
    ] = 30 * SECOND
    heartbeat: Annotated[
        Literal["always", "until-stop", "never"], "While the lease is renewed, at each third of its length."
    ] = "always"
    ack: Annotated[Literal["after", "before"], "Acknowledge after the work, or as the job is fetched."] = "after"
    ack_takes: Annotated[Micros, FIXED, "From the side effect until the queue has the acknowledgement."] = (
        100 * MILLISECOND
    )
    idempotent: Annotated[bool, "An idempotency key keeps a second run from repeating the side effect."] = True
    on_stop: Annotated[
        Literal["finish-or-release", "finish", "abandon", "requeue"],
        "Release a job at once unless it fits the deadline; finish it even past the deadline; "
        "drop it and let the lease lapse; work until the deadline, then put it back.",
    ] = "finish-or-release"


class Children(Struct, frozen=True):
    count: Annotated[int, Count(0, 1000), "Child processes of the app."] = 0
    exit_takes: Annotated[Drawn, MAY_HANG, "How long a child takes to exit, once told."] = 500 * MILLISECOND
    forward: Annotated[bool, "Whether the app sends them SIGTERM and waits for them."] = True
    inherit_mask: Annotated[bool, "Children keep the blocked signals of the thread that started them."] = False
    reap: Annotated[
        Literal["loop", "once", "never"], "On SIGCHLD: call waitpid until none is left, call it once, or do nothing."
    ] = "loop"
    wait_limit: Annotated[Micros, LIMIT, "How long the app waits before it kills them."] = 3 * SECOND


class Sidecar(Struct, frozen=True):
    kind: Annotated[
        Literal["none", "ordinary", "native"],
        "A proxy container through which requests reach their dependencies. A native one is stopped after the app.",
    ] = "none"
    pre_stop: Annotated[Micros, LIMIT, "How long the sidecar's own preStop hook runs."] = 0
    exit_takes: Annotated[Micros, LIMIT, "How long the sidecar works on after its SIGTERM."] = 5 * SECOND


class Checks(Struct, frozen=True):
    max_cancelled: Annotated[
        float,
        Share(),
        "`drain-sufficed` fails if the drain deadline ends more than this share of the accepted requests.",
    ] = 0.1


class ExtraSignal(Struct, frozen=True):
    at: Annotated[Micros, FIXED, "When a further signal is sent to the container's main process."] = 3 * SECOND
    signal: Annotated[linux.Signal, ANY_SIGNAL, "Which signal."] = "SIGTERM"


class Fault(Struct, frozen=True):
    at: Annotated[Micros, FIXED, "When something goes wrong."] = 3 * SECOND
    kind: Annotated[Literal["child-hangs", "telemetry-down"], "What goes wrong, for good."] = "child-hangs"
    child: Annotated[int, Count(1, 1000), "Which child hangs. With no children, nothing does."] = 1


class Scenario(Struct, frozen=True):
    title: Annotated[str, Text(500), "One line that says what the scenario is about."] = ""
    group: Annotated[str, Text(100), "The heading under which a built-in scenario is listed."] = ""
    seed: Annotated[int, Count(0, 2**53), "The same seed gives the same traffic."] = 1
    pod: Pod = Pod()
    routing: Routing = Routing()
    traffic: Annotated[dict[str, Traffic], NamedTables(Traffic, 1000)] = {}
    service: Service = Service()
    jobs: Jobs = Jobs()
    children: Children = Children()
    sidecar: Sidecar = Sidecar()
    checks: Checks = Checks()
    signals: Annotated[tuple[ExtraSignal, ...], ListOf(Table(ExtraSignal), 1000), "Further signals."] = ()
    faults: Annotated[tuple[Fault, ...], ListOf(Table(Fault), 1000), "Things that go wrong at a given time."] = ()
    fix: Annotated[dict[str, Any], Changes(), "Settings that repair the scenario, as dotted keys."] = {}
    name: Annotated[str, Text(500), "What views call the scenario. By default, the name of its file."] = ""

    @property
    def sent(self) -> set[linux.Signal]:
        """The signals that come from outside the container."""
        return {self.pod.stop_signal, *(extra.signal for extra in self.signals)}
