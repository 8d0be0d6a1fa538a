"""Stands in for the handlers that Go and the JVM install before any of the app's code runs."""

import ctypes
import os
import signal
import threading

from sim import linux
from sim.protocol import runtimes
from sim.real.app.world import World
from sim.real.namespace import SIGNAL_NAMES
from sim.real.proc import libc
from sim.trace.events import APP, Kind

# The C library holds only a bare pointer to a handler, so it must be kept alive here.
_handlers: list[object] = []


def start_runtime(world: World) -> None:
    reactions = runtimes.reactions(world.scenario)

    def leave(number: int) -> None:
        name, thread = SIGNAL_NAMES[number], threading.current_thread().name.replace("MainThread", "main")
        taken = world.record(Kind.SIGNAL_TAKEN, APP, thread=thread, signal=name, detail="process")
        ran = world.record(Kind.HANDLER_RAN, APP, taken, thread, name)
        if reactions[name] == "raise":
            libc.signal(number, None)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
            os.kill(os.getpid(), number)  # This kills the app, unless it is PID 1.
        world.exit(ran, runtimes.exit_code(world.scenario, name))

    # Python's own handlers wait for the main thread. This one runs on whichever thread the kernel chooses.
    _handlers.append(handler := ctypes.CFUNCTYPE(None, ctypes.c_int)(leave))
    for name, reaction in reactions.items():
        number = linux.NUMBERS[name]
        if name == "SIGINT" and signal.getsignal(number) is signal.SIG_IGN:
            continue  # Go and the JVM both leave SIGINT ignored if they were started with it ignored.
        if reaction == "ignore":
            signal.signal(number, signal.SIG_IGN)
        else:
            libc.signal(number, handler)
        world.record(Kind.ACTION_SET, APP, signal=name, detail="ignore" if reaction == "ignore" else "handler-restart")
