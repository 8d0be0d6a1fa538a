"""Takes a lab's steps on a real process, and returns only what was observed: reports, /proc and the wait status.

After each step the bench waits until the process is at rest, so that all effects of one step are seen before the next.
It does not sleep for a fixed time. It reads /proc until no thread has run between two looks and none has a report due.
"""

import ctypes
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from sim import linux
from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError, Unsupported
from sim.lab.results import Handled, Returned, Seen
from sim.lab.schema import MAIN, PROCESS, Lab, Step
from sim.real.lab.tasks import STOPPED, ThreadStatus, at_rest, read_tasks
from sim.real.namespace import SIGNAL_NAMES, Container, require_linux

MAX_STEPS = 5_000
PATIENCE = 20  # seconds for one step
_SUBJECT = Path(__file__).with_name("subject.py")
_MILLISECONDS_A_STEP = (3, 15, 75, 375)  # tried in turn


class _WokeTooSoon(Exception):
    """A nanosleep ended before the step that was to wake it, so the lab must be run again at a slower pace.

    Nothing but time ends a nanosleep. One that a later step wakes is therefore set to last until about that step.
    """


def run_on_threads(lab: Lab, on_progress: OnProgress = ignore_progress) -> list[Seen]:
    """One entry for each step, up to the first that the real threads cannot take."""
    require_linux()
    if len(lab.steps) > MAX_STEPS:
        raise InputError("error.real.too-many-steps", limit=MAX_STEPS)
    for pace in _MILLISECONDS_A_STEP:
        try:
            return _run(lab, pace, on_progress)
        except _WokeTooSoon:
            continue
        except OSError as error:
            raise Unsupported("error.real.lab-failed", reason=error.strerror) from None
    raise _too_busy()


def _run(lab: Lab, pace: int, on_progress: OnProgress) -> list[Seen]:
    with ExitStack() as stack:
        bench, seen = _Bench(lab.pid1, stack), list[Seen]()
        for step, steps_to_wake in zip(lab.steps, _steps_to_wake(lab), strict=True):
            if not bench.can_take(step):
                break
            seen.append(bench.take(step, steps_to_wake and (steps_to_wake + 2) * pace))
            on_progress(len(seen), len(lab.steps))
        return seen


def _steps_to_wake(lab: Lab) -> list[int]:
    """For each step, how many steps later its thread is woken. It is 0 if that thread's next step is not a wake."""
    distances, wakes = [0] * len(lab.steps), dict[str, int]()
    for index, step in reversed(list(enumerate(lab.steps))):
        if step.do == "wake":
            wakes[step.actor] = index
        elif step.do != "send":
            distances[index] = wakes.pop(step.actor, index) - index
    return distances


@dataclass
class _Thread:
    line: socket.socket
    call: str = ""
    waker: int | None = None  # the other end of what its call waits on
    woken: bool = False
    preparing: bool = True

    def drop_waker(self) -> None:
        if self.waker is not None:
            os.close(self.waker)
            self.waker = None


