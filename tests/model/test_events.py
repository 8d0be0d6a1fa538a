"""What each kind of event says, and what may cause it. Chains of causes, lanes and narration all rely on this."""

import re

import pytest

import sim
from sim import linux
from sim.lab import run_lab
from sim.scenario.loading import built_in
from sim.trace.events import Kind
from tests.lab.linux_facts import FACTS
from tests.lab.notation import lab
from tests.running import run

PROCESS = r"(app|sh|init|launcher|pause|child-\d+)"
CONTAINER, JOB = "(pod|sidecar)", r"job-\d+"
THREAD = r"thread=(main|worker-[12]|signals|[abcw])"
SIGNAL = r"signal=SIG[A-Z0-9+]+"
CALL = f"detail=({'|'.join(linux.CALLS)})"
NUMBER = r"value=\d+"
NOTHING = "nothing"

LEARNT_OF_THE_SIGNAL = "handler-ran call-interrupted call-returned"
STOPPED_SERVING = "shutdown-began deadline-reached"

# For each kind: a pattern for its subject and the fields that it fills, and the kinds that can be its cause.
GRAMMAR = {
    "pod-deleted": ("pod detail=(deletion|readiness|exit)", NOTHING),
    "hook-started": (CONTAINER, "pod-deleted"),
    "hook-ended": (f"{CONTAINER} detail=(done|failed|overran)", "hook-started"),
    "stop-signal-sent": (f"{CONTAINER} {SIGNAL} {NUMBER}", "pod-deleted hook-ended"),
    "sigkill-sent": (CONTAINER, "stop-signal-sent"),
    "container-exited": (f"(pod {NUMBER}|sidecar value=(0|137))", "process-exited stop-signal-sent sigkill-sent"),
    "probe-failed": (f"pod {NUMBER}", NOTHING),
    "extra-signal-sent": (f"pod {SIGNAL}", NOTHING),
    "fault": (r"(child-\d+ detail=child-hangs|app detail=telemetry-down)", NOTHING),
    "endpoint-removed": ("pod detail=(deletion|readiness|exit)", "pod-deleted probe-failed container-exited"),
    "proxy-caught-up": (r"proxy-[1-9]\d*", "endpoint-removed"),
    "process-started": (f"{PROCESS}( detail={PROCESS})? {NUMBER}", NOTHING),
    "process-replaced": ("app detail=(sh|bash)", NOTHING),
    "process-stopped": (f"app {SIGNAL}", "signal-taken"),
    "process-continued": ("app", "signal-sent"),
    "process-exited": (
        f"{PROCESS}( {SIGNAL})? {NUMBER}",
        f"signal-sent thread-chosen signal-taken flush-ended {LEARNT_OF_THE_SIGNAL}",
    ),
    "process-reaped": (f"{PROCESS} detail={PROCESS}", "handler-ran call-returned"),
    "thread-started": (f"{PROCESS} (thread=main|(?!thread=main){THREAD} detail=main)", f"{NOTHING} process-started"),
    "thread-chosen": (f"{PROCESS} {THREAD} {SIGNAL} detail=(addressed|main|same-as-last|next)", "signal-pending"),
    "thread-stuck": (f"app {THREAD} detail=(lock|pipe)", "handler-ran"),
    "action-set": (
        f"{PROCESS} {SIGNAL} detail=(default|ignore|handler|handler-restart)",
        f"{NOTHING} process-started",
    ),
    "signal-blocked": (f"{PROCESS} {THREAD} {SIGNAL}", f"{NOTHING} process-started"),
    "signal-unblocked": (f"{PROCESS} {THREAD} {SIGNAL}", NOTHING),
    "signal-sent": (
        f"{PROCESS}( {THREAD})? {SIGNAL} detail=({PROCESS}|kubelet|kernel|runtime|lab)",
        "stop-signal-sent sigkill-sent extra-signal-sent handler-ran call-returned drained children-timed-out "
        "process-exited",
    ),
    "signal-dropped": (f"{PROCESS}( {THREAD})? {SIGNAL} detail=(ignored|harmless|pid-1)", "signal-sent signal-taken"),
    "signal-pending": (f"{PROCESS}( {THREAD})? {SIGNAL}", "signal-sent"),
    "signal-merged": (f"{PROCESS}( {THREAD})? {SIGNAL}", "signal-sent"),
    "signal-discarded": (f"app {SIGNAL}", "action-set signal-sent"),
    "signal-taken": (f"{PROCESS} {THREAD} {SIGNAL} detail=(thread|process)", "signal-pending"),
    "handler-ran": (f"{PROCESS} {THREAD} {SIGNAL}", "signal-taken"),
    "call-entered": (
        f"{PROCESS} {THREAD} ({SIGNAL}( SIG[A-Z0-9]+)* detail=(sigwait|signalfd)|(?!detail=sig){CALL})",
        NOTHING,
    ),
    "call-returned": (
        f"{PROCESS} {THREAD} ({SIGNAL} detail=(sigwait|signalfd)|(?!detail=sig){CALL})",
        "signal-taken handler-ran eintr-retried process-exited",
    ),
    "call-interrupted": (f"{PROCESS} {THREAD} {CALL}", "handler-ran signal-taken process-continued thread-chosen"),
    "call-restarted": (f"{PROCESS} {THREAD} {CALL}", "handler-ran"),
    "lock-taken": ("app thread=main", NOTHING),
    "lock-released": ("app thread=main", NOTHING),
    "wake-byte-lost": ("app", "handler-ran"),
    "eintr-retried": (f"app thread=main {CALL}", "call-interrupted"),
    "shutdown-began": (f"app( {NUMBER})?", f"{LEARNT_OF_THE_SIGNAL} signal-repeated"),
    "signal-repeated": ("app detail=(ignore|shorten|restart)", LEARNT_OF_THE_SIGNAL),
    "state-entered": ("app detail=(QUIESCING|DRAINING|FINALIZING|EXITED)", f"{STOPPED_SERVING} drained flush-ended"),
    "readiness-failed": ("app", "shutdown-began"),
    "close-announced": ("app", "shutdown-began"),
    "admission-closed": ("app detail=(close|reject|stop-accepting)", STOPPED_SERVING),
    "idle-connections-closed": ("app", STOPPED_SERVING),
    "streams-ended": ("app", STOPPED_SERVING),
    "deadline-reached": ("app", "shutdown-began signal-repeated"),
    "drained": ("app", STOPPED_SERVING),
    "dependencies-closed": ("app", f"{STOPPED_SERVING} drained children-timed-out"),
    "children-timed-out": ("app", "drained"),
    "flush-started": ("app", "drained children-timed-out"),
    "flush-ended": ("app detail=(done|timed-out)", "flush-started drained children-timed-out"),
    "job-fetched": (f"{JOB} {NUMBER}", NOTHING),
    "job-effect": (f"{JOB} detail=(here|elsewhere)", "job-fetched job-redelivered"),
    "job-effect-skipped": (f"{JOB} detail=(here|elsewhere)", "job-fetched job-redelivered"),
    "job-acked": (f"{JOB} detail=(here|elsewhere)", "job-fetched job-effect job-effect-skipped"),
    "job-released": (JOB, STOPPED_SERVING),
    "job-dropped": (f"{JOB} detail=(abandoned|died)", f"{STOPPED_SERVING} process-exited"),
    "heartbeat-stopped": (JOB, "shutdown-began"),
    "lease-expired": (JOB, "job-fetched heartbeat-stopped job-dropped"),
    "job-redelivered": (JOB, "job-released lease-expired"),
    "job-lost": (JOB, "job-dropped"),
}
ONLY_A_PROBE_SEES = {Kind.READINESS_UNKNOWN, Kind.CONNECTIONS_OPEN}

