"""The part of Linux that a shutdown meets: processes, threads, signals and blocking calls.

A signal travels in two halves, as it does in Linux. In the sender's half, `send` drops the signal, merges it with an
equal one, or makes it pending and wakes one thread. In the receiver's half, `settle` lets the woken threads run: each
takes its signals, runs their handlers, and then restarts or fails its blocking call. Calling the handler straight from
`send` would be simpler, but merging, blocking and the choice of a thread all happen between the two halves.

The invariants are:

1. The kernel has no clock. Its owner decides when `settle` runs, so the modelled pod and the signal lab use the same
   code.
2. No handler runs inside `send`. A signal that simply kills does take effect there, since no thread has to run for it.
3. A pending signal belongs to the process or to one thread. Each holds at most one of a kind, except for real-time
   signals.
4. Each step is recorded as an event. A signal's steps each name the step before as their cause, so its fate can be
   traced back to its sender.

Start with `tasks`, which holds the data, and then read `sending` and `delivery`, the two halves. `calls` has the
blocking calls, and `lifecycle` starts and reaps processes.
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
