"""Opening a level and judging an attempt, in a pseudo-terminal of 120×40: CPU time from the key until all is drawn."""

import asyncio
import json
import os
import sys
import tempfile
import time
from statistics import median

from replay_speed import in_terminal
from timing import seconds

from sim.course.catalogue import level_names, levels
from sim.course.level import read_level
from sim.course.opening import open_level
from sim.course.progress import ProgressFile


async def timed(pilot, key):
    """The key and the first frames after it. The run goes on playing, at a few milliseconds a frame."""
    start = time.process_time()
    await pilot.press(key)
    return time.process_time() - start


async def play(pilot):
    figures = {"open": {}, "judge": {}}
    for name in level_names():
        figures["open"][name] = await timed(pilot, "enter")
        if pilot.app.screen.level.knobs:
            await pilot.press("s")
            figures["judge"][name] = await timed(pilot, "space")
        else:
            figures["judge"][name] = await timed(pilot, "1")
        await pilot.press("escape", "down")
    return figures


def inside():
    from tui.app import GracelabApp
    from tui.course.map import MapScreen

    async def drive(pilot):
        await asyncio.sleep(0.5)
        os.write(1, json.dumps(await play(pilot)).encode())
        pilot.app.exit()

    GracelabApp(MapScreen(ProgressFile())).run(auto_pilot=drive, size=(120, 40))


def report(what, times):
    slowest = max(times, key=times.get)
    usual, worst = median(times.values()) * 1000, times[slowest] * 1000
    print(f"{what} (at most 100 ms): median {usual:.0f} ms, {slowest} {worst:.0f} ms")


def main():
    print(f"Reading all {len(level_names())} level files: {seconds(levels) * 1000:.0f} ms")
    report(
        "Reading and running a level",
        {each.name: seconds(lambda p: open_level(read_level(p)), each.path) for each in levels()},
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GRACELAB_DATA"] = folder
        figures = json.loads(in_terminal([sys.executable, __file__, "inside"]))
    report("Opening a level on screen", figures["open"])
    report("Judging an attempt on screen, saved and drawn", figures["judge"])


if __name__ == "__main__":
    inside() if sys.argv[1:] else main()
