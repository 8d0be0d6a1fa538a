"""The container runtime's part: make a PID namespace, start one command in it, and clear up whatever happens.

`namespace.py` runs this file as a program of its own, because a process that has threads cannot enter a user
namespace. It imports only the standard library, to start fast. When its control socket to gracelab closes, for
whatever reason, it kills everything that it started.
"""

# ruff: noqa: PTH102, PTH123, PTH208 (pathlib is slow to import)
import ctypes
import os
import resource
import select
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_NEW_MOUNTS, _NEW_USERS, _NEW_PIDS = 0x20000, 0x10000000, 0x20000000
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_ALL_PRIVATE, _NO_SUID_DEV_EXEC = 0x44000, 0xE

libc = ctypes.CDLL(None, use_errno=True)


def main(control: int, role: str, scratch: str, passed: str, *command: str) -> None:
    os.set_inheritable(control, False)
    try:
        if scratch:
            os.mkdir(scratch, 0o700)
        _run(control, role, [int(each) for each in passed.split()], list(command))
    except OSError as error:
        _tell(control, "failed", error.errno or 0)
    finally:
        _kill_the_rest()
        with suppress(OSError):
            os.read(control, 1)  # wait until gracelab closes the socket: it may still be reading the scratch folder
        if scratch:
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)


def _run(control: int, role: str, passed: list[int], command: list[str]) -> None:
    libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    isolated = _unshare()
    if role == "pid-1" and not isolated:
        _tell(control, "no-namespace", ctypes.get_errno())
        return
    if role != "pid-1" and isolated:
        _fork(_pause)
    pid = _fork(lambda: _become(command, isolated))
    for each in (0, 1, 2, *passed):  # so that a reader sees the end of a pipe when the command goes
        os.dup2(os.open(os.devnull, os.O_RDWR), each)
    _tell(control, "isolated" if isolated else "on-the-host", pid)
    _wait(control, pid)


def _tell(control: int, what: str, number: int) -> None:
    with suppress(OSError):
        os.write(control, f"{what} {number}".encode())


def _unshare() -> bool:
    """Make a PID namespace for this process's children, and say whether that worked.

    Root may do so directly. Anyone else needs a user namespace around it.
    """
    user, group = os.geteuid(), os.getegid()
    if libc.unshare(_NEW_PIDS) == 0:
        return True
    if libc.unshare(_NEW_USERS | _NEW_PIDS) != 0:
        return False
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, content in maps.items():
        # If this is refused, the command is still PID 1. It only sees itself as "nobody".
        with suppress(OSError), open(f"/proc/self/{name}", "w") as file:
            file.write(content)
    return True


def _fork(live: Callable[[], NoReturn]) -> int:
    """Start a child that runs `live`, and is killed if this process dies. An OSError in the child is raised here."""
    listen, report = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.close(listen)
            libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
            os.write(report, b"0")  # this fails if the parent died before that request took effect
            live()
        except OSError as error:
            os.write(report, str(error.errno).encode())
        finally:
            os._exit(127)
    os.close(report)
    with os.fdopen(listen) as reports:
        if code := int(reports.read() or 0):
            raise OSError(code, os.strerror(code))
    return pid


def _pause() -> NoReturn:
    """Be the pause process: PID 1 of a shared namespace, which only reaps orphans."""
    os.closerange(0, 1 + max(map(int, os.listdir("/proc/self/fd"))))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        signal.pause()


def _become(command: list[str], isolated: bool) -> NoReturn:
    """Exec the command with a clean signal state, as a container runtime does."""
    os.setsid()
    # Mount a /proc for the namespace, if allowed. The mounts are made private first, or the host would get it too.
    if isolated and libc.unshare(_NEW_MOUNTS) == 0 and libc.mount(None, b"/", None, _ALL_PRIVATE, None) == 0:
        libc.mount(b"proc", b"/proc", b"proc", _NO_SUID_DEV_EXEC, None)
    # SIGQUIT must leave no core file. With a limit of 1, Linux does not start a program to collect one either.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_CORE, (1, 1))
    # Ignored and blocked signals would survive the exec.
    for each in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(each, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    os.execvp(command[0], command)


def _wait(control: int, pid: int) -> None:
    """Wait until the command exits or gracelab closes the control socket."""
    woken, wake = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    # The command stays a zombie until gracelab has been told, so that its PID cannot be reused before that.
    while not (ended := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
        if control in select.select([control, woken], [], [])[0]:
            return
        os.read(woken, 4096)
    _tell(control, "exited", ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)


def _kill_the_rest() -> None:
    """Kill this process's children until it has none.

    Killing PID 1 ends its whole namespace. With no namespace, orphans become children of this process, which is a
    subreaper, and are killed in a later round.
    """
    with suppress(ChildProcessError):
        while True:
            with open("/proc/thread-self/children") as children:
                for child in children.read().split():
                    os.kill(int(child), signal.SIGKILL)
            os.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it were inherited as ignored, no exit status would be kept
    main(int(sys.argv[1]), *sys.argv[2:])
