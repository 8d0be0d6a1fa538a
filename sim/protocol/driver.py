"""Runs the shutdown table for one app, and records each step in the trace.

The table in `shutdown` only maps an input to commands and timers. The driver gives it the inputs, records what
happened, passes each command to `perform`, and starts the timers. A timer that fires, or a command that finishes, comes
back as the next input.

Two rules keep that loop simple:

1. Inputs come one at a time. `perform` never gives an answer from inside a command, so each step is complete before the
   next one begins.
2. No timer is ever cancelled. An input that comes too late finds no row in the table, and changes nothing. If a second
   signal starts the shutdown again, a new round begins, and the timers and answers of earlier rounds are ignored.
"""

from collections.abc import Callable
from functools import partial

from sim.protocol.shutdown import Command, Input, Shutdown, Step, Transition
from sim.scenario.schema import Scenario
from sim.trace.events import APP, EventId, Kind, Recorder
from sim.units import NEVER, Micros

_INPUT_RECORDS = {
    Input.DEADLINE: (Kind.DEADLINE_REACHED, ""),
    Input.DRAINED: (Kind.DRAINED, ""),
    Input.CHILDREN_LATE: (Kind.CHILDREN_TIMED_OUT, ""),
    Input.FLUSHED: (Kind.FLUSH_ENDED, "done"),
    Input.FLUSH_LATE: (Kind.FLUSH_ENDED, "timed-out"),
}
_COMMAND_RECORDS = {
    Command.FAIL_READINESS: Kind.READINESS_FAILED,
    Command.ANNOUNCE_CLOSE: Kind.CLOSE_ANNOUNCED,
    Command.CLOSE_ADMISSION: Kind.ADMISSION_CLOSED,
    Command.CLOSE_IDLE_CONNECTIONS: Kind.IDLE_CONNECTIONS_CLOSED,
    Command.END_STREAMS: Kind.STREAMS_ENDED,
    Command.CLOSE_DEPENDENCIES_EARLY: Kind.DEPENDENCIES_CLOSED,
    Command.CLOSE_DEPENDENCIES: Kind.DEPENDENCIES_CLOSED,
    Command.FLUSH: Kind.FLUSH_STARTED,
}


class Driver:
    """`perform` carries out one command. `set_timer` runs an action after a delay."""

    def __init__(
        self,
        scenario: Scenario,
        recorder: Recorder,
        perform: Callable[[Command, EventId], None],
        set_timer: Callable[[Micros, Callable[[], None]], None],
    ) -> None:
        self._service, self._recorder = scenario.service, recorder
        self._perform, self._set_timer = perform, set_timer
        self._shutdown = Shutdown(scenario)
        self._state = Step.RUNNING.state
        self.deadline: Micros = NEVER  # the drain deadline, once the shutdown has begun

    def on_signal(self, cause: EventId | None) -> None:
        """The app's own code has learnt of the graceful signal."""
        if self._shutdown.step is not Step.RUNNING:
            cause = self._recorder.record(Kind.SIGNAL_REPEATED, APP, cause, detail=self._service.second_signal)
        if row := self._shutdown.on(Input.SIGNAL):
            if row.to is Step.QUIESCING:
                self.deadline = self._recorder.now() + self._service.drain_deadline
                due = self.deadline if self.deadline < NEVER else None
                self._follow(row, self._recorder.record(Kind.SHUTDOWN_BEGAN, APP, cause, value=due))
            else:
                self._follow(row, self._recorder.record(Kind.DEADLINE_REACHED, APP, cause))

    def answer(self, happened: Input, cause: EventId) -> Callable[[], None]:
        """Make the function to call when `happened` comes true. It does nothing once a new round has begun."""
        return partial(self._tell, happened, cause, self._shutdown.round)

    def _tell(self, happened: Input, cause: EventId, asked_in_round: int) -> None:
        if asked_in_round == self._shutdown.round and (row := self._shutdown.on(happened)):
            if noted := _INPUT_RECORDS.get(happened):
                cause = self._recorder.record(noted[0], APP, cause, detail=noted[1])
            self._follow(row, cause)

    def _follow(self, row: Transition, cause: EventId) -> None:
        """Take one step: record the new state, perform the commands, and start the timers."""
        record = self._recorder.record
        if row.to.state != self._state or row.to is Step.QUIESCING:
            self._state = row.to.state
            record(Kind.STATE_ENTERED, APP, cause, detail=self._state)
        for command in row.commands:
            kind = _COMMAND_RECORDS.get(command)
            detail = self._service.admission if command is Command.CLOSE_ADMISSION else ""
            self._perform(command, record(kind, APP, cause, detail=detail) if kind else cause)
        # The timers start after the commands, so that work that takes no time still fits a limit of 0.
        for timer in row.timers:
            self._set_timer(self._shutdown.delay[timer], self.answer(timer, cause))
