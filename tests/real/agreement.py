"""Every built-in scenario and 30 random ones, on the model and on real processes. Exits with 1 if any differs.

python -m tests.real.agreement                     # both sets; about five minutes
python -m tests.real.agreement random [COUNT [FIRST_SEED]]
python -m tests.real.agreement busy [COUNT]        # `interview` again and again, with every core kept busy
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import islice

import sim
from sim.analysis.compare import compare
from sim.real.run import run_real
from sim.scenario.loading import built_in
from tests.real.random_scenarios import random_scenario
from tui.comparison.words import sentence

MOST_TOO_CLOSE = 0.03


def check(kind, scenarios, speed, most_too_close=1):
    """Each scenario runs once. A run that the machine could not time counts as one that does not agree."""
    results, runs, slowest = [], 0, 0
    for runs, scenario in enumerate(scenarios, 1):  # noqa: B007
        began = time.monotonic()
        try:
            results.append(result := compare(sim.simulate(scenario), run_real(scenario, speed)))
        except sim.Unsupported as refusal:
            print(f"{scenario.name}: {refusal}", flush=True)
            continue
        slowest = max(slowest, time.monotonic() - began)
        for difference in islice(result.differences(), 3):
            print(f"{scenario.name}: {sentence(difference)}", flush=True)
    agreeing = sum(result.agree for result in results)
    requests, close = sum(len(result.pairs) for result in results), sum(result.too_close for result in results)
    worst, name = max((each.too_close / max(1, len(each.pairs)), each.a.scenario.name) for each in results)
    lateness = max(result.b.measurement.lateness for result in results) / speed / 1000
    print(
        f"{agreeing} of {runs} {kind} agree at speed {speed}; {close} of {requests:,} requests too close to call, "
        f"at most {worst:.1%} ({name}); worst lateness {lateness:.0f} ms; slowest run {slowest:.1f} s",
        flush=True,
    )
    return agreeing == runs and worst <= most_too_close


def random(count=30, first=0):
    return check("random scenarios", map(random_scenario, range(first, first + count)), speed=4)


def busy(count=20):
    with ExitStack() as hogs:
        for _ in os.sched_getaffinity(0):
            spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
            hogs.callback(hogs.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        return check("runs on busy cores", [sim.load("interview")] * count, 10)


def both():
    return check("built-in scenarios", built_in(), 10, MOST_TOO_CLOSE) & random()


if __name__ == "__main__":
    job, *numbers = sys.argv[1:] or ["both"]
    sys.exit(0 if {"both": both, "random": random, "busy": busy}[job](*map(int, numbers)) else 1)
