"""The container's processes: how they are set up, who signals whom, and how each ends."""

import pytest

from sim.trace.events import Kind
from tests.model.stories import story
from tests.running import run, summary

WORK = {"traffic.a.in_flight": 1}
SHARED = {"pod.share_pid_namespace": True}
ENDS = "process-exited process-reaped container-exited"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"children.count": 2}, ["app 1", "child-1 app 2", "child-2 app 3"]),
        ({"pod.entrypoint": "init-script"}, ["init 1", "sh init 2", "app sh 3"]),
        (SHARED | {"pod.entrypoint": "script"}, ["pause 1", "sh 2", "app sh 3"]),
    ],
)
def test_each_process_has_its_parent_and_pid(changes, expected):
    assert story(run(changes), "process-started") == [f"0 process-started {each}" for each in expected]


@pytest.mark.parametrize(
    ("entrypoint", "shells"),
    [("exec", []), ("script-exec", ["sh"]), ("shell-bash", ["bash"]), ("launcher-bash", ["bash"]), ("shell-dash", [])],
)
def test_a_shell_that_calls_exec_leaves_only_a_note(entrypoint, shells):
    assert [event.detail for event in run({"pod.entrypoint": entrypoint}).all(Kind.PROCESS_REPLACED)] == shells


def test_an_init_passes_the_signal_on_and_leaves_as_its_child_did():
    assert story(run(WORK | {"pod.entrypoint": "init"}), f"signal-sent {ENDS}") == [
        "0 signal-sent init SIGTERM kubelet",
        "0 signal-sent app SIGTERM init",
        "1 process-exited app 0",
        "1 signal-sent init SIGCHLD app",
        "1 process-reaped app init",
        "1 process-exited init 0",
        "1 container-exited pod 0",
    ]


def test_the_kernel_kills_what_pid_1_leaves_behind():
    assert story(run({"pod.entrypoint": "init-script"}), f"signal-sent {ENDS}")[2:] == [
        "0 process-exited sh SIGTERM 143",
        "0 signal-sent init SIGCHLD sh",
        "0 process-reaped sh init",
        "0 process-exited init 143",
        "0 signal-sent app SIGKILL kernel",
        "0 process-exited app SIGKILL 137",
        "0 container-exited pod 143",
    ]


def test_in_a_shared_namespace_the_runtime_kills_what_is_left_and_spares_the_pause_process():
    assert story(run(SHARED | {"pod.entrypoint": "script"}), f"signal-sent {ENDS}") == [
        "0 signal-sent sh SIGTERM kubelet",
        "0 process-exited sh SIGTERM 143",
        "0 signal-sent app SIGKILL runtime",
        "0 process-exited app SIGKILL 137",
        "0 signal-sent pause SIGCHLD app",
        "0 container-exited pod 143",
    ]


def test_a_trap_ends_the_first_wait_and_the_second_gets_the_apps_status():
    trace = run(WORK | {"pod.entrypoint": "trap-wait-twice"})
    assert story(trace, "action-set call-entered call-interrupted call-returned process-exited", "sh") == [
        "0 action-set sh SIGTERM handler",
        "0 call-entered sh main waitpid",
        "0 call-interrupted sh main waitpid",
        "0 call-entered sh main waitpid",
        "1 call-returned sh main waitpid",
        "1 process-exited sh 0",
    ]
    assert story(trace, "signal-sent", "app") == ["0 signal-sent app SIGTERM sh"]


def test_a_command_in_the_background_ignores_the_terminals_signals_and_so_do_its_children():
    trace = run({"pod.entrypoint": "trap-wait", "children.count": 1})
    for process in ("app", "child-1"):
        ignoring = [event for event in trace.all(Kind.ACTION_SET, process) if event.detail == "ignore"]
        assert [event.signal for event in ignoring] == ["SIGINT", "SIGQUIT"]
    assert {trace.cause_of(event).kind for event in ignoring} == {Kind.PROCESS_STARTED}


