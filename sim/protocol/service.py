"""What each command of the shutdown table means for the app's server, its job consumers and its children.

The model's app and the real app are both subclasses of `Service`. This class decides what is done and what is waited
for. A subclass supplies the parts that do it, and the timers.

Three commands start something and are answered later: the drain, the wait for the children, and the flush. No answer
is given from inside a command, even when there is nothing to wait for. The driver has not finished the step at that
point, and would start that step's timers after the next step had begun.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Protocol

from sim.linux import Signal
from sim.protocol import jobs
from sim.protocol.driver import Driver
from sim.protocol.shutdown import Command, Input
from sim.scenario.schema import Scenario
from sim.trace.events import EventId, Recorder
from sim.units import Micros


class Server(Protocol):
    def announce_close(self) -> None: ...
    def close_admission(self, cause: EventId) -> None: ...
    def close_idle_connections(self, cause: EventId) -> None: ...
    def end_streams(self, cause: EventId) -> None: ...
    def cancel(self, cause: EventId) -> None: ...
    def lose_dependencies(self, cause: EventId) -> None: ...


class Consumers(Protocol):
    def is_busy(self) -> bool: ...
    def stop_heartbeats(self, cause: EventId) -> None: ...
    def stop_fetching(self) -> None: ...
    def decide(self, rule: jobs.Rule, cause: EventId) -> None: ...


class Children(Protocol):
    def all_reaped(self) -> bool: ...
    def signal(self, name: Signal, cause: EventId) -> None: ...


class Service(ABC):
    """A subclass creates the server, the consumers and the children.

    It calls `_check_drain` or `_check_children` whenever some of their work has ended.
    """

    server: Server
    consumers: Consumers
    children: Children

    def __init__(self, scenario: Scenario, recorder: Recorder) -> None:
        self.driver = Driver(scenario, recorder, self._perform, self._set_limit)
        self.ready = True  # what the app tells a readiness probe
        self.telemetry_down = False
        self._jobs = scenario.jobs
        self._on_drained: Callable[[], None] | None = None
        self._on_children_gone: Callable[[], None] | None = None
        self._awaits_requests = self._awaits_children = False

    @abstractmethod
    def _soon(self, action: Callable[[], None]) -> None:
        """Run `action` in this same instant, after the code that is running now."""

    @abstractmethod
    def _set_limit(self, delay: Micros, action: Callable[[], None]) -> None:
        """Run `action` after `delay`. A signal from the kubelet that is due in the same instant comes first."""

    @abstractmethod
    def _after_flush(self, action: Callable[[], None]) -> None:
        """Run `action` when the planned time for the flush has passed."""

    @abstractmethod
    def _server_is_busy(self) -> bool:
        """Whether the drain must still wait for a request or a connection. If so, it must be checked again later."""

    @abstractmethod
    def _exit(self, cause: EventId) -> None:
        """End the process with exit code 0."""

    def _perform(self, command: Command, cause: EventId) -> None:  # noqa: C901 (a flat table, one case a command)
        match command:
            case Command.FAIL_READINESS:
                self.ready = False
            case Command.ANNOUNCE_CLOSE:
                self.server.announce_close()
            case Command.STOP_HEARTBEATS:
                self.consumers.stop_heartbeats(cause)
            case Command.CLOSE_ADMISSION:
                self.server.close_admission(cause)
            case Command.CLOSE_IDLE_CONNECTIONS:
                self.server.close_idle_connections(cause)
            case Command.END_STREAMS:
                self.server.end_streams(cause)
            case Command.STOP_FETCHING:
                self.consumers.stop_fetching()
                deadline = self.driver.deadline
                self.consumers.decide(lambda done_at: jobs.when_fetching_stops(self._jobs, done_at, deadline), cause)
            case Command.CLOSE_DEPENDENCIES_EARLY | Command.CLOSE_DEPENDENCIES:
                self.server.lose_dependencies(cause)
            case Command.AWAIT_WORK | Command.AWAIT_JOBS:
                self._awaits_requests = command is Command.AWAIT_WORK
                self._on_drained = self.driver.answer(Input.DRAINED, cause)
                self._soon(self._check_drain)
            case Command.CANCEL_WORK:
                self.server.cancel(cause)
                self.consumers.decide(lambda _: jobs.at_the_deadline(self._jobs), cause)
            case Command.SIGNAL_CHILDREN:
                self._awaits_children = True
                self.children.signal("SIGTERM", cause)
            case Command.AWAIT_CHILDREN:
                self._on_children_gone = self.driver.answer(Input.CHILDREN_GONE, cause)
                self._check_children()
            case Command.KILL_CHILDREN:
                self.children.signal("SIGKILL", cause)
            case Command.FLUSH:
                self._after_flush(partial(self._end_flush, self.driver.answer(Input.FLUSHED, cause)))
            case Command.EXIT:
                self._exit(cause)

    def _check_drain(self) -> None:
        """End the drain if nothing is left to wait for. Past the deadline, only jobs can hold it up."""
        if self._on_drained is None or self.consumers.is_busy() or (self._awaits_requests and self._server_is_busy()):
            return
        drained, self._on_drained = self._on_drained, None
        drained()

    def _check_children(self) -> None:
        """End the wait for the children once all are reaped. An app that never signalled them does not wait."""
        if self._on_children_gone and (self.children.all_reaped() or not self._awaits_children):
            self._soon(self._on_children_gone)
            self._on_children_gone = None

    def _end_flush(self, flushed: Callable[[], None]) -> None:
        """While the telemetry backend is down the flush hangs, and only its limit ends it."""
        if not self.telemetry_down:
            flushed()
