"""The kernel's finer rules: whom it wakes, what it keeps, and what it notes while doing so."""

import pytest

from sim.lab import run_lab
from sim.model import kernel
from sim.trace.events import Kind, Recorder
from tests.lab.notation import brief, lab

HANDLER = kernel.Action("handler")
TWO_WAIT = "call a epoll_wait; call b epoll_wait"


def result(steps):
    return brief(run_lab(lab(steps)).result())


def noted(steps, kind):
    return [event for event in run_lab(lab(steps)).events if event.kind is kind]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("action TERM handler; block main TERM; send TERM main; unblock main TERM", "4 main:TERM"),
        ("action TERM ignore; spawn a; block a TERM; send TERM a", "a?TERM"),
        ("block main TERM; call main epoll_wait; send TERM main", "main?TERM"),
        ("spawn a; block main CHLD; send CHLD", ""),
        ("block main CONT; send CONT; send STOP", ""),
        ("block main TSTP; send TSTP; send CONT", ""),
        ("action HUP handler; send STOP; send HUP; send TERM; send CONT", "killed TERM"),
    ],
)
def test_what_is_kept_and_what_is_delivered(steps, expected):
    assert result(steps) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            f"spawn a; spawn b; block main TERM; {TWO_WAIT}; call main sigwait TERM; send TERM",
            "7 a:epoll_wait=EINTR, 7 main:sigwait=TERM",
        ),
        (
            f"spawn a; spawn b; block main TERM; block a TERM; {TWO_WAIT}; call main sigwait TERM; send TERM",
            "8 b:epoll_wait=EINTR, 8 main:sigwait=TERM",
        ),
        (
            "block main TERM; spawn a; spawn w; call w sigwait TERM; send TERM;"
            "unblock a TERM; call a epoll_wait; call w sigwait TERM; send TERM",
            "5 w:sigwait=TERM, 9 a:epoll_wait=EINTR, 9 w:sigwait=TERM",
        ),
        (
            "action USR1 handler; spawn a; block main TERM; call a epoll_wait; call main sigwait TERM; send USR1",
            "6 main:USR1",
        ),
    ],
)
def test_a_thread_that_leaves_sigwait_with_its_signal_wakes_the_next_open_thread_in_vain(steps, expected):
    assert result(steps) == expected


def test_the_kernel_says_why_it_chose_a_thread():
    steps = "action TERM handler; spawn a; send TERM; block main TERM; send TERM; send TERM; send TERM a"
    assert [event.detail for event in noted(steps, Kind.THREAD_CHOSEN)] == ["main", "next", "same-as-last", "addressed"]


def test_a_signal_for_one_thread_names_it_at_every_step():
    steps = "spawn a; block a TERM; send TERM a; send TERM a"
    for kind in (Kind.SIGNAL_SENT, Kind.SIGNAL_PENDING, Kind.SIGNAL_MERGED):
        assert {event.thread for event in noted(steps, kind)} == {"a"}


@pytest.mark.parametrize(("steps", "pid"), [("pid1", 1), ("", 2)])
def test_a_labs_process_is_pid_1_only_on_request(steps, pid):
    assert [event.value for event in noted(steps, Kind.PROCESS_STARTED)] == [pid]


@pytest.fixture
def recorder():
    return Recorder(lambda: 0)


@pytest.fixture
def process(recorder):
    """A process whose threads run only when the test calls `settle`, so that several things can happen first."""
    process = kernel.start_process(kernel.Kernel(recorder), "app", pid1=False)
    for name in "ab":
        kernel.start_thread(process.main, name)
    for signal in ("SIGTERM", "SIGUSR1"):
        kernel.set_action(process, signal, HANDLER)
    return process


def threads_of(recorder, kind):
    return [(event.thread, event.signal) for event in recorder.events if event.kind is kind]


def test_a_signal_goes_to_another_thread_if_the_chosen_one_blocks_it_before_it_runs(process, recorder):
    kernel.send(process, "SIGTERM", "lab", None)
    kernel.block(process.main, "SIGTERM")
    kernel.settle(process.kernel)
    assert threads_of(recorder, Kind.HANDLER_RAN) == [("a", "SIGTERM")]


def test_a_signal_whose_thread_is_on_its_way_wakes_no_second_one(process, recorder):
    kernel.block(process.main, "SIGUSR1")
    for signal in ("SIGTERM", "SIGUSR1"):
        kernel.send(process, signal, "lab", None)
    kernel.settle(process.kernel)
    assert threads_of(recorder, Kind.THREAD_CHOSEN) == [("main", "SIGTERM"), ("a", "SIGUSR1")]


def test_a_child_keeps_what_its_parent_ignored_and_loses_its_handlers(process):
    kernel.set_action(process, "SIGHUP", kernel.IGNORE)
    child = kernel.start_process(process.kernel, "child-1", process)
    kernel.send(child, "SIGHUP", "app", None)
    assert child.alive
    kernel.send(child, "SIGTERM", "app", None)
    assert child.exit_code == 143