def test_a_script_that_traps_sigint_passes_it_on():
    changes = {"pod": {"entrypoint": "trap-wait-twice", "stop_signal": "SIGINT"}, "service.graceful_signal": "SIGINT"}
    assert story(run(changes), "action-set", "sh") == ["0 action-set sh SIGINT handler"]
    assert summary(changes)["exit_code"] == 0


def test_a_plain_shell_has_a_handler_only_for_sigint_and_its_wait_goes_on():
    script = {"pod.entrypoint": "script"}
    assert story(run(script), "action-set", "sh") == []
    assert story(run(script | {"pod.stop_signal": "SIGINT"}), "action-set call-restarted", "sh") == [
        "0 action-set sh SIGINT handler-restart",
        "0 call-restarted sh main waitpid",
    ]


def test_npm_as_pid_1_outlives_its_killed_shell_by_half_a_second():
    assert story(run({"pod.entrypoint": "launcher"}), ENDS) == [
        "0 process-exited sh SIGTERM 143",
        "0 process-reaped sh launcher",
        "0.5 process-exited launcher 1",
        "0.5 process-exited app SIGKILL 137",
        "0.5 container-exited pod 1",
    ]


def test_npm_elsewhere_dies_of_the_signal_that_killed_its_shell():
    trace = run(SHARED | {"pod.entrypoint": "launcher"})
    assert story(trace, "process-exited", "launcher") == ["0 process-exited launcher SIGTERM 143"]


def test_npm_follows_a_child_that_exits_by_itself():
    result = summary(WORK | {"pod.entrypoint": "launcher-bash"})
    assert (result["exit_code"], result["exit_at"]) == (0, 1)


@pytest.mark.parametrize(
    ("runtime", "entrypoint", "signal", "end"),
    [
        ("go", "exec", "SIGTERM", "0 process-exited app 2"),
        ("go", "init", "SIGTERM", "0 process-exited app SIGTERM 143"),
        ("go", "init", "SIGINT", "0 process-exited app SIGINT 130"),
        ("go", "init", "SIGQUIT", "0 process-exited app 2"),
        *[("go", "init", signal, "30 process-exited app SIGKILL 137") for signal in ("SIGUSR1", "SIGUSR2", "SIGPWR")],
        ("go", "trap-wait-twice", "SIGINT", "30 process-exited app SIGKILL 137"),
        ("go", "trap-wait-twice", "SIGQUIT", "0 process-exited app 2"),
        ("jvm", "exec", "SIGTERM", "0 process-exited app 143"),
        ("jvm", "init", "SIGHUP", "0 process-exited app 129"),
        ("jvm", "init", "SIGQUIT", "30 process-exited app SIGKILL 137"),
    ],
)
def test_what_a_runtime_does_with_a_signal_for_which_the_app_has_no_code(runtime, entrypoint, signal, end):
    changes = {"pod": {"entrypoint": entrypoint, "stop_signal": signal}, "service.runtime": runtime}
    assert story(run(changes | {"service.handler": "none"}), "process-exited", "app") == [end]


def test_a_runtime_sets_up_its_other_signals_when_a_script_has_made_it_ignore_sigint():
    changes = {"pod": {"entrypoint": "trap-wait-twice", "stop_signal": "SIGHUP"}, "signals": [{"signal": "SIGINT"}]}
    trace = run(changes | {"service": {"runtime": "jvm", "handler": "none"}})
    assert story(trace, "action-set", "app")[2:] == ["0 action-set app SIGHUP handler-restart"]


