"""What a probe's trace shows, in the terms that its checks and findings share.

A probe cannot see a handler run or a drain begin. It sees the signals that it sent, the listener, the processes and the
fate of each request. Questions such as "did the server hear the signal?" are answered from those once, here, so that a
check and a finding cannot answer them differently. Every comparison with the time of the signal leaves the server some
time to react, which is widened by the inexactness of the run's own clock.
"""

from functools import cached_property

from sim.trace.events import APP, POD, Event, Kind
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.units import MILLISECOND, Micros

# A server gets this long to react, since it may look at its stop flag only ten times a second.
ALLOWANCE = 150 * MILLISECOND
# An exit within this time is "at once". Even with nothing to drain, a JVM waits 0.3 s for its threads.
AT_ONCE = 400 * MILLISECOND

_SIGNS_OF_LEAVING = (Kind.ADMISSION_CLOSED, Kind.READINESS_FAILED, Kind.CLOSE_ANNOUNCED)


class Observations:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.stop, self.kill = trace.first(Kind.STOP_SIGNAL_SENT, POD), trace.first(Kind.SIGKILL_SENT, POD)
        self.exit, self.closed = trace.first(Kind.CONTAINER_EXITED, POD), trace.first(Kind.ADMISSION_CLOSED)
        last = self.kill or self.exit
        self.ended_at = last.at if last else trace.end
        self.signalled_at = self.stop.at if self.stop else self.ended_at
        self.signal = trace.scenario.pod.stop_signal
        self.allowance, self.at_once = ALLOWANCE + trace.slack, AT_ONCE + trace.slack
        self.noticed_by = self.signalled_at + self.allowance

    # The signal

    @cached_property
    def wrapper(self) -> str | None:
        """The process that got the signal, if it is not the process that listens."""
        sent = self.trace.first(Kind.SIGNAL_SENT)
        return sent.subject if sent and sent.subject != APP else None

    @cached_property
    def dropped(self) -> Event | None:
        return next((each for each in self.trace.all(Kind.SIGNAL_DROPPED) if each.signal == self.signal), None)

    @cached_property
    def action(self) -> str:
        """What the app had set for the stop signal: handler, ignore, blocked (as for sigwait) or default."""
        events = [*self.trace.all(Kind.ACTION_SET, APP), *self.trace.all(Kind.SIGNAL_BLOCKED, APP)]
        return next((each.detail or "blocked" for each in events if each.signal == self.signal), "default")

    @cached_property
    def first_sign(self) -> Event | None:
        """The first event that shows the server to be shutting down."""
        signs = [event for kind in _SIGNS_OF_LEAVING for event in self.trace.all(kind)]
        return min(signs, key=lambda event: event.id, default=None)

    @cached_property
    def unheard(self) -> bool:
        """Whether the signal was dropped, or the server was killed without having shown any reaction.

        A server that still had work or a connection may have been waiting for it, so its silence proves nothing.
        """
        waiting = self.cut_by_the_kill or self.open_at_the_kill("idle") or self.open_at_the_kill("silent")
        return bool(self.dropped or (self.kill and not self.first_sign and not waiting))

    @cached_property
    def left_behind(self) -> Event | None:
        """The app's death, if it came only because the wrapper above it had exited."""
        died = self.trace.first(Kind.PROCESS_EXITED, APP)
        return died if self.wrapper and died and died.signal == "SIGKILL" and not self.sigkilled else None

    @cached_property
    def sigkilled(self) -> bool:
        sent = [*self.trace.all(Kind.STOP_SIGNAL_SENT, POD), *self.trace.all(Kind.EXTRA_SIGNAL_SENT)]
        return bool(self.kill) or any(each.signal == "SIGKILL" for each in sent)

    @cached_property
    def second_signal(self) -> Event | None:
        further = self.trace.all(Kind.EXTRA_SIGNAL_SENT)
        return next((each for each in further if each.at > self.signalled_at and each.signal != "SIGKILL"), None)

    @cached_property
    def gone_at_once(self) -> bool:
        return bool(self.stop and not self.second_signal and self.ended_at - self.signalled_at <= self.at_once)

    @cached_property
    def died_at_once(self) -> bool:
        """Whether the server went at once, and either cut requests off or died of a signal that it did not handle.

        Some servers drain and then raise the signal again, so dying of a handled signal proves nothing.
        """
        died = self.trace.first(Kind.PROCESS_EXITED, APP)
        unhandled = died and died.signal == self.signal and self.action == "default"
        return self.gone_at_once and not self.left_behind and bool(self.cut or unhandled)

    @cached_property
    def drained(self) -> bool:
        """Whether the server had a shutdown of its own, whose steps can be judged."""
        return bool(self.stop) and not (self.unheard or self.died_at_once or self.left_behind)

    # Requests

    @cached_property
    def accepted(self) -> list[Request]:
        return [each for each in self.trace.requests if each.accepted_at is not None]

    def running_at(self, time: Micros) -> list[Request]:
        return [each for each in self.accepted if (each.accepted_at or 0) <= time < each.ended_at]

    @cached_property
    def given_up(self) -> list[Request]:
        """The requests that the server accepted and did not complete."""
        return [each for each in self.trace.unserved if each.accepted_at is not None]

    @cached_property
    def cut(self) -> list[Request]:
        return [each for each in self.given_up if each.end == "reset"]

    @cached_property
    def cut_by_the_kill(self) -> list[Request]:
        return [each for each in self.cut if self.kill and each.ended_at >= self.kill.at]

    @cached_property
    def cut_by_second_signal(self) -> list[Request]:
        second = self.second_signal
        if second is None:
            return []
        soon_after = [each for each in self.given_up if 0 <= each.ended_at - second.at <= self.at_once]
        return [each for each in soon_after if not self.kill or each.ended_at < self.kill.at]

    @cached_property
    def never_read(self) -> list[Request]:
        """The requests that were sent, and were reset before the server had read them."""
        return [each for each in self.trace.unserved if each.end == "reset" and each.accepted_at is None]

    @cached_property
    def admitted_to_the_end(self) -> list[Request]:
        """The requests accepted on new connections after the signal, if that went on to a kill or to work given up."""
        late = [each for each in self.accepted if each.sent_at > self.noticed_by and not each.reused]
        to_the_end = late and late[-1].sent_at >= self.ended_at - self.at_once
        if not to_the_end or self.kill:
            return late if to_the_end else []
        return late if not self._closed_early and any(each.end != "failed" for each in self.given_up) else []

    @property
    def _closed_early(self) -> bool:
        """Whether admission closed before the middle of the remaining grace, and not merely with the exit.

        A server is right to go on serving for a moment before it closes.
        """
        closed = self.closed
        if closed is None or closed.at > self.ended_at - self.allowance:
            return False
        return 2 * closed.at < self.signalled_at + self.trace.scenario.pod.grace

    @cached_property
    def admitted_after_closing(self) -> list[Request]:
        """The requests accepted after admission had closed.

        A connection that is already open may bring one more, if the server announces in its answers that it will close.
        """
        if self.closed is None:
            return []
        announced = self.trace.first(Kind.CLOSE_ANNOUNCED)
        late = [each for each in self.accepted if each.sent_at > self.closed.at + self.allowance]
        return [each for each in late if not (each.reused and announced)]

    # Connections

    def open_at_the_signal(self, kind: str) -> Event | None:
        return next((each for each in self._open(kind) if each.at < self.ended_at), None)

    def open_at_the_kill(self, kind: str) -> Event | None:
        return next((each for each in self._open(kind) if self.kill and each.at >= self.kill.at), None)

    def _open(self, kind: str) -> list[Event]:
        return [each for each in self.trace.all(Kind.CONNECTIONS_OPEN) if each.detail == kind]
