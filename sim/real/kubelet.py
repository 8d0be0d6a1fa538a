"""A stand-in for the kubelet. It waits out the hook, and sends real signals at the times that the kubelet would.

Everything that is due in one instant is kept together in a timetable, with SIGKILL first, as in the model. The actions
only post their signals to an outbox. `_act` then sends them together, so that whether two signals merge depends on the
scenario's times and not on the scheduler.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim import linux
from sim.protocol.kubelet import Hook, kill_time, last_turn, run_hook
from sim.real import proc
from sim.real.clock import Clock
from sim.real.namespace import Container
from sim.trace.events import EventId, Kind, Recorder
from sim.units import NEVER, Micros

# These are in seconds on the wall.
_LONGEST_FREEZE = 0.5
_TIME_TO_TAKE = 0.02


class Stopping(NamedTuple):
    """How one container is to be stopped."""

    grace: Micros
    hook_takes: Micros
    hook_fails_after: Micros = NEVER
    signal: linux.Signal = "SIGTERM"


class Kubelet:
    """Looks after one container. `name` is POD or SIDECAR; `process` names its main process, if the trace has it."""

    def __init__(self, container: Container, name: str, clock: Clock, recorder: Recorder) -> None:
        self._container, self._name, self._clock, self._recorder = container, name, clock, recorder
        self.process = ""
        self.killed = False
        self.exited_at: Micros = NEVER
        self.on_exit: list[Callable[[EventId], object]] = []
        self.exited = asyncio.Event()
        self._timetable: defaultdict[Micros, list[Callable[[], object]]] = defaultdict(list)
        self._outbox: list[tuple[linux.Signal, EventId]] = []
        self._last_sent: dict[linux.Signal, float] = {}
        clock.loop.add_reader(container, self._ended)

    def stop(self, stop: Stopping, cause: EventId, after: "Kubelet | None" = None) -> None:
        """The hook starts at once. A native sidecar then waits for its turn, `after` the app."""
        hook = run_hook(stop.grace, stop.hook_takes, stop.hook_fails_after)
        if stop.hook_takes:
            cause = self._recorder.record(Kind.HOOK_STARTED, self._name, cause)
        self._at(hook.ends_at, partial(self._hook_ended, stop, hook, cause, after))

    def send_extra(self, due: Micros, signal: linux.Signal) -> None:
        self._at(due, partial(self._post, Kind.EXTRA_SIGNAL_SENT, signal, None), first=signal == "SIGKILL")

    def _hook_ended(self, stop: Stopping, hook: Hook, cause: EventId, after: "Kubelet | None") -> None:
        if stop.hook_takes:
            cause = self._recorder.record(Kind.HOOK_ENDED, self._name, cause, detail=hook.result)
        if after is None or after.exited.is_set():
            self._send_stop_signal(stop, hook, cause, hook.ends_at)
            return
        # The sidecar is signalled once: when the app exits, or when the grace is over, whichever comes first.
        turns = [partial(self._send_stop_signal, stop, hook, cause)]

        def take_turn(due: Micros) -> None:
            if turns:
                self._at(due, partial(turns.pop(), due))

        last = last_turn(stop.grace, hook.ends_at)
        self._clock.call_at(last, partial(take_turn, last))
        after.on_exit.append(lambda _: take_turn(after.exited_at))

    def _send_stop_signal(self, stop: Stopping, hook: Hook, cause: EventId, due: Micros) -> None:
        kill_at = kill_time(stop.grace, hook.ends_at, due)
        sent = self._post(Kind.STOP_SIGNAL_SENT, stop.signal, cause, kill_at)
        self._at(kill_at, partial(self._post, Kind.SIGKILL_SENT, "SIGKILL", sent), first=True)

    def _post(self, kind: Kind, signal: linux.Signal, cause: EventId | None, value: int | None = None) -> EventId:
        sent = self._recorder.record(kind, self._name, cause, signal=signal, value=value)
        self._outbox.append((signal, sent))
        self.killed |= signal == "SIGKILL"
        return sent

    def _at(self, due: Micros, action: Callable[[], object], *, first: bool = False) -> None:
        if due not in self._timetable:
            self._clock.call_at(due, partial(self._act, due))
        actions = self._timetable[due]
        actions.insert(0 if first else len(actions), action)

    def _act(self, due: Micros) -> None:
        for action in self._timetable.pop(due):
            if not self.killed and self._container.wait(0) is None:
                action()
        outbox, self._outbox = self._outbox, []
        # Signals of one instant must all arrive before the receiver runs, so it is stopped while they are sent.
        if frozen := len(outbox) > 1:
            self._freeze()
        for signal, cause in outbox:
            if not frozen:
                self._wait_until_taken(signal)
            if self.process:
                proc.note_signal(self._recorder, self._container.pid, self.process, signal, "kubelet", cause)
            self._container.send_signal(signal)
        if frozen:
            self._container.send_signal("SIGCONT")

    def _wait_until_taken(self, signal: linux.Signal) -> None:
        """Wait briefly until an earlier `signal` is taken, so that the next does not merge with it by mere chance."""
        give_up = self._last_sent.get(signal, 0) + _TIME_TO_TAKE
        while time.monotonic() < give_up and (seen := proc.status(self._container.pid)) and signal in seen.pending:
            time.sleep(0.0001)
        self._last_sent[signal] = time.monotonic()

    def _freeze(self) -> None:
        """Send SIGSTOP to the main process, and wait until all its threads have stopped."""
        self._container.send_signal("SIGSTOP")
        pid, give_up = self._container.pid, time.monotonic() + _LONGEST_FREEZE
        while time.monotonic() < give_up and any(proc.state(each) in "RSD" for each in proc.threads_of(pid)):
            time.sleep(0.0001)

    def _ended(self) -> None:
        self._clock.loop.remove_reader(self._container)
        code, signal = self._container.wait() or (None, "")
        self.exited_at, cause = self._clock.now(), None
        if self.process:
            cause = self._recorder.record(Kind.PROCESS_EXITED, self.process, signal=signal, value=code)
        exited = self._recorder.record(Kind.CONTAINER_EXITED, self._name, cause, value=code)
        self.exited.set()
        for listener in self.on_exit:
            listener(exited)
