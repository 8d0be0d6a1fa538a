"""When the server stopped being ready, and when and how it stopped letting new connections in.

There are three ways to stop admitting, and each shows differently. If the server closes its listener, the socket leaves
the kernel's list. If it only stops accepting, a poll of its readiness goes unanswered. If it rejects, new requests get
an error answer. The earliest of these is the close of admission, provided that the server was still alive then.
"""

import asyncio
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sim.analysis.probe.observations import ALLOWANCE
from sim.probe.deferred_events import DeferredEvent
from sim.probe.port import Port
from sim.real.client import Client, Reply
from sim.trace.events import Kind
from sim.trace.requests import Request
from sim.units import NEVER, Micros

_BETWEEN_POLLS = 0.05  # seconds


class Poll(NamedTuple):
    at: Micros
    answer: Reply


class Admission:
    def __init__(self, port: Port, client: Client, ready_path: str) -> None:
        self._port, self._client, self._ready_path = port, client, ready_path
        self._closed_at: Micros | None = None
        self._polls: list[Poll] = []

    def look(self) -> None:
        if self._port.find_host():
            self._closed_at = None
        elif self._closed_at is None:
            self._closed_at = self._client.clock.now()

    async def poll_readiness(self, until: asyncio.Event) -> None:
        """Ask for readiness, one request at a time. These requests are not traffic, and stay out of the trace."""
        while not until.is_set():
            await asyncio.sleep(_BETWEEN_POLLS)
            at = self._client.clock.now()
            answer, _ = await self._client.get(self._ready_path)
            self._polls.append(Poll(at, answer))

    def deferred_events(self, requests: list[Request], alive_until: Micros) -> Iterator[DeferredEvent]:
        """The events of readiness and admission.

        Two states follow from their definitions. A server that is not ready but still admits is QUIESCING, and one that
        no longer admits is DRAINING.
        """
        failed = list(takewhile(lambda poll: poll.answer.end != "completed", reversed(self._polls)))[::-1]
        unanswered = [each.at for each in failed if each.answer.status is None and each.answer.at - each.at > ALLOWANCE]
        closed = [] if self._closed_at is None else [self._closed_at]
        unready = [each.at for each in failed if each.answer.status] + unanswered + closed
        new = [each for each in requests if not each.reused]
        last_in = max((each.sent_at for each in new if each.accepted_at is not None), default=0)
        ways = [
            *((at, "close") for at in closed),
            *((at, "stop-accepting") for at in unanswered if at > last_in),
            *((each.sent_at, "reject") for each in new if each.end == "rejected" and each.sent_at > last_in),
        ]
        at, way = min(ways, default=(NEVER, ""))
        if (unready_at := min(unready, default=NEVER)) < alive_until:
            yield DeferredEvent(unready_at, Kind.READINESS_FAILED)
            if unready_at < at:
                yield DeferredEvent(unready_at, Kind.STATE_ENTERED, detail="QUIESCING")
        if at < alive_until:
            yield DeferredEvent(at, Kind.ADMISSION_CLOSED, detail=way)
            yield DeferredEvent(at, Kind.STATE_ENTERED, detail="DRAINING")
