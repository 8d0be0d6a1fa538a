"""The model against real processes. It prints every figure in docs/reference/agreement.md.

python -m tests.real.agreement                             # all of the sets below; about ten minutes
python -m tests.real.agreement built-in [COUNT [FIRST]]
python -m tests.real.agreement random [COUNT [FIRST_SEED]]
python -m tests.real.agreement busy [COUNT]                # `interview` again and again, with every core kept busy
python -m tests.real.agreement power                       # one setting changed on the real side only
python -m tests.real.agreement speed                       # how long the command takes

Each scenario runs once. The exit status is 1 if any pair differs, if fewer than 95% of the built-in scenarios agree,
if fewer than 70% of the random ones drain, or if a changed setting goes unnoticed.
"""

import os
import platform
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import islice

import sim
from sim.analysis.compare import compare
from sim.real.capacity import Mistimed
from sim.real.run import run_real
from sim.scenario.loading import built_in
from sim.trace.events import Kind
from tests.analysis import power
from tests.real.random_scenarios import LEAST_DRAINING, drains, draw_until_no_race
from tui.compare.words import reason, sentence

LEAST_AGREEING = 0.95


def play(scenario, speed):
    """A run that was too late to judge still counts, as inconclusive."""
    try:
        return run_real(scenario, speed)
    except Mistimed as refusal:
        return refusal.trace


def compare_each(kind, scenarios, speed):
    results = []
    for scenario in scenarios:
        results.append(result := compare(sim.simulate(scenario), play(scenario, speed)))
        notes = [*(reason(result, doubt) for doubt in result.doubts), *map(sentence, islice(result.differences(), 3))]
        for note in notes:
            print(f"  {scenario.name}, {result.verdict}: {note}")
    verdicts = Counter(result.verdict for result in results)
    requests, close = sum(len(result.pairs) for result in results), sum(result.too_close for result in results)
    worst, name = max((each.too_close / max(1, len(each.pairs)), each.a.scenario.name) for each in results)
    print(
        f"{len(results)} {kind} at speed {speed}: {verdicts['agree']} agree, {verdicts['inconclusive']} inconclusive, "
        f"{verdicts['differ']} differ; {sum(drains(result.b) for result in results)} drained on real processes\n"
        f"  {close} of {requests:,} requests too close to call, at most {worst:.1%} ({name}); "
        f"worst lateness {max(result.lateness for result in results) / speed / 1000:.0f} ms"
    )
    return results


def none_differs(results):
    return all(result.verdict != "differ" for result in results)


def library(count=None, first=0):
    results = compare_each("built-in scenarios", list(built_in())[first:][:count], 10)
    return none_differs(results) and sum(result.agree for result in results) >= LEAST_AGREEING * len(results)


def random(count=100, first=0):
    drawn = [draw_until_no_race(seed) for seed in range(first, first + count)]
    results = compare_each("random scenarios", [each.scenario for each in drawn], 4)
    began = sum(bool(result.b.first(Kind.SHUTDOWN_BEGAN)) for result in results)
    races = Counter(race for each in drawn for race in each.passed_over)
    why = ", ".join(f"{race} {times}" for race, times in races.most_common())
    print(f"  a shutdown began in {began}; {races.total()} of {races.total() + count} draws passed over ({why})")
    return none_differs(results) and sum(drains(result.b) for result in results) >= LEAST_DRAINING * count


def busy(count=20):
    with ExitStack() as hogs:
        for _ in os.sched_getaffinity(0):
            spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
            hogs.callback(hogs.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        return none_differs(compare_each("runs of interview on busy cores", [sim.load("interview")] * count, 10))


def changed_settings():
    on_the_model = power.report("on the model with a shaken clock", power.trials(speeds=(1, 10), seeds=range(5)))
    return on_the_model & power.report("on real processes", power.real_trials(play))


def speed(runs=5):
    began = time.monotonic()
    for _ in range(runs):
        subprocess.run([sys.executable, "-m", "tui", "compare", "interview"], stdout=subprocess.DEVNULL, check=False)
    print(f"gracelab compare interview takes {(time.monotonic() - began) / runs:.1f} s (mean of {runs})")
    return True


SETS = {"built-in": library, "random": random, "busy": busy, "power": changed_settings, "speed": speed}

if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{platform.system()} {platform.release()}, {len(os.sched_getaffinity(0))} {platform.machine()} cores")
    chosen = [SETS[sys.argv[1]]] if sys.argv[1:] else SETS.values()
    held = [measure(*map(int, sys.argv[2:])) for measure in chosen]
    sys.exit(0 if all(held) else 1)