class _Bench:
    def __init__(self, pid1: bool, stack: ExitStack) -> None:
        self.stack = stack
        self.threads: dict[str, _Thread] = {}
        self.killed_by: linux.Signal | None = None
        self.tasks: dict[int, ThreadStatus] = {}
        with self._connect(MAIN) as theirs:
            command = [sys.executable, "-I", "-S", str(_SUBJECT), str(theirs.fileno())]
            self.container = stack.enter_context(Container(command, pid1=pid1, pass_fds=[theirs.fileno()]))
        self._settle()

    def _connect(self, name: str) -> socket.socket:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.stack.enter_context(ours).setblocking(False)
        self.threads[name] = _Thread(ours)
        self.stack.callback(self.threads[name].drop_waker)
        return theirs

    def can_take(self, step: Step) -> bool:
        if self.killed_by or step.do == "send":
            return True
        call = self.threads[step.actor].call
        return bool(call) if step.do == "wake" else not (call or self.stopped)

    def take(self, step: Step, sleep_milliseconds: int) -> Seen:
        if self.killed_by:
            return Seen((), (), {}, False, self.killed_by)
        thread, number = self.threads[step.actor], linux.NUMBERS.get(step.signal, 0)
        match step.do:
            case "send" if step.thread:
                ids = dict(zip(self.threads, self.tasks, strict=True))  # both are in the order of starting
                _tgkill(self.container.pid, ids[step.thread], number)
            case "send":
                self.container.send_signal(step.signal)
            case "wake":
                _wake(thread)
            case "spawn":
                with self._connect(step.name) as theirs:
                    socket.send_fds(thread.line, [b"spawn"], [theirs.fileno()])
            case "call":
                thread.call = step.call
                _order(thread, "call", step.call, number or sleep_milliseconds)
            case "action":
                _order(thread, "action", number, step.set, step.sa_restart)
            case _:
                _order(thread, step.do, number)
        return self._settle()

    def _settle(self) -> Seen:
        reports = sorted(self._listen_until_at_rest(), key=lambda report: report.thread)
        handled = tuple(report for report in reports if isinstance(report, Handled))
        returned = tuple(report for report in reports if isinstance(report, Returned))
        return Seen(handled, returned, self._pending(), self.stopped, self.killed_by)

    def _listen_until_at_rest(self) -> Iterator[Handled | Returned]:
        give_up = time.monotonic() + PATIENCE
        while time.monotonic() < give_up:
            before = read_tasks(self.container.pid)
            yield from (news := list(self._listen()))
            self.tasks = read_tasks(self.container.pid)
            if not self.tasks:
                self._note_death()
                yield from self._listen()
                return
            due = not self.stopped and any(thread.preparing or thread.woken for thread in self.threads.values())
            if not (news or due) and at_rest(before, self.tasks):
                return
            time.sleep(0.0002)
        raise _too_busy()

    @property
    def stopped(self) -> bool:
        return any(task.state == STOPPED for task in self.tasks.values())

    def _note_death(self) -> None:
        ended = self.container.wait(PATIENCE)
        if ended is None:
            raise _too_busy()
        if not ended.signal:
            raise OSError(ended.code, os.strerror(ended.code))
        self.killed_by = ended.signal

    def _listen(self) -> Iterator[Handled | Returned]:
        for name, thread in self.threads.items():
            with suppress(BlockingIOError, ConnectionResetError):
                while (heard := socket.recv_fds(thread.line, 100, 1))[0]:
                    if report := _understand(name, thread, heard[0].decode().split(), heard[1]):
                        yield report

    def _pending(self) -> dict[str, list[linux.Signal]]:
        if self.killed_by:
            return {}
        pending = {name: task.pending for name, task in zip(self.threads, self.tasks.values(), strict=True)}
        pending = {PROCESS: self.tasks[self.container.pid].shared_pending, **pending}
        return {owner: signals for owner, signals in pending.items() if signals}


def _too_busy() -> Unsupported:
    return Unsupported("error.real.too-busy")


def _tgkill(pid: int, thread_id: int, number: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if not hasattr(libc, "tgkill"):
        raise Unsupported("error.real.old-glibc")
    if libc.tgkill(pid, thread_id, number):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _order(thread: _Thread, *words: object) -> None:
    thread.preparing = True
    thread.line.send(" ".join(map(str, words)).encode())


def _wake(thread: _Thread) -> None:
    thread.woken = True
    if thread.waker is None:
        return
    if thread.call == "accept":
        with socket.socket(fileno=os.dup(thread.waker)) as listener, socket.socket(socket.AF_UNIX) as client:
            client.connect(listener.getsockname())
    else:
        os.write(thread.waker, b"x")
    thread.drop_waker()


def _understand(name: str, thread: _Thread, words: list[str], fds: list[int]) -> Handled | Returned | None:
    match words:
        case ["handled", number]:
            return Handled(name, SIGNAL_NAMES[int(number)])
        case ["returned", "nanosleep", "ok"] if not thread.woken:
            raise _WokeTooSoon
        case ["returned", call, result]:
            thread.call, thread.woken = "", False
            thread.drop_waker()
            return Returned(name, call, SIGNAL_NAMES[int(result)] if result.isdigit() else result)
    thread.preparing, thread.waker = False, next(iter(fds), None)
    return None
