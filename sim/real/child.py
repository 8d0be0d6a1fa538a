"""A program that works until SIGTERM, and then needs a while to exit: each of the app's children, and the sidecar.

    python child.py NAME SECONDS

It writes `r` to its output when it is ready, and `t` when it gets SIGTERM. After a SIGALRM it never exits by itself,
which is how the fault `child-hangs` is played.
"""

import os
import signal
import sys
import time
from typing import NoReturn


def leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)
    tell(b"t")
    time.sleep(min(float(sys.argv[2]), 1e8))
    os._exit(0)


def hang(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, lambda *_: tell(b"t"))
    work()


def work() -> NoReturn:
    while True:
        os.read(woken, 1)  # with `pause`, a signal that came just before the call would be missed


def tell(news: bytes) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.write(1, news)
    except OSError:  # the app is gone
        pass


if __name__ == "__main__":
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGTERM, leave)
    signal.signal(signal.SIGALRM, hang)
    tell(b"r")
    work()