BUILT_IN = built_in()
# These settings bring about the events that no built-in scenario has.
FURTHER = [
    {"traffic": {"a": {"connection": "keep-alive"}, "b": {"connection": "stream"}}},
    {"faults": [{"kind": "telemetry-down", "at": 1}], "pod.pre_stop": 2},
    {"sidecar": {"kind": "native", "pre_stop": 1, "exit_takes": "never"}},
    {"service": {"handler": "unsafe", "lock_taken_at": 0, "main_blocks_signal": True}},
    {"service.handler": "unsafe"},
    {"service": {"pipe_full": True, "retries_eintr": True}},
    {"service": {"handler": "sigwait", "main_blocks_signal": True}, "children.count": 1},
    {"service.main_blocks_signal": True, "pod": {"entrypoint": "shell-bash", "share_pid_namespace": True}},
    {"service.handler": "none", "pod.share_pid_namespace": True, "children.count": 1, "routing.removed_by": "exit"},
    {"jobs": {"consumers": 1, "heartbeat": "never", "lease": 1}},
    {"jobs": {"consumers": 1, "ack": "before", "duration": 40}},
    {"jobs": {"consumers": 1, "duration": 9, "ack": "before"}, "signals": [{}], "service.second_signal": "shorten"},
    {"pod": {"entrypoint": "trap-wait", "pre_stop": 5}, "signals": [{"signal": "SIGINT"}]},
    {"pod.entrypoint": "trap-wait-twice", "children.count": 1},
    {"pod": {"entrypoint": "launcher", "share_pid_namespace": True}},
    {"service": {"handler": "none", "runtime": "go"}, "pod.entrypoint": "init"},
    {"service": {"handler": "none", "runtime": "jvm"}},
]


def written(event):
    fields = {name: getattr(event, name) for name in ("thread", "signal", "detail", "value")}
    return " ".join([event.subject, *(f"{name}={value}" for name, value in fields.items() if value not in ("", None))])


def pod_runs():
    yield from (run(changes).events for changes in FURTHER)
    yield from (sim.simulate(each).events for each in BUILT_IN)


def lab_runs():
    short = [steps for steps, _ in FACTS.values() if len(steps) < 1000]
    yield from (run_lab(lab(steps)).events for steps in [*short, "block main TSTP; send TSTP; send CONT"])


def is_a_labs_own_step(event):
    return event.cause is None and event.kind in (Kind.SIGNAL_SENT, Kind.CALL_RETURNED)


@pytest.mark.parametrize("runs", [pod_runs, lab_runs])
def test_every_event_fills_its_fields_and_names_a_fitting_cause(runs):
    for events in runs():
        for event in events:
            pattern, causes = GRAMMAR[event.kind]
            assert re.fullmatch(pattern, written(event)), event
            assert None not in (event.thread, event.signal, event.detail), "a trace file has no place for it"
            if runs is lab_runs and is_a_labs_own_step(event):
                continue
            cause = None if event.cause is None else events[event.cause]
            assert (cause.kind if cause else NOTHING) in causes.split(), event
            if cause and event.signal and cause.kind in (Kind.SIGNAL_PENDING, Kind.SIGNAL_TAKEN):
                assert (event.subject, event.signal) == (cause.subject, cause.signal)
            if cause and cause.subject.startswith("job-"):
                assert event.subject == cause.subject


def test_those_runs_hold_every_kind_of_event():
    seen = {event.kind for events in (*pod_runs(), *lab_runs()) for event in events}
    assert seen == set(Kind) - ONLY_A_PROBE_SEES
