"""Starts the app. The main thread then waits in a real blocking call, while an event loop on another thread works."""

import os
import pickle
import signal
import socket
import sys
import threading
import traceback
from pathlib import Path

from sim.real.app.service import Service
from sim.real.app.world import World


def crash(failed: threading.ExceptHookArgs) -> None:
    """End the whole app when any thread fails. gracelab finds the traceback, and reports the run as broken."""
    traceback.print_exception(failed.exc_value)
    sys.stderr.flush()
    os._exit(os.EX_SOFTWARE)


def main(control: socket.socket) -> None:
    threading.excepthook = crash
    sys.setswitchinterval(0.0005)  # a woken thread waits this long for Python's lock
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # the event loop takes it from a signalfd
    control.set_inheritable(False)
    world = World(pickle.loads(Path(os.fsdecode(control.recv(4096))).read_bytes()), control)
    service = Service(world)
    # The event loop's thread blocks everything, so the kernel chooses among the same threads as in the model.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    threading.Thread(target=world.clock.run, args=[service.serve()], name="event-loop").start()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    service.signals.run_main_thread()


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
