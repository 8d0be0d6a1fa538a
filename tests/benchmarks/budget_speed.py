"""Times `sweep` against a plain loop over the baseline, and `tune`. Run it on a quiet machine with two cores."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import tomli_w
from timing import GRACELAB, command, seconds

HERE = Path(__file__).parent
RUNS = 5000


def traffic(rate, median, p99, **more):
    return {"rate": rate, "duration": {"median": f"{median}ms", "p99": f"{p99}ms"}, **more}


def forty_classes(seed, **more):
    """Endpoints from one request in ten minutes to 30 a second, of which the rare ones tend to be slow."""
    random, classes = Random(seed), {}
    for number in range(40):
        rate = 10 ** random.uniform(-2.8, 1.5)
        usual = round(10 ** random.uniform(1.5, 2.7) / min(1, rate) ** 0.5)
        classes[f"endpoint-{number}"] = traffic(rate, usual, usual * random.randint(3, 12), **more)
    return classes


def scenario(classes, workers=0, lag="3s", proxies=1):
    return {
        "routing": {"propagation": lag, "proxies": proxies},
        "service": {"concurrency": workers},
        "traffic": classes,
    }


EXPORTS = {"api": traffic(100, 50, 1000), "export": traffic(0.02, 10_000, 90_000)}
REPORTS = {"api": traffic(30, 80, 600), "report": traffic(0.001, 20_000, 60_000), "login": traffic(0.05, 300, 2000)}
POOLED = {"api": traffic(200, 20, 300, connection="keep-alive"), "upload": traffic(0.01, 5000, 40_000)}
GRADED = {f"endpoint-{number}": traffic(5, 50 + 10 * number, 1000 + 500 * number) for number in range(40)}
ALIKE = {f"endpoint-{number}": traffic(2, 300, 10_000) for number in range(40)}
VARYING_LAG = {"lag": {"min": "500ms", "max": "4s"}, "proxies": 3}
TUNED = {
    "a rare class": scenario(EXPORTS),
    "a rare class, 16 workers": scenario(EXPORTS, 16),
    "two rare classes, 4 workers": scenario(REPORTS, 4, **VARYING_LAG),
    "a rare class beside keep-alive, 12 workers": scenario(POOLED, 12, **VARYING_LAG),
    "40 mixed classes": scenario(forty_classes(1), **VARYING_LAG),
    "40 mixed classes, 48 workers": scenario(forty_classes(2), 48),
    "40 mixed keep-alive classes": scenario(forty_classes(3, connection="keep-alive")),
    "40 mixed keep-alive classes, 48 workers": scenario(forty_classes(3, connection="keep-alive"), 48),
    "40 graded classes": scenario(GRADED),
    "40 graded classes, 256 workers": scenario(GRADED, 256),
    "40 like classes": scenario(ALIKE),
    "40 like classes, 80 workers": scenario(ALIKE, 80),
}


def sweep(runs, *options):
    return GRACELAB, "sweep", str(HERE / "same_job.toml"), "--runs", str(runs), "--json", *options


def wall(*words):
    return seconds(command(*words), clock=time.perf_counter)


def peak_megabytes(*words):
    """Of the largest process: the command itself, or one of its workers."""
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def time_tuning():
    """The CPU time is that of all processes, and still means something on a busy machine."""
    for title, written in TUNED.items():
        with TemporaryDirectory() as folder:
            (path := Path(folder, "scenario.toml")).write_text(tomli_w.dumps(written), encoding="utf-8")
            start, cpu = time.perf_counter(), sum(os.times()[2:4])
            done = subprocess.run([GRACELAB, "tune", path, "--jobs", "2", "--json"], capture_output=True, check=True)
            took, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
        answer = " ".join(json.loads(done.stdout)["set"].values())
        print(f"tune {title}: {took:.1f} s (target 4 s), {cpu:.1f} s of CPU; {answer}", flush=True)


def main():
    before = wall(*sweep(RUNS, "--jobs", "2"))
    plain = wall(sys.executable, str(HERE / "plain_simpy.py"), "--runs", str(RUNS))
    ours = median([before, wall(*sweep(RUNS, "--jobs", "2")), wall(*sweep(RUNS, "--jobs", "2"))])
    print(f"sweep of {RUNS:,} runs: {ours:.2f} s; plain loop: {plain:.1f} s; {plain / ours:.1f}x (target 5x)")
    few, many = (peak_megabytes(*sweep(runs, "--jobs", "2")) for runs in (2000, 20_000))
    print(f"peak memory: {few:.1f} MB at 2,000 runs, {many:.1f} MB at 20,000 (target: no growth)")
    tune = median(wall(GRACELAB, "tune", "interview", "--jobs", "2") for _ in range(3))
    print(f"tune interview: {tune:.2f} s (target 5 s)")
    time_tuning()


if __name__ == "__main__":
    main()
