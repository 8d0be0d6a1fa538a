"""Events: everything in a run except its requests, which have rows of their own."""

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct

from sim.units import Micros

EventId = int

# Subjects that every producer names alike. Others are "sh", "init", "launcher", "pause", "child-1", "job-1", "proxy-1".
APP = "app"
POD = "pod"
SIDECAR = "sidecar"


class Kind(StrEnum):
    """What happened. The comments say which further fields an event of the kind fills."""

    # The kubelet. The subject is POD for the app's container, or SIDECAR.
    POD_DELETED = "pod-deleted"  # time 0; detail: what will take the pod out of routing, as in `routing.removed_by`
    HOOK_STARTED = "hook-started"
    HOOK_ENDED = "hook-ended"  # detail: done | failed | overran
    STOP_SIGNAL_SENT = "stop-signal-sent"  # signal; value: when SIGKILL is due
    SIGKILL_SENT = "sigkill-sent"
    CONTAINER_EXITED = "container-exited"  # value: exit code
    PROBE_FAILED = "probe-failed"  # value: failures in a row

    # What the scenario itself injects
    EXTRA_SIGNAL_SENT = "extra-signal-sent"  # subject: POD; signal
    FAULT = "fault"  # subject: a child, or APP; detail: the kind of fault

    # Routing
    ENDPOINT_REMOVED = "endpoint-removed"  # subject: POD; detail: deletion | readiness | exit
    PROXY_CAUGHT_UP = "proxy-caught-up"  # subject: the proxy

    # The kernel. The subject is a process.
    PROCESS_STARTED = "process-started"  # detail: its parent, if it has one; value: PID
    PROCESS_REPLACED = "process-replaced"  # detail: the shell that called exec
    PROCESS_STOPPED = "process-stopped"  # signal
    PROCESS_CONTINUED = "process-continued"
    PROCESS_EXITED = "process-exited"  # value: exit code; signal, if one killed it
    PROCESS_REAPED = "process-reaped"  # detail: by whom
    THREAD_STARTED = "thread-started"  # thread; detail: the thread whose mask it inherits
    THREAD_CHOSEN = "thread-chosen"  # thread, signal; detail: addressed | main | same-as-last | next
    THREAD_STUCK = "thread-stuck"  # thread; detail: lock | pipe
    ACTION_SET = "action-set"  # signal; detail: default | ignore | handler | handler-restart
    SIGNAL_BLOCKED = "signal-blocked"  # thread, signal
    SIGNAL_UNBLOCKED = "signal-unblocked"  # thread, signal
    SIGNAL_SENT = "signal-sent"  # signal; thread, if one is addressed; detail: the sender
    SIGNAL_DROPPED = "signal-dropped"  # signal; detail: ignored | harmless | pid-1; thread, if one had taken it
    SIGNAL_PENDING = "signal-pending"  # signal; thread, if it waits for that thread alone
    SIGNAL_MERGED = "signal-merged"  # the same fields as SIGNAL_PENDING
    SIGNAL_DISCARDED = "signal-discarded"  # signal, which leaves every pending set
    SIGNAL_TAKEN = "signal-taken"  # thread, signal; detail: the pending set that it left, thread | process
    HANDLER_RAN = "handler-ran"  # thread, signal
    CALL_ENTERED = "call-entered"  # thread; detail: the call; signal: the awaited ones, with spaces between
    CALL_RETURNED = "call-returned"  # thread; detail: the call; signal, from sigwait and signalfd
    CALL_INTERRUPTED = "call-interrupted"  # thread; detail: the call, which fails with EINTR
    CALL_RESTARTED = "call-restarted"  # thread; detail: the call, which goes on waiting

    # The app. The subject is APP.
    LOCK_TAKEN = "lock-taken"
    LOCK_RELEASED = "lock-released"
    WAKE_BYTE_LOST = "wake-byte-lost"
    EINTR_RETRIED = "eintr-retried"  # thread; detail: the call
    SHUTDOWN_BEGAN = "shutdown-began"  # value: when the drain deadline is due, if there is one
    SIGNAL_REPEATED = "signal-repeated"  # detail: ignore | shorten | restart
    STATE_ENTERED = "state-entered"  # detail: QUIESCING | DRAINING | FINALIZING | EXITED
    READINESS_FAILED = "readiness-failed"
    READINESS_UNKNOWN = "readiness-unknown"  # a probe found no readiness path, and asked for work instead
    CLOSE_ANNOUNCED = "close-announced"  # answers now carry `Connection: close`
    ADMISSION_CLOSED = "admission-closed"  # detail: close | reject | stop-accepting
    IDLE_CONNECTIONS_CLOSED = "idle-connections-closed"
    CONNECTIONS_OPEN = "connections-open"  # as a probe counts them at a signal; detail: idle | silent; value
    STREAMS_ENDED = "streams-ended"
    DEADLINE_REACHED = "deadline-reached"
    DRAINED = "drained"
    DEPENDENCIES_CLOSED = "dependencies-closed"
    CHILDREN_TIMED_OUT = "children-timed-out"
    FLUSH_STARTED = "flush-started"
    FLUSH_ENDED = "flush-ended"  # detail: done | timed-out

    # Jobs. The subject is the job.
    JOB_FETCHED = "job-fetched"  # value: the consumer, from 1
    JOB_EFFECT = "job-effect"  # detail: here | elsewhere
    JOB_EFFECT_SKIPPED = "job-effect-skipped"  # the idempotency key was known; detail: here | elsewhere
    JOB_ACKED = "job-acked"  # detail: here | elsewhere
    JOB_RELEASED = "job-released"  # back in the queue at once
    JOB_DROPPED = "job-dropped"  # the work stopped and the queue was not told; detail: abandoned | died
    HEARTBEAT_STOPPED = "heartbeat-stopped"  # the work goes on, but its lease is no longer renewed
    LEASE_EXPIRED = "lease-expired"
    JOB_REDELIVERED = "job-redelivered"
    JOB_LOST = "job-lost"


class Event(Struct, gc=False, omit_defaults=True, tag="event"):
    """One flat record. Its id is its place in the trace; those before POD_DELETED describe the pod as it was."""

    id: EventId
    at: Micros
    kind: Kind
    subject: str
    cause: EventId | None = None
    thread: str = ""
    signal: str = ""
    detail: str = ""
    value: int | None = None


class Recorder:
    """Numbers and stamps events as they happen."""

    def __init__(self, now: Callable[[], Micros]) -> None:
        self.now = now
        self.events: list[Event] = []

    def record(
        self,
        kind: Kind,
        subject: str,
        cause: EventId | None = None,
        thread: str = "",
        signal: str = "",
        detail: str = "",
        value: int | None = None,
    ) -> EventId:
        number = len(self.events)
        self.events.append(Event(number, self.now(), kind, subject, cause, thread, signal, detail, value))
        return number
