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


async def timed(app, key, has_happened):
    """Until the screen has drawn what the key caused. Pilot.press would also wait while the run then plays."""
    start = time.process_time()
    app.simulate_key(key)
    while not has_happened(app.screen):
        await asyncio.sleep(0.002)
    await app.screen.wait_for_refresh()
    return time.process_time() - start


def is_open(screen):
    return all(part.size.area for part in screen.query(".pane, Lanes")) and screen.query(".pane")


def is_judged(screen):
    return screen.finished or not getattr(screen, "waiting", True)


async def play(pilot):
    figures = {"open": {}, "judge": {}}
    for level in levels():
        figures["open"][level.name] = await timed(pilot.app, "enter", is_open)
        await pilot.press(*(["s"] if level.knobs else []))
        key = "space" if level.knobs else str(pilot.app.screen.right + 1)
        figures["judge"][level.name] = await timed(pilot.app, key, is_judged)
        await pilot.press("escape", "down")
    return figures


def inside():
    from sim.course.progress import ProgressFile
    from tui.course.map import MapScreen
    from tui.kit.app import GracelabApp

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
