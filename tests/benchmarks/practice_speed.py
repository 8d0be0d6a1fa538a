"""The drill and the interview: making a question, running the proofs, and each key at 80×24. All in CPU time."""

import asyncio
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from timing import seconds

from sim.course.drill.families import FAMILIES, Drill, make_question
from sim.course.interview.case import draw_case
from sim.course.interview.interview import Interview
from sim.course.interview.proofs import prove
from sim.course.progress import ProgressFile
from tui.course.drill.screen import DrillScreen
from tui.course.interview.start import open_interview
from tui.kit.app import GracelabApp

DRILL_KEYS = ["1", "r", "escape", "enter"]
INTERVIEW_KEYS = ["enter", "down", "enter", "n", "down", "right", "p", "down", "n", *["1", "enter"] * 7]
INTERVIEW_KEYS += ["enter", "space", "n", *"2345"]


async def press(screen, keys, taken):
    async with GracelabApp(screen).run_test(size=(80, 24)) as pilot:
        await asyncio.sleep(0.5)
        for key in keys:
            before, start = type(pilot.app.screen).__name__, time.process_time()
            await pilot.press(key)
            await asyncio.sleep(0.04)
            taken.setdefault(f"{key} in {before}", []).append(time.process_time() - start)


def slowest(times, many):
    medians = {name: median(each) * 1000 for name, each in times.items()}
    return ", ".join(f"{name} {medians[name]:.0f}" for name in sorted(medians, key=medians.get, reverse=True)[:many])


def main():
    made = {family: [seconds(make_question, family, Random(seed)) for seed in range(20)] for family in FAMILIES}
    print(f"ms to make a question, slowest families (at most 50): {slowest(made, 2)}")
    designs = [(case, design) for case in map(draw_case, range(30)) for design in (case.starting_design(), {})]
    proving = [seconds(prove, case, design or case.model_design()) * 1000 for case, design in designs]
    print(f"ms for the seven proofs (at most 100): median {median(proving):.0f}, worst {max(proving):.0f}")
    with tempfile.TemporaryDirectory() as folder:
        store, taken = ProgressFile(Path(folder, "progress.json")), {}
        asyncio.run(press(DrillScreen(Drill(1, store)), DRILL_KEYS * 10, taken))
        for seed in range(3):
            asyncio.run(press(open_interview(Interview(seed, 20), store), INTERVIEW_KEYS, taken))
    print(f"ms for the slowest keys (at most 50; p, which judges, 100): {slowest(taken, 8)}")


if __name__ == "__main__":
    main()
