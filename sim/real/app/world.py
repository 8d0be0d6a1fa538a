"""What every part of the app shares."""

import os
import socket
import threading
import time
from collections import deque
from collections.abc import Callable

from sim.plan import Plan
from sim.real.app import messages
from sim.real.app.messages import AppSetup
from sim.real.clock import Clock
from sim.real.journal import Author, Journal, Late, to_line
from sim.trace.events import APP, EventId, Kind
from sim.units import Micros


class World:
    def __init__(self, setup: AppSetup, control: socket.socket) -> None:
        self.setup, self.scenario, self.plan, self.control = setup, setup.scenario, Plan(setup.scenario), control
        self.clock = Clock(setup.speed)
        self.loop = self.clock.loop
        file = os.open(setup.journal, os.O_WRONLY | os.O_APPEND)
        self.journal = Journal(self.clock, Author.APP, lambda entry: os.write(file, to_line(entry)))
        self.record = self.journal.record
        self.clock.on_later = lambda by: self.journal.write(Late(by))
        self.announced = threading.Event()
        self._giving_way: deque[Callable[[], object]] = deque()
        self.loop.add_reader(control, self._hear)

    def _hear(self) -> None:
        word, _, zero = self.control.recv(100).partition(b" ")
        if word == messages.ZERO:
            self.clock.start(float(zero))
            self.announced.set()
        elif word == messages.CATCH_UP:
            self.loop.call_soon(self.control.send, word)
        elif word == messages.GO_ON:
            self._giving_way.popleft()()
        else:
            os._exit(1)  # the supervisor is gone

    def set_limit(self, delay: Micros, action: Callable[[], object]) -> None:
        """Set a timer that loses a tie with the kubelet, as it does in the model.

        When the timer is due, the app asks gracelab and acts only on GO_ON. With no delay, the action runs without
        asking.
        """

        def give_way() -> None:
            self._giving_way.append(action)
            self.control.send(messages.YOU_FIRST)

        if delay:
            self.clock.call_later(delay, give_way)
        else:
            self.loop.call_soon(action)

    def sleep_until(self, due: Micros) -> None:
        """Block the calling thread until a time of the scenario. This is for threads that run no event loop."""
        self.announced.wait()
        while (left := self.clock.on_the_wall(due) + (self.clock.zero or 0) - time.monotonic()) > 0:
            time.sleep(min(left, 3600))

    def exit(self, cause: EventId, code: int = 0) -> None:
        self.record(Kind.PROCESS_EXITED, APP, cause, value=code)
        os._exit(code)
