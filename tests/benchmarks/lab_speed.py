"""Long labs: ten times the steps may cost twelve times the time and memory, and no key may take over 50 ms."""

import asyncio
import contextlib
import io
import tempfile
import time
import tracemalloc
from collections import defaultdict
from pathlib import Path
from statistics import median

from timing import in_turns, seconds

from sim.lab import lab_to_toml, load_lab, make_lab
from tui.cli.main import main
from tui.kit.app import GracelabApp
from tui.lab.screen import LabScreen


def long_lab(steps):
    """Eight threads. A queue of real-time signals grows all along, and a read is interrupted again and again."""
    start = [{"do": "action", "signal": "SIGTERM", "set": "handler"}, {"do": "block", "signal": "SIGRTMIN"}]
    start += [{"do": "spawn", "name": f"worker-{number}"} for number in range(7)]
    cycle = [{"do": "call", "call": "read"}, {"do": "send", "signal": "SIGRTMIN"}, {"do": "send", "signal": "SIGTERM"}]
    return make_lab((start + cycle * steps)[:steps])


def command(*words):
    def run(*_):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
            main(["lab", *map(str, words)])

    return run


def peak_memory(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


async def slowest_key(lab, keys):
    async with GracelabApp(LabScreen(lab)).run_test(size=(80, 24)) as pilot:
        costs = defaultdict(list)
        for key in keys:
            start = time.process_time()
            await pilot.press(key)
            costs[key].append(time.process_time() - start)
        return max(((key, median(each)) for key, each in costs.items()), key=lambda each: each[1])


def report_key(name, lab, keys):
    key, cost = asyncio.run(slowest_key(lab, keys))
    print(f"slowest key on {name}: {key}, {cost * 1000:.0f} ms of CPU, median (target: at most 50 ms)")


report_key("a built-in lab", load_lab("which-thread"), [*["right"] * 11, *"nsbuz", "c", "enter", "o", "escape"] * 3)
report_key("299 steps", long_lab(299), ["end", "left", "home", "end", "s", "z"] * 3)
report_key("20,000 steps", long_lab(20_000), ["end", "left", "home", "right"] * 3)

with tempfile.TemporaryDirectory() as folder:
    files = {steps: Path(folder, f"{steps}.toml") for steps in (1_000, 10_000, 100_000)}
    for steps, path in files.items():
        path.write_text(lab_to_toml(long_lab(steps)))
    for option in ("--json", "--print"):
        large, small, ratio = in_turns(command(files[10_000], option), command(files[1_000], option), 5)
        largest = seconds(command(files[100_000], option))
        print(f"lab {option}: 1,000 steps {small:.3f} s, 10,000 {large:.2f} s, 100,000 {largest:.2f} s of CPU")
        print(f"  ten times the steps: {ratio:.1f}× and {largest / large:.1f}× (target: at most 12×)")
    large, small = (peak_memory(command(files[steps], "--json")) for steps in (10_000, 1_000))
    print(f"memory for 10,000 steps: {large / 1e6:.0f} MB, {large / small:.1f}× that of 1,000 (target: at most 12×)")
