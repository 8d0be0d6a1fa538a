"""As much of Linux as a shutdown meets. It has no clock, so the signal lab runs on it as the service does.

`tasks` holds the data. `sending` queues a signal and wakes a thread; `delivery` is what that thread does when it runs.
"""

from sim.model.kernel.calls import EINTR, OK, enter_call, finish_call
from sim.model.kernel.delivery import get_stuck, settle
from sim.model.kernel.lifecycle import reap, start_process, start_thread
from sim.model.kernel.sending import block, die, exit_process, kill_all, send, set_action, unblock
from sim.model.kernel.tasks import DEFAULT, IGNORE, Action, Call, Kernel, Process, Thread

__all__ = [
    "DEFAULT",
    "EINTR",
    "IGNORE",
    "OK",
    "Action",
    "Call",
    "Kernel",
    "Process",
    "Thread",
    "block",
    "die",
    "enter_call",
    "exit_process",
    "finish_call",
    "get_stuck",
    "kill_all",
    "reap",
    "send",
    "set_action",
    "settle",
    "start_process",
    "start_thread",
    "unblock",
]
