"""Events in words: what happened, which moments matter, and why they do."""

from sim.analysis.outcomes import ended_by_deadline
from sim.message import Message
from sim.protocol.runtimes import reactions
from sim.trace.events import APP, POD, SIDECAR, Event, Kind
from sim.trace.state import Tally, moment_of
from sim.trace.trace import Trace
from sim.units import show_time

# These kinds of event have a sentence of their own for each value of `detail`.
VARIANTS: dict[Kind, tuple[str, ...]] = {
    Kind.HOOK_ENDED: ("done", "failed", "overran"),
    Kind.FAULT: ("child-hangs", "telemetry-down"),
    Kind.ENDPOINT_REMOVED: ("deletion", "readiness", "exit"),
    Kind.THREAD_CHOSEN: ("addressed", "main", "same-as-last", "next"),
    Kind.THREAD_STUCK: ("lock", "pipe"),
    Kind.ACTION_SET: ("default", "ignore", "handler", "handler-restart"),
    Kind.SIGNAL_DROPPED: ("ignored", "harmless", "pid-1"),
    Kind.SIGNAL_REPEATED: ("ignore", "shorten", "restart"),
    Kind.ADMISSION_CLOSED: ("close", "reject", "stop-accepting"),
    Kind.CONNECTIONS_OPEN: ("idle", "silent"),
    Kind.FLUSH_ENDED: ("done", "timed-out"),
    Kind.JOB_EFFECT: ("here", "elsewhere"),
    Kind.JOB_EFFECT_SKIPPED: ("here", "elsewhere"),
    Kind.JOB_ACKED: ("here", "elsewhere"),
    Kind.JOB_DROPPED: ("abandoned", "died"),
    Kind.PROCESS_EXITED: ("code", "signal"),
}

# These are small steps, mostly the kernel's. The story of a run can be told without them.
_QUIET = {
    *(Kind.PROCESS_STARTED, Kind.PROCESS_REPLACED, Kind.PROCESS_REAPED, Kind.THREAD_STARTED, Kind.THREAD_CHOSEN),
    *(Kind.ACTION_SET, Kind.SIGNAL_BLOCKED, Kind.SIGNAL_UNBLOCKED, Kind.SIGNAL_SENT, Kind.SIGNAL_PENDING),
    *(Kind.SIGNAL_TAKEN, Kind.CALL_ENTERED, Kind.CALL_RETURNED, Kind.CALL_INTERRUPTED, Kind.STATE_ENTERED),
    *(Kind.JOB_FETCHED, Kind.LOCK_RELEASED, Kind.FLUSH_STARTED, Kind.PROCESS_STOPPED, Kind.PROCESS_CONTINUED),
    *(Kind.SIGNAL_DISCARDED, Kind.CONNECTIONS_OPEN, Kind.READINESS_UNKNOWN),
}
_MOST_OF_A_KIND = 3
_WITH_A_HANDLER = ("self-pipe", "flag", "unsafe")


def _key(event: Event) -> str:
    if event.kind is Kind.PROCESS_EXITED:
        return f"{event.kind}.{'signal' if event.signal else 'code'}"
    if event.kind is Kind.POD_DELETED and event.detail in ("readiness", "exit"):
        return "stop-without-deletion" if event.detail == "readiness" else "evicted"
    known = VARIANTS.get(event.kind)
    if known is None:
        return event.kind
    return f"{event.kind}.{event.detail}" if event.detail in known else "other"


def _values(event: Event) -> dict[str, object]:
    return {
        "kind": str(event.kind),
        "subject": event.subject,
        "container": Message("event.container.sidecar" if event.subject == SIDECAR else "event.container.app"),
        "thread": event.thread,
        "signal": event.signal,
        "detail": event.detail,
        "value": "?" if event.value is None else event.value,
        "due": "∞" if event.value is None else show_time(event.value),
    }


def describe(event: Event) -> Message:
    """What happened, in a few words with no full stop."""
    return Message(f"event.{_key(event)}", **_values(event))


def narrate(event: Event, tally: Tally) -> Message:
    """What happened and why it matters, in one or two sentences."""
    if event.kind in _QUIET or _key(event) == "other":
        return Message("narration.plain", what=describe(event))
    counts = tally.at(moment_of(event))
    # Real clients get their answers a moment after the deadline, so the whole run is counted.
    if event.kind is Kind.DEADLINE_REACHED:
        counts["cancelled"] = sum(ended_by_deadline(tally.trace, each) for each in tally.trace.unserved)
    key = _special_case(event, tally.trace, counts) or _key(event)
    return Message(f"narration.{key}", **_values(event), **counts)


