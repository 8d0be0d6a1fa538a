"""Times `sweep` against a plain loop over the baseline, and `tune`. Run it on a quiet machine with two cores."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from timing import GRACELAB, command, seconds

HERE = Path(__file__).parent
RUNS = 5000


def sweep(runs, *options):
    return GRACELAB, "sweep", str(HERE / "same_job.toml"), "--runs", str(runs), "--json", *options


def wall(*words):
    return seconds(command(*words), clock=time.perf_counter)


def peak_megabytes(*words):
    """Of the largest process: the command itself, or one of its workers."""
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def main():
    before = wall(*sweep(RUNS, "--jobs", "2"))
    plain = wall(sys.executable, str(HERE / "plain_simpy.py"), "--runs", str(RUNS))
    ours = median([before, wall(*sweep(RUNS, "--jobs", "2")), wall(*sweep(RUNS, "--jobs", "2"))])
    print(f"sweep of {RUNS:,} runs: {ours:.2f} s; plain loop: {plain:.1f} s; {plain / ours:.1f}x (target 5x)")
    few, many = (peak_megabytes(*sweep(runs, "--jobs", "2")) for runs in (2000, 20_000))
    print(f"peak memory: {few:.1f} MB at 2,000 runs, {many:.1f} MB at 20,000 (target: no growth)")
    tune = median(wall(GRACELAB, "tune", "interview", "--jobs", "2") for _ in range(3))
    print(f"tune interview: {tune:.2f} s (target 5 s)")


if __name__ == "__main__":
    main()
