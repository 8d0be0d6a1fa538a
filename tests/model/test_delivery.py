"""Whether the signal reaches the app, against what was measured on Linux."""

import pytest

from sim.trace.events import APP, Kind
from tests.running import run, summary

WORK = {"traffic.a.in_flight": 1}
OK, HANG, CUT = (0, 1), (137, 30), (143, 0)


def outcome(changes):
    result = summary(WORK | changes)
    return result["exit_code"], result["exit_at"]


@pytest.mark.parametrize(
    ("entrypoint", "expected"),
    {
        **dict.fromkeys(["exec", "script-exec", "shell-bash", "init", "trap-wait-twice", "launcher-bash"], OK),
        **dict.fromkeys(["script", "shell-dash"], HANG),
        **dict.fromkeys(["init-script", "trap-wait"], CUT),
        "launcher": (1, 0.5),
    }.items(),
)
def test_entry_points(entrypoint, expected):
    assert outcome({"pod.entrypoint": entrypoint}) == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"service.handler": "none"}, HANG),
        ({"service.handler": "none", "pod.entrypoint": "init"}, CUT),
        ({"pod.entrypoint": "script", "pod.share_pid_namespace": True}, CUT),
        ({"service.handler": "sigwait", "service.forgot_to_block": "worker-1"}, HANG),
        ({"service.handler": "sigwait", "service.forgot_to_block": "main", "pod.entrypoint": "init"}, CUT),
        ({"service.handler": "signalfd", "service.forgot_to_block": "worker-2", "pod.entrypoint": "init"}, CUT),
        ({"pod.entrypoint": "trap-wait-twice", "signals": [{"at": 0.5}]}, (143, 0.5)),
        ({"pod.entrypoint": "launcher", "pod.share_pid_namespace": True}, CUT),
        ({"pod.entrypoint": "launcher-bash", "service.handler": "none"}, (1, 0.5)),
    ],
)
def test_only_pid_1_is_safe_from_the_default_action(changes, expected):
    assert outcome(changes) == expected


@pytest.mark.parametrize(
    ("runtime", "changes", "expected"),
    [
        ("go", {}, (2, 0)),
        ("jvm", {}, CUT),
        ("go", {"pod.entrypoint": "init"}, CUT),
        ("go", {"pod.stop_signal": "SIGQUIT", "pod.entrypoint": "init"}, (2, 0)),
        ("jvm", {"pod.stop_signal": "SIGINT"}, (130, 0)),
        ("jvm", {"pod.stop_signal": "SIGQUIT", "pod.entrypoint": "init"}, HANG),
        ("go", {"pod.entrypoint": "script"}, HANG),
        ("go", {"service.handler": "self-pipe"}, OK),
        ("jvm", {"service.handler": "sigwait"}, OK),
        ("jvm", {"service.handler": "self-pipe", "service.handler_delay": 1}, CUT),
        ("go", {"service.handler": "self-pipe", "service.graceful_signal": "SIGINT"}, (2, 0)),
    ],
)
def test_go_and_the_jvm_take_a_signal_for_which_the_app_has_no_code(runtime, changes, expected):
    assert outcome({"service.runtime": runtime, "service.handler": "none"} | changes) == expected


@pytest.mark.parametrize("call", ["read", "accept", "epoll_wait", "nanosleep"])
@pytest.mark.parametrize("handler", ["self-pipe", "sigwait", "signalfd"])
def test_the_safe_styles_work_whatever_the_loop_does(handler, call):
    hostile = {"waits_in": call, "retries_eintr": True, "main_blocks_signal": call == "read", "pipe_full": True}
    assert outcome({"service": {"handler": handler, **hostile}}) == OK


@pytest.mark.parametrize(
    ("call", "sa_restart", "expected"),
    [("read", True, HANG), ("read", False, OK), ("poll", True, OK), ("recv-timeout", True, OK), ("accept", True, HANG)],
)
def test_a_flag_is_seen_only_if_the_call_returns(call, sa_restart, expected):
    assert outcome({"service": {"handler": "flag", "waits_in": call, "sa_restart": sa_restart}}) == expected


def test_an_unsafe_handler_hangs_only_on_the_thread_that_holds_the_lock():
    unsafe = {"handler": "unsafe", "lock_taken_at": 0, "lock_held_for": 2}
    assert outcome({"service": unsafe}) == HANG
    assert outcome({"service": unsafe | {"lock_taken_at": 0.1}}) == OK
    assert outcome({"service": unsafe | {"main_blocks_signal": True}}) == (0, 2)


def test_two_faults_show_one_after_the_other():
    both = {"pod.entrypoint": "script", "service.handler": "none"}
    assert run(both).first(Kind.SIGNAL_DROPPED).subject == "sh"
    assert run(both | {"pod.entrypoint": "exec"}).first(Kind.SIGNAL_DROPPED).subject == APP