def _special_case(event: Event, trace: Trace, counts: dict[str, int]) -> str | None:
    """The key of another sentence, if the usual one for this event would not be true of this run."""
    scenario, is_child = trace.scenario, event.subject.startswith("child")
    cases = {
        "sidecar-exited": (Kind.CONTAINER_EXITED, event.subject == SIDECAR),
        "child-told": (Kind.HANDLER_RAN, is_child),
        "trap-ran": (Kind.HANDLER_RAN, event.subject == "sh"),
        "runtime-handler-ran": (Kind.HANDLER_RAN, event.subject == APP and _is_left_to_the_runtime(event, trace)),
        "main-process-exited": (Kind.PROCESS_EXITED, not is_child and not event.signal),
        "began-in-handler": (Kind.SHUTDOWN_BEGAN, scenario.service.handler == "unsafe"),
        "began-without-deadline": (Kind.SHUTDOWN_BEGAN, event.value is None),
        "deadline-finds-no-request": (Kind.DEADLINE_REACHED, not counts["cancelled"]),
        "deadline-cuts": (Kind.DEADLINE_REACHED, scenario.service.at_deadline == "cut"),
        "caught-up-none-left": (Kind.PROXY_CAUGHT_UP, not counts["in_flight"]),
        "effect-after-ack": (Kind.JOB_EFFECT, scenario.jobs.ack == "before" and event.detail == "here"),
    }
    return next((key for key, (kind, applies) in cases.items() if kind is event.kind and applies), None)


def _is_left_to_the_runtime(event: Event, trace: Trace) -> bool:
    service = trace.scenario.service
    own = [service.fast_signal, *([service.graceful_signal] if service.handler in _WITH_A_HANDLER else [])]
    return event.signal in reactions(trace.scenario) and (event.signal not in own or event.at < service.handler_delay)


def key_moments(trace: Trace) -> list[Event]:
    """The events that tell the story, from the deletion on. The first few jobs or children stand for all."""
    deleted = trace.first(Kind.POD_DELETED)
    last_proxy = trace.all(Kind.PROXY_CAUGHT_UP)[-1:]
    moments, seen = [], dict[tuple[str, bool], int]()
    for event in trace.events[deleted.id if deleted else 0 :]:
        if _is_quiet(trace, event) or (event.kind is Kind.PROXY_CAUGHT_UP and event not in last_proxy):
            continue
        crowd = (_key(event), event.subject in (APP, POD))
        seen[crowd] = seen.get(crowd, 0) + 1
        if seen[crowd] <= _MOST_OF_A_KIND:
            moments.append(event)
    return moments


def _is_quiet(trace: Trace, event: Event) -> bool:
    if event.kind in (Kind.CALL_RESTARTED, Kind.EINTR_RETRIED):
        began = trace.first(Kind.SHUTDOWN_BEGAN)
        return began is not None and began.id < event.id
    if event.kind is Kind.PROCESS_EXITED and event.subject == APP:
        return not event.signal  # the container's exit tells of an ordinary exit already
    if event.kind is Kind.SIGNAL_MERGED:
        return False
    return event.kind in _QUIET or event.signal == "SIGCHLD"


def turning_points(trace: Trace) -> list[Event]:
    """The shortest account of a run: the signal, what came of it, what ended the wait, and the exit."""
    steps = (
        [(Kind.STOP_SIGNAL_SENT, POD)],
        [
            (Kind.ADMISSION_CLOSED, APP),
            (Kind.SHUTDOWN_BEGAN, APP),
            (Kind.THREAD_STUCK, APP),
            (Kind.SIGNAL_DROPPED, None),
        ],
        [(Kind.SIGKILL_SENT, POD), (Kind.DEADLINE_REACHED, APP), (Kind.DRAINED, APP), (Kind.PROCESS_EXITED, APP)],
        [(Kind.CONTAINER_EXITED, POD)],
    )
    found = [next(filter(None, (trace.first(*each) for each in candidates)), None) for candidates in steps]
    return sorted(filter(None, found), key=lambda event: event.id)
