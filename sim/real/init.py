"""A small init like tini. It passes signals to its one child, reaps, and exits when that child does.

python init.py [--npm SECONDS CODE] COMMAND...

With --npm it behaves as npm does when a signal has killed its child. It sends itself the same signal, and if it
survives that, it exits with CODE after SECONDS.
"""

import os
import signal
import sys
import time


def run(command: list[str]) -> int:
    """Returns the child's exit code, or the negative number of the signal that killed it."""
    signals = signal.valid_signals()
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    child = os.posix_spawnp(command[0], command, os.environ, setsigmask=[])
    while True:
        if (received := signal.sigwait(signals)) != signal.SIGCHLD:
            os.kill(child, received)
            continue
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                return os.waitstatus_to_exitcode(ended[1])


def follow(killer: int, seconds: float, code: int) -> None:
    signal.signal(killer, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [killer])
    os.kill(os.getpid(), killer)
    time.sleep(seconds)
    os._exit(code)


if __name__ == "__main__":
    is_npm = sys.argv[1] == "--npm"
    status = run(sys.argv[4:] if is_npm else sys.argv[1:])
    if is_npm and status < 0:
        follow(-status, float(sys.argv[2]), int(sys.argv[3]))
    os._exit(status if status >= 0 else 128 - status)
