"""Taking a lab's steps on the kernel model.

A lab has no clock. Each step is done, and the kernel then runs until nothing more can happen, before the next step
begins. Real threads can be held to the same rhythm, which is what makes the two comparable step by step.

A step is checked before it changes anything. Once the process has died, further steps are accepted and do nothing.
"""

from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from sim import linux
from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError, located
from sim.lab import rules
from sim.lab.caveats import habit_in, race_in
from sim.lab.results import Handled, Returned, Seen, in_order, result_of
from sim.lab.schema import MAIN, MAX_STEPS, MAX_THREADS, PROCESS, WAIT_FOR_A_SIGNAL, Lab, Step, check_keys
from sim.message import Message
from sim.model import kernel
from sim.model.kernel import Thread
from sim.reading.names import choose, match, quote
from sim.trace.events import APP, Event, Kind, Recorder


class StepResult(NamedTuple):
    step: Step  # with its thread's name spelled as in the step that spawned it
    events: list[Event]
    seen: Seen
    rule: Message  # one sentence on what decided the step
    habit: Message | None  # set if the result is Linux's way, which POSIX does not promise
    race: Message | None  # set if real threads could end the step in another way


class LabRun:
    """One process, and what each step so far did to it. An event's time is the number of its step."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self.outcomes: list[StepResult] = []
        self._number = 0
        recorder = Recorder(lambda: self._number)
        self.events = recorder.events
        self.process = kernel.start_process(kernel.Kernel(recorder), APP, pid1=lab.pid1)
        self.threads = {MAIN: self.process.main}
        # This also names the threads that never started, because the process had died before their step.
        self._names = [MAIN]
        # These calls have what they wait for. They return when the step settles, or when a stopped process continues.
        self._arrived: dict[Thread, kernel.Call] = {}

    @property
    def lab(self) -> Lab:
        return msgspec.structs.replace(self._lab, steps=tuple(outcome.step for outcome in self.outcomes))

    def result(self) -> dict[str, Any]:
        return result_of([outcome.seen for outcome in self.outcomes], [PROCESS, *self.threads])

    def take(self, step: Step) -> StepResult:
        """Take one more step and let it settle. An impossible step raises an InputError and changes nothing."""
        with located(f"step {self._number + 1}"):
            step = self._checked(step)
        self._number += 1
        first, race = len(self.events), race_in(step, self.process)
        if step.name:
            self._names.append(step.name)
        if self.process.alive:
            self._do(step, self.threads[step.actor])
            self._settle()
        events, process = self.events[first:], self.process
        rule, habit = rules.explain(step, events, process), habit_in(step, events, process)
        outcome = StepResult(step, events, self._look(events), rule, habit, race)
        self.outcomes.append(outcome)
        return outcome

    def _checked(self, step: Step) -> Step:
        check_keys(step)
        if self._number >= MAX_STEPS:
            raise InputError("error.lab.too-many-steps", limit=MAX_STEPS)
        if step.thread and step.thread not in self._names:
            with located("thread"):
                step = msgspec.structs.replace(step, thread=choose(step.thread, self._names))
        if step.name and match(step.name, [PROCESS, *self._names]):
            raise InputError("error.lab.name-taken", name=quote(step.name))
        if step.name and len(self._names) >= MAX_THREADS:
            raise InputError("error.lab.too-many-threads", limit=MAX_THREADS)
        if self.process.alive and step.do != "send":
            _check_order(step, self.threads[step.actor])
        return step

    def _do(self, step: Step, thread: Thread) -> None:
        match step.do:
            case "action" if step.signal not in linux.UNCATCHABLE:
                handler = kernel.Action("handler", step.sa_restart)
                action = {"handler": handler, "ignore": kernel.IGNORE, "default": kernel.DEFAULT}[step.set]
                kernel.set_action(self.process, step.signal, action)
            case "spawn":
                self.threads[step.name] = kernel.start_thread(thread, step.name)
            case "block":
                kernel.block(thread, step.signal)
            case "unblock":
                kernel.unblock(thread, step.signal)
            case "send":
                kernel.send(self.process, step.signal, "lab", None, thread if step.thread else None)
            case "call":
                awaited = (step.signal,) if step.signal and step.signal not in linux.UNCATCHABLE else ()
                kernel.enter_call(thread, kernel.Call(step.call, lambda result, cause: None, awaited))
            case "wake" if thread.call:
                self._arrived[thread] = thread.call

    def _settle(self) -> None:
        kernel.settle(self.process.kernel)
        if self.process.alive and not self.process.stopped:
            for thread, call in self._arrived.items():
                if thread.call is call:
                    kernel.finish_call(thread, None)
            self._arrived.clear()

    def _look(self, events: list[Event]) -> Seen:
        process = self.process
        if not process.alive:
            killed_by = events[-1].signal if events else self.outcomes[-1].seen.killed_by
            pending = {}
        else:
            killed_by = None
            pending = {each.name: in_order(each.pending) for each in process.threads if each.pending}
            pending = {PROCESS: in_order(process.pending), **pending} if process.pending else pending
        by_thread = sorted(events, key=attrgetter("thread"))
        handled = tuple(Handled(each.thread, each.signal) for each in by_thread if each.kind is Kind.HANDLER_RAN)
        returned = tuple(_returned(each) for each in by_thread if each.kind in rules.CALL_ENDS)
        return Seen(handled, returned, pending, process.alive and process.stopped, killed_by)


def run_lab(lab: Lab, on_progress: OnProgress = ignore_progress) -> LabRun:
    run = LabRun(lab)
    for done, step in enumerate(lab.steps):
        on_progress(done, len(lab.steps))
        run.take(step)
    return run


def _check_order(step: Step, thread: Thread) -> None:
    """Refuse a step that the thread cannot take now, because it is stopped, or is or is not in a call."""
    call, name = thread.call, quote(thread.name)
    if step.do == "wake":
        if call is None:
            raise InputError("error.lab.not-in-a-call", thread=name)
        if call.name in WAIT_FOR_A_SIGNAL:
            raise InputError("error.lab.waits-for-signal", thread=name, call=call.name)
    elif call:
        raise InputError("error.lab.in-a-call", thread=name, call=call.name)
    elif thread.process.stopped:
        raise InputError("error.lab.stopped", thread=name)


def _returned(event: Event) -> Returned:
    result = kernel.EINTR if event.kind is Kind.CALL_INTERRUPTED else event.signal or kernel.OK
    return Returned(event.thread, event.detail, result)
