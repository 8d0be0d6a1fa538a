"""The shutdown protocol as a table: inputs in, commands out. It drives the modelled service and the real one.

`TABLE` holds every transition of a complete shutdown. A service with a mistake does not get a table of its own. It
takes the same steps, and `_left_out` removes the commands that its code lacks, so any two mistakes combine.

A second signal is the one input that is not in the table. By the scenario's choice it is ignored, counts as the
deadline, or starts the shutdown again.
"""

from enum import StrEnum, auto
from typing import NamedTuple

from sim.scenario.schema import Scenario
from sim.units import Micros


class Step(StrEnum):
    RUNNING = auto()
    QUIESCING = auto()
    DRAINING = auto()
    CANCELLING = auto()
    REAPING = auto()
    FLUSHING = auto()
    EXITED = auto()

    @property
    def state(self) -> str:
        """The name of this step's state. The textbook has five states for these seven steps."""
        return _STATES.get(self) or self.upper()


_STATES = {Step.CANCELLING: "DRAINING", Step.REAPING: "FINALIZING", Step.FLUSHING: "FINALIZING"}


class Input(StrEnum):
    SIGNAL = auto()
    SERVED_ENOUGH = auto()
    DEADLINE = auto()
    DRAINED = auto()
    CHILDREN_GONE = auto()
    CHILDREN_LATE = auto()
    FLUSHED = auto()
    FLUSH_LATE = auto()


class Command(StrEnum):
    FAIL_READINESS = auto()
    ANNOUNCE_CLOSE = auto()
    STOP_HEARTBEATS = auto()
    CLOSE_ADMISSION = auto()
    CLOSE_IDLE_CONNECTIONS = auto()
    END_STREAMS = auto()
    STOP_FETCHING = auto()
    CLOSE_DEPENDENCIES_EARLY = auto()
    AWAIT_WORK = auto()  # answered with DRAINED
    CANCEL_WORK = auto()
    AWAIT_JOBS = auto()  # answered with DRAINED
    SIGNAL_CHILDREN = auto()
    AWAIT_CHILDREN = auto()  # answered with CHILDREN_GONE, at once if none was signalled
    KILL_CHILDREN = auto()
    CLOSE_DEPENDENCIES = auto()
    FLUSH = auto()  # answered with FLUSHED
    EXIT = auto()


class Transition(NamedTuple):
    to: Step
    commands: tuple[Command, ...]
    timers: tuple[Input, ...] = ()  # each comes back as an input, after `Shutdown.delay`


_ANNOUNCE = (Command.FAIL_READINESS, Command.ANNOUNCE_CLOSE, Command.STOP_HEARTBEATS)
_CLOSE = (
    Command.CLOSE_ADMISSION,
    Command.CLOSE_IDLE_CONNECTIONS,
    Command.END_STREAMS,
    Command.STOP_FETCHING,
    Command.CLOSE_DEPENDENCIES_EARLY,
)
_CANCEL = (Command.CANCEL_WORK, Command.AWAIT_JOBS)
_REAP = (Command.SIGNAL_CHILDREN, Command.AWAIT_CHILDREN)
_FLUSH = (Command.CLOSE_DEPENDENCIES, Command.FLUSH)

# An input with no row, such as a deadline that comes after the drain, changes nothing.
TABLE: dict[tuple[Step, Input], Transition] = {
    (Step.RUNNING, Input.SIGNAL): Transition(Step.QUIESCING, _ANNOUNCE, (Input.SERVED_ENOUGH, Input.DEADLINE)),
    (Step.QUIESCING, Input.SERVED_ENOUGH): Transition(Step.DRAINING, (*_CLOSE, Command.AWAIT_WORK)),
    (Step.QUIESCING, Input.DEADLINE): Transition(Step.CANCELLING, (*_CLOSE, *_CANCEL)),
    (Step.DRAINING, Input.DEADLINE): Transition(Step.CANCELLING, _CANCEL),
    (Step.DRAINING, Input.DRAINED): Transition(Step.REAPING, _REAP, (Input.CHILDREN_LATE,)),
    (Step.CANCELLING, Input.DRAINED): Transition(Step.REAPING, _REAP, (Input.CHILDREN_LATE,)),
    (Step.REAPING, Input.CHILDREN_GONE): Transition(Step.FLUSHING, _FLUSH, (Input.FLUSH_LATE,)),
    (Step.REAPING, Input.CHILDREN_LATE): Transition(
        Step.FLUSHING, (Command.KILL_CHILDREN, *_FLUSH), (Input.FLUSH_LATE,)
    ),
    (Step.FLUSHING, Input.FLUSHED): Transition(Step.EXITED, (Command.EXIT,)),
    (Step.FLUSHING, Input.FLUSH_LATE): Transition(Step.EXITED, (Command.EXIT,)),
}


class Shutdown:
    """One service's current step in the table."""

    def __init__(self, scenario: Scenario) -> None:
        service = scenario.service
        self.step = Step.RUNNING
        self.round = 0  # how often the shutdown has begun
        self._second_signal = service.second_signal
        self._left_out = _left_out(scenario)
        self.delay: dict[Input, Micros] = {
            Input.SERVED_ENOUGH: service.keep_serving,
            Input.DEADLINE: service.drain_deadline,
            Input.CHILDREN_LATE: scenario.children.wait_limit,
            Input.FLUSH_LATE: service.flush_limit,
        }

    def on(self, happened: Input) -> Transition | None:
        """Move to the next step, and return what to do there. None means that the input changes nothing."""
        if happened is Input.SIGNAL and self.step is not Step.RUNNING:
            if self._second_signal == "shorten":
                happened = Input.DEADLINE
            elif self._second_signal == "restart":
                self.step = Step.RUNNING
        row = TABLE.get((self.step, happened))
        if row is None:
            return None
        if self.step is Step.RUNNING:
            self.round += 1
        self.step = row.to
        return Transition(row.to, tuple([each for each in row.commands if each not in self._left_out]), row.timers)


def _left_out(scenario: Scenario) -> list[Command]:
    """The commands that this service's code does not have."""
    service = scenario.service
    connections = {traffic.connection for traffic in scenario.traffic.values()}
    present = (
        (Command.FAIL_READINESS, service.fail_readiness),
        (Command.ANNOUNCE_CLOSE, "keep-alive" in connections and service.keep_alive == "announce"),
        (Command.STOP_HEARTBEATS, scenario.jobs.heartbeat == "until-stop"),
        (Command.CLOSE_ADMISSION, service.admission != "open"),
        (Command.CLOSE_IDLE_CONNECTIONS, "keep-alive" in connections and service.keep_alive != "keep"),
        (Command.END_STREAMS, "stream" in connections and service.end_streams),
        (Command.CLOSE_DEPENDENCIES_EARLY, service.close_dependencies == "first"),
        (Command.SIGNAL_CHILDREN, scenario.children.forward),
        (Command.CLOSE_DEPENDENCIES, service.close_dependencies == "last"),
    )
    return [command for command, is_present in present if not is_present]
