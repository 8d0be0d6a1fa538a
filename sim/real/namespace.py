"""Runs any command as PID 1 of a new PID namespace. It needs no root, and leaves nothing behind.

    with Container(["sleep", "60"]) as container:
        container.send_signal("SIGKILL")
        container.wait()  # Exit(code=137, signal="SIGKILL")

The work is done by `launcher.py`, in a process of its own, which clears up even if gracelab is killed.
"""

import errno
import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from sim import linux
from sim.errors import InputError, Unsupported

SIGNAL_NAMES = {number: name for name, number in linux.NUMBERS.items()}
_LAUNCHER = Path(__file__).with_name("launcher.py")


class NoNamespace(Unsupported):
    """Nothing can be PID 1 on this host."""


class Exit(NamedTuple):
    code: int  # as a container runtime reports it: after a signal, 128 plus its number
    signal: linux.Signal = ""

    @classmethod
    def of(cls, returncode: int) -> Self:
        """Convert one of Python's return codes, in which a death by signal is the signal's negative number."""
        if returncode >= 0:
            return cls(returncode)
        return cls(128 - returncode, SIGNAL_NAMES.get(-returncode, f"signal {-returncode}"))


def require_linux() -> None:
    if sys.platform != "linux":
        raise Unsupported("error.real.not-linux")


class Container:
    """A running command, started with default dispositions and an empty mask. Closing kills it and all it started.

    Without `pid1` a pause process is PID 1, or on a host that allows no namespace the command runs as it is.
    `scratch` asks for a folder that goes with the container. `streams` (stdin, stdout, stderr, env) are Popen's.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        pid1: bool = True,
        pass_fds: Sequence[int] = (),
        scratch: bool = False,
        **streams: Any,
    ) -> None:
        require_linux()
        # The launcher makes the folder, so there is no moment at which it exists and nobody would remove it.
        self.scratch = Path(tempfile.gettempdir(), f"gracelab-{os.urandom(8).hex()}") if scratch else None
        self._exit: Exit | None = None
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            settings = (theirs.fileno(), "pid-1" if pid1 else "any", self.scratch or "", " ".join(map(str, pass_fds)))
            self._launcher = subprocess.Popen(
                [sys.executable, "-I", "-S", _LAUNCHER, *map(str, settings), *command],
                pass_fds=[theirs.fileno(), *pass_fds],
                start_new_session=True,  # Ctrl-C is for gracelab alone
                **{"stdin": subprocess.DEVNULL, **streams},
            )
        self.stdin, self.stdout, self.stderr = self._launcher.stdin, self._launcher.stdout, self._launcher.stderr
        try:
            what, self.pid = self._hear()  # the PID as the host knows it
            _refuse_unless_started(what, self.pid, command[0])
        except BaseException:
            self.close()
            raise
        self.isolated = what == "isolated"

    def _hear(self, flags: int = 0) -> tuple[str, int]:
        # If the launcher itself was killed, its death has sent SIGKILL to the command.
        what, number = (self._control.recv(100, flags).decode() or f"lost {-linux.NUMBERS['SIGKILL']}").split()
        return what, int(number)

    @property
    def launcher_pid(self) -> int:
        """Every process of the container descends from this one."""
        return self._launcher.pid

    def fileno(self) -> int:
        """A descriptor that becomes readable when the command has exited."""
        return self._control.fileno()

    def wait(self, timeout: float | None = None) -> Exit | None:
        """How the command ended, or None if it still runs after `timeout` seconds."""
        if self._exit is None:
            poll = select.poll()
            poll.register(self._control, select.POLLIN)
            if poll.poll(None if timeout is None else timeout * 1000):
                self._exit = Exit.of(self._hear(socket.MSG_PEEK)[1])  # so that `fileno` stays readable
        return self._exit

    def send_signal(self, signal: linux.Signal) -> None:
        """Signal the command alone, from outside its namespace, as a container runtime does."""
        if self.wait(0) is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, linux.NUMBERS[signal])

    def close(self) -> None:
        self._control.close()
        with suppress(BrokenPipeError), self._launcher:  # closes the pipes, and waits until all is cleared away
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _refuse_unless_started(what: str, number: int, program: str) -> None:
    if what == "no-namespace":
        raise NoNamespace("error.real.no-namespace", reason=os.strerror(number))
    if what == "failed":
        error = InputError if number in (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR) else Unsupported
        raise error("error.real.cannot-start", program=program, reason=os.strerror(number))
    if what == "lost":
        raise Unsupported("error.real.cannot-start", program=program, reason="the launcher died")
