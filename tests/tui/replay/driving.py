"""Pressing real keys on a screen, and reading what it then shows."""

import asyncio
from functools import wraps

import sim
from tui.kit.app import GracelabApp
from tui.replay.screen import ReplayScreen


def in_event_loop(test):
    @wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


def replay(run="interview", changes=None, size=(80, 24), screen=ReplayScreen):
    trace = sim.simulate(sim.load(run, changes)) if isinstance(run, str) else run
    return GracelabApp(screen(trace)).run_test(size=size)


def rows(pilot):
    return [strip.text for strip in pilot.app.screen._compositor.render_strips()]


def shown(pilot):
    return "\n".join(rows(pilot))


def row_with(pilot, text):
    return next(row for row in rows(pilot) if text in row)


async def click_on(pilot, text):
    y, row = next((y, row) for y, row in enumerate(rows(pilot)) if text in row)
    await pilot.click(offset=(row.index(text), y))
    await pilot.pause()


async def until_shown(pilot, text):
    async with asyncio.timeout(30):
        while text not in shown(pilot):
            await pilot.pause(0.02)
