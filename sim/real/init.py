"""A small init, as tini is one: it passes signals to its one child, reaps, and exits when that child does.

python init.py COMMAND...
"""

import os
import signal
import sys

if __name__ == "__main__":
    signals = signal.valid_signals()
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, setsigmask=[])
    while True:
        if (received := signal.sigwait(signals)) != signal.SIGCHLD:
            os.kill(child, received)
            continue
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                code = os.waitstatus_to_exitcode(ended[1])
                os._exit(code if code >= 0 else 128 - code)
