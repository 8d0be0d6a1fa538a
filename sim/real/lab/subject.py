"""The process under test. Each thread takes orders on a socket of its own, and reports there what happens to it.

It runs as a program of its own. Handlers and calls go straight to the C library, because Python would run every
handler on the main thread, and call again after EINTR.
"""

import _thread
import ctypes
import errno
import os
import select
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NoReturn

_SET_DUMPABLE, _WAIT_FOR_ANY_KIND = 4, 0x40000000
_A_DAY = 86_400

libc = ctypes.CDLL(None, use_errno=True)
libc.fdopen.restype = ctypes.c_void_p
lines: dict[int, socket.socket] = {}


def report(*words: object, fds: tuple[int, ...] = ()) -> None:
    socket.send_fds(lines[_thread.get_ident()], [" ".join(map(str, words)).encode()], fds)


# Python code is safe in a real handler only because signals come while every thread is asleep in C.
@ctypes.CFUNCTYPE(None, ctypes.c_int)  # type: ignore[untyped-decorator]
def handler(number: int) -> None:
    report("handled", number)


def live(fd: int) -> NoReturn:
    """Run one thread. If the system refuses it something, the process exits with the errno, for the bench to report."""
    try:
        obey(fd)
    except OSError as error:
        os._exit(error.errno or errno.EIO)
    except RuntimeError:  # no more threads
        os._exit(errno.EAGAIN)


def obey(fd: int) -> NoReturn:
    line = lines[_thread.get_ident()] = socket.socket(fileno=fd)
    report("ready")
    with ExitStack() as leftovers:
        while True:
            order, fds, _, _ = socket.recv_fds(line, 100, 1)
            leftovers.close()
            match order.decode().split():
                case ["action", number, disposition, restart]:
                    report("ready")
                    set_action(int(number), disposition, restart == "True")
                case ["block" | "unblock" as how, number]:
                    report("ready")
                    change = signal.SIG_BLOCK if how == "block" else signal.SIG_UNBLOCK
                    libc.pthread_sigmask(change, signal_set(int(number)), None)
                case ["spawn"]:
                    _thread.start_new_thread(live, (fds[0],))
                case ["call", name, argument]:
                    report("returned", name, Call(int(argument), leftovers).make(name))
                case _:
                    os._exit(0)


def set_action(number: int, disposition: str, restart: bool) -> None:
    action = {"handler": handler, "ignore": ctypes.c_void_p(1), "default": None}[disposition]
    libc.signal(number, action)
    if disposition == "handler":
        libc.siginterrupt(number, not restart)


def signal_set(number: int) -> ctypes.Array[ctypes.c_char]:
    signals = ctypes.create_string_buffer(128)
    libc.sigaddset(signals, number)
    return signals


class Call:
    """One blocking call. `argument` is a signal's number, or the milliseconds of a sleep.

    Each method that is named after a call prepares it, and returns a function that enters it.
    """

    def __init__(self, argument: int, leftovers: ExitStack) -> None:
        self.argument, self.leftovers = argument, leftovers
        self.buffer = ctypes.create_string_buffer(128)
        self.wakers: tuple[int, ...] = ()  # descriptors with which the bench can end the wait

    def make(self, name: str) -> str:
        enter = getattr(self, name.replace("-", "_"))()
        report("ready", fds=self.wakers)
        if (result := enter()) < 0:
            return errno.errorcode[ctypes.get_errno()]
        if name == "accept":
            os.close(result)
        return str(struct.unpack_from("i", self.buffer)[0]) if name in ("sigwait", "signalfd") else "ok"

    def _own(self, fd: int) -> int:
        self.leftovers.callback(os.close, fd)
        return fd

    def _pipe(self) -> int:
        reading, writing = map(self._own, os.pipe())
        self.wakers = (writing,)
        return reading

    def read(self) -> Callable[[], int]:
        return partial(libc.read, self._pipe(), self.buffer, 1)

    def recv(self, timeout: int = 0) -> Callable[[], int]:
        ours, theirs = map(self.leftovers.enter_context, socket.socketpair())
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", timeout, 0))
        self.wakers = (theirs.fileno(),)
        return partial(libc.recv, ours.fileno(), self.buffer, 1, 0)

    def recv_timeout(self) -> Callable[[], int]:
        return self.recv(_A_DAY)

    def accept(self) -> Callable[[], int]:
        listener = self.leftovers.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind("")  # the kernel picks a name, which is in no file system
        listener.listen()
        self.wakers = (listener.fileno(),)
        return partial(libc.accept, listener.fileno(), None, None)

    def waitpid(self) -> Callable[[], int]:
        """Wait for a child that exits once it has read a byte. It is made with clone, so that it sends no SIGCHLD."""
        stream = ctypes.c_void_p(libc.fdopen(os.dup(self._pipe()), b"r"))
        stack = ctypes.create_string_buffer(1 << 16)
        child = libc.clone(libc.fgetc, ctypes.byref(stack, len(stack)), 0, stream)
        libc.fclose(stream)
        wait = partial(libc.waitpid, child, None, _WAIT_FOR_ANY_KIND)
        self.leftovers.callback(wait)
        self.leftovers.callback(os.write, self.wakers[0], b"x")
        return wait

    def poll(self) -> Callable[[], int]:
        struct.pack_into("ih", self.buffer, 0, self._pipe(), select.POLLIN)
        return partial(libc.poll, self.buffer, 1, -1)

    def select(self) -> Callable[[], int]:
        fd, bits = self._pipe(), 8 * ctypes.sizeof(ctypes.c_ulong)
        readable = (ctypes.c_ulong * (fd // bits + 1))()
        readable[fd // bits] = 1 << fd % bits
        return partial(libc.select, fd + 1, readable, None, None, None)

    def epoll_wait(self) -> Callable[[], int]:
        epoll = self.leftovers.enter_context(select.epoll())
        epoll.register(self._pipe(), select.EPOLLIN)
        return partial(libc.epoll_wait, epoll.fileno(), self.buffer, 1, -1)

    def nanosleep(self) -> Callable[[], int]:
        seconds, milliseconds = divmod(self.argument or _A_DAY * 1000, 1000)
        return partial(libc.nanosleep, struct.pack("ll", seconds, milliseconds * 1_000_000), None)

    def sigwait(self) -> Callable[[], int]:
        return partial(libc.sigwait, signal_set(self.argument), self.buffer)

    def signalfd(self) -> Callable[[], int]:
        fd = self._own(libc.signalfd(-1, signal_set(self.argument), 0))
        return partial(libc.read, fd, self.buffer, len(self.buffer))


def join_job_control() -> None:
    """Make SIGTSTP work, which Linux ignores in an orphaned process group.

    A group is not orphaned if one member has its parent in another group of the same session, as under a shell. So this
    starts such a member and its parent.
    """
    group = os.getpgrp()
    joined, tell = os.pipe()
    if os.fork() == 0:
        os.setpgid(0, 0)
        if os.fork() == 0:
            os.setpgid(0, group)
        os.close(tell)
        signal.pause()
    os.close(tell)
    os.read(joined, 1)


if __name__ == "__main__":
    for each in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):  # Python has changed these
        signal.signal(each, signal.SIG_DFL)
    libc.prctl(_SET_DUMPABLE, 0, 0, 0, 0)  # SIGQUIT must leave no core file
    join_job_control()
    live(int(sys.argv[1]))
