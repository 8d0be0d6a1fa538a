"""Starting processes and threads, and reaping."""

from sim.model.kernel.tasks import Kernel, Process, Thread
from sim.trace.events import EventId, Kind


def start_process(kernel: Kernel, name: str, parent: Process | None = None, *, pid1: bool = True) -> Process:
    """Do a fork and an exec. The mask and ignored signals carry over from the parent, and handlers do not.

    `pid1` says whether the first process of the namespace gets PID 1. It means nothing for later ones.
    """
    pid = kernel.processes[-1].pid + 1 if kernel.processes else 1 if pid1 else 2
    process = Process(kernel, name, pid, parent)
    kernel.processes.append(process)
    started = kernel.record(Kind.PROCESS_STARTED, name, None, "", "", parent.name if parent else "", pid)
    main = Thread(process, "main", set())
    process.threads.append(main)
    kernel.record(Kind.THREAD_STARTED, name, started, "main")
    if parent:
        for signal in sorted(parent.main.mask):
            main.mask.add(signal)
            kernel.record(Kind.SIGNAL_BLOCKED, name, started, "main", signal)
        for signal, action in parent.actions.items():
            if action.kind == "ignore":
                process.actions[signal] = action
                kernel.record(Kind.ACTION_SET, name, started, "", signal, "ignore")
    return process


def start_thread(creator: Thread, name: str) -> Thread:
    """A new thread has its creator's mask, and nothing pending."""
    process = creator.process
    thread = Thread(process, name, set(creator.mask))
    process.threads.append(thread)
    process.record(Kind.THREAD_STARTED, process.name, None, name, "", creator.name)
    return thread


def reap(parent: Process, cause: EventId) -> Process | None:
    """One `waitpid(-1, WNOHANG)`: it takes one zombie, if there is one."""
    if not parent.zombies:
        return None
    child = parent.zombies.popleft()
    parent.record(Kind.PROCESS_REAPED, child.name, cause, detail=parent.name)
    return child