@pytest.mark.parametrize(("inherit", "unblocked"), [(True, []), (False, ["0 signal-unblocked child-1 main SIGTERM"])])
def test_a_child_starts_with_its_parents_mask(inherit, unblocked):
    trace = run({"service.handler": "sigwait", "children": {"count": 1, "inherit_mask": inherit}})
    assert story(trace, "thread-started signal-blocked signal-unblocked action-set", "child-1") == [
        "0 thread-started child-1 main",
        "0 signal-blocked child-1 main SIGTERM",
        *unblocked,
        "0 action-set child-1 SIGTERM handler-restart",
    ]
    for kind in (Kind.THREAD_STARTED, Kind.SIGNAL_BLOCKED):
        assert trace.cause_of(trace.first(kind, "child-1")) == trace.first(Kind.PROCESS_STARTED, "child-1")


def test_a_child_that_hangs_is_killed_at_the_limit_and_the_other_is_reaped():
    trace = run({"children.count": 2, "faults": [{"at": 0.25, "child": 1}]})
    assert story(trace, "fault signal-sent children-timed-out process-exited process-reaped")[1:10] == [
        "0 signal-sent child-1 SIGTERM app",
        "0 signal-sent child-2 SIGTERM app",
        "0.25 fault child-1 child-hangs",
        "0.5 process-exited child-2 0",
        "0.5 signal-sent app SIGCHLD child-2",
        "0.5 process-reaped child-2 app",
        "3 children-timed-out app",
        "3 signal-sent child-1 SIGKILL app",
        "3 process-exited child-1 SIGKILL 137",
    ]


@pytest.mark.parametrize(
    ("children", "exit_at", "has_handler"),
    [
        ({"count": 3}, 0.5, True),
        ({"count": 1, "reap": "once"}, 0.5, True),
        ({"count": 3, "forward": False}, 0, True),
        ({"count": 3, "reap": "never"}, 3, False),
        ({"count": 0}, 0, False),
    ],
)
def test_the_app_waits_only_for_children_that_it_told_and_has_not_reaped(children, exit_at, has_handler):
    trace = run({"children": children})
    assert trace.time_of(Kind.CONTAINER_EXITED) == exit_at * 1e6
    assert ("0 action-set app SIGCHLD handler-restart" in story(trace, "action-set")) == has_handler


@pytest.mark.parametrize("kind", ["child-hangs", "telemetry-down"])
@pytest.mark.parametrize("children", [0, 1])
def test_nothing_befalls_a_container_that_has_ended(kind, children):
    trace = run({"children.count": children, "faults": [{"at": 3, "kind": kind}], "signals": [{"at": 3}]})
    assert story(trace, "fault extra-signal-sent") == []


def test_a_further_signal_at_time_0_merges_with_the_stop_signal():
    assert story(run(WORK | {"signals": [{"at": 0}]}), "signal-merged signal-repeated") == [
        "0 signal-merged app SIGTERM"
    ]


def test_a_further_sigkill_wins_a_tie_with_a_completion():
    assert summary(WORK | {"signals": [{"at": 1, "signal": "SIGKILL"}]})["requests"]["reset"] == 1


def test_a_sidecar_exits_with_0_in_its_own_time_or_is_killed():
    def end(exit_takes):
        return story(run({"sidecar": {"kind": "ordinary", "exit_takes": exit_takes}}), "container-exited", "sidecar")

    assert end(5) == ["5 container-exited sidecar 0"]
    assert end(40) == ["30 container-exited sidecar 137"]


def test_the_kubelet_notes_each_step_and_when_sigkill_is_due():
    trace = run({"pod.pre_stop": 2.5, "sidecar": {"kind": "native", "pre_stop": 1}})
    assert story(trace, "pod-deleted hook-started hook-ended stop-signal-sent sigkill-sent") == [
        "0 pod-deleted pod deletion",
        "0 hook-started sidecar",
        "0 hook-started pod",
        "1 hook-ended sidecar done",
        "2.5 hook-ended pod done",
        "2.5 stop-signal-sent pod SIGTERM 30500000",
        "2.5 stop-signal-sent sidecar SIGTERM 30500000",
    ]
