"""Opens a signalfd, from which blocked signals can be read as data. Python's `signal` module does not offer one."""

import os

from sim import linux
from sim.real.lab.subject import signal_set
from sim.real.proc import libc

RECORD = 128  # bytes for each signal


def open_signalfd(signal: linux.Signal) -> int:
    return int(libc.signalfd(-1, signal_set(linux.NUMBERS[signal]), os.O_CLOEXEC))
