"""Two things timed in turns, so that a busy machine slows both alike."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

GRACELAB = str(Path(sys.executable).with_name("gracelab"))


def seconds(action, *arguments, clock=time.process_time):
    start = clock()
    action(*arguments)
    return clock() - start


def in_turns(first, second, turns, clock=time.process_time):
    """Each is called with the number of the turn. Returns both median times, and the median of first / second."""
    pairs = [(seconds(first, turn, clock=clock), seconds(second, turn, clock=clock)) for turn in range(turns)]
    return median(a for a, _ in pairs), median(b for _, b in pairs), median(a / b for a, b in pairs)


def command(*words):
    """An action for `in_turns`. Time it with `clock=time.perf_counter`."""
    return lambda *_: subprocess.run(words, stdout=subprocess.DEVNULL, check=False)
