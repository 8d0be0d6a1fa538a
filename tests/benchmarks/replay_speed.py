"""The replay in a pseudo-terminal of 120×40: a frame, each key, and the time to the first frame.

A frame is the CPU time of the whole process while it plays, escape codes and writing included, over the frames drawn.
"""

import asyncio
import json
import os
import pty
import subprocess
import sys
import termios
import time
from contextlib import suppress
from statistics import median

from timing import GRACELAB, in_turns

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("first frame")
Empty().run()
"""
TABS = {"1": "requests", "2": "waterfall", "3": "signals", "7": "events"}
KEYS = ["right", "]", "z", "x", "n", *"2345671", "t", "u", "k", "u", "d", "d"]
KEYS += ["enter", "escape", "?", "escape", "o", "down", "escape", "w", "right", "left", "down", "escape"]


def in_terminal(command, until=None):
    """Run to its end, or until it has shown `until`. Returns its standard output."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
    # Textual draws on standard error, which leaves standard output for the figures.
    output = theirs if until else subprocess.PIPE
    with subprocess.Popen(command, stdin=theirs, stdout=output, stderr=theirs, env=environment) as child:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # the other end has closed
            while not (until and until in shown):
                shown = shown[-200:] + os.read(ours, 1 << 16)
        if until:
            child.kill()
            assert until in shown, shown
        os.close(ours)
        return None if until else child.stdout.read()


async def play(pilot):
    screen, figures = pilot.app.screen, {}
    advance, frames = screen.advance, []
    screen.advance = lambda seconds: frames.append(advance(1 / 30))
    for key, tab in TABS.items():
        await pilot.press("home", key, "space")
        frames.clear()
        start = time.process_time()
        while len(frames) < 90:  # the first six seconds, in which the most changes
            await asyncio.sleep(0.2)
        figures[tab] = (time.process_time() - start) / len(frames)
    return figures


async def press(pilot):
    """CPU time of the thread that answers keys, until the screen is drawn. Fixes are tried on another."""
    taken = {}
    for _ in range(3):
        for place, key in enumerate(KEYS):
            start = time.thread_time()
            await pilot.press(key)
            await asyncio.sleep(0.04)
            taken.setdefault(f"{key} (after {KEYS[place - 1]})", []).append(time.thread_time() - start)
    return {key: median(times) for key, times in taken.items()}


def inside(task, requests):
    import sim
    from tui.kit.app import GracelabApp
    from tui.replay.screen import ReplayScreen

    async def drive(pilot):
        await asyncio.sleep(1.5)  # until the dialogs are loaded
        os.write(1, json.dumps(await {"play": play, "press": press}[task](pilot)).encode())
        pilot.app.exit()

    trace = sim.simulate(sim.load("interview", {"traffic.api.in_flight": requests}))
    GracelabApp(ReplayScreen(trace)).run(auto_pilot=drive, size=(120, 40))


def measured(task, requests):
    return json.loads(in_terminal([sys.executable, __file__, task, requests]))


def main():
    for requests in ("200", "200000"):
        frames = ", ".join(f"{tab} {cpu * 1000:.1f}" for tab, cpu in measured("play", requests).items())
        print(f"CPU ms for a frame at {int(requests):,} requests (at most 5): {frames}")
    keys = measured("press", "200")
    slowest = ", ".join(f"{key} {keys[key] * 1000:.0f}" for key in sorted(keys, key=keys.get, reverse=True)[:6])
    print(f"CPU ms for the slowest keys (at most 50): {slowest}")
    print(f"CPU ms for a change in the form, run and drawn (at most 50): {keys['right (after w)'] * 1000:.0f}")
    print(f"CPU ms to open 'why' (at most 100): {keys['enter (after d)'] * 1000:.0f}")
    first_frame("home", [GRACELAB], b"Drill")
    first_frame("replay", [GRACELAB, "play"], b"Waterfall")


def first_frame(name, command, shown):
    ours, empty, ratio = in_turns(
        lambda _: in_terminal(command, shown),
        lambda _: in_terminal([sys.executable, "-c", EMPTY_APP], b"first frame"),
        turns=9,
        clock=time.perf_counter,
    )
    print(f"First frame, {name}: {ours * 1000:.0f} ms, an empty app {empty * 1000:.0f} ms: {ratio:.2f}× (at most 2×)")


if __name__ == "__main__":
    inside(*sys.argv[1:]) if sys.argv[1:] else main()
