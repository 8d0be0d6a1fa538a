"""The control run. A server that fails with no signal at all proves nothing about its shutdown."""

import asyncio
from contextlib import closing
from typing import NamedTuple

from sim.message import Message
from sim.probe.process import Process
from sim.probe.server import Server, filled
from sim.real.clock import Clock
from sim.units import MILLISECOND, SECOND, show_time

FEWEST, MOST = 3, 200
_WORK_IN_ALL = 240 * MILLISECOND  # shared among the requests, since a server may take them one at a time


class Control(NamedTuple):
    answered: int
    ready_path: str
    takes_its_time: bool  # no answer came sooner than `{ms}` had asked


def run_control(server: Server, in_flight: int, *, pid1: bool) -> Control:
    with Process(server, pid1=pid1) as process:
        clock = Clock()
        return clock.run(_load(process, clock, min(max(FEWEST, in_flight), MOST)))


async def _load(process: Process, clock: Clock, many: int) -> Control:
    await process.until_ready(clock)
    server, work = process.server, _WORK_IN_ALL // many // MILLISECOND * MILLISECOND
    clock.start(clock.loop.time())
    try:
        with closing(process.client(clock)) as client:
            async with asyncio.timeout(server.wait / SECOND):
                results = await asyncio.gather(*(client.get(filled(server.path, work)) for _ in range(many)))
    except TimeoutError:
        problem = Message("error.probe.control-unanswered", path=filled(server.path, work), wait=show_time(server.wait))
        raise process.failure(problem) from None
    for answer, _ in results:
        if answer.end != "completed":
            raise process.failed_unprovoked(answer.end, answer.status)
    process.require_running()
    return Control(many, process.ready_path, all(answer.at >= work * 0.9 for answer, _ in results))
