"""How a command ends when something is raised: what the user reads, and the exit status.

Python exits with 1 after any exception that nobody caught. Here 1 means that a check failed, and a pipeline would
take a crash for a verdict on the service. So every exception is caught, and sorted by who can do something about it.
"""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TextIO

from sim.errors import GracelabError, Unsupported
from sim.reading.names import printable
from tui.cli import status
from tui.text import say, say_error

_MACHINE_IS_FULL = (errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)
_STREAM_FAILED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def end_cleanly(command: Callable[[], object]) -> None:
    try:
        try:
            command()
        finally:
            if sys.stdout:
                sys.stdout.flush()  # A full disk must be noticed here, and not while Python exits.
    except SystemExit:
        raise
    except KeyboardInterrupt:
        sys.exit(status.INTERRUPTED)
    except GracelabError as error:
        _refuse(say_error(error), status.UNSUPPORTED if isinstance(error, Unsupported) else status.BAD_INPUT)
    except MemoryError as error:
        # The traceback keeps alive whatever filled the memory, and even a message needs a little.
        error.__traceback__ = error.__context__ = None
        _refuse(say("cli.out-of-memory"), status.UNSUPPORTED)
    except OSError as error:
        _end_after_system_error(error)
    except BaseException as error:
        _crash(error)


def _end_after_system_error(error: OSError) -> NoReturn:
    _discard(sys.stdout)
    if isinstance(error, BrokenPipeError):
        sys.exit(status.CLOSED_PIPE)
    if error.errno in _MACHINE_IS_FULL:
        _refuse(say("cli.out-of-resources", reason=error.strerror), status.UNSUPPORTED)
    if error.filename or error.errno in _STREAM_FAILED:
        _refuse(f"{error.filename or say('cli.output')}: {error.strerror}", status.BAD_INPUT)
    _crash(error)


def _crash(error: BaseException) -> NoReturn:
    import traceback  # Only a crash needs this, so no other command pays for the import.

    fail(f"{''.join(traceback.format_exception(error))}\ngracelab: {say('cli.crashed')}", status.CRASHED)


def _refuse(reason: str, exit_status: int) -> NoReturn:
    fail(f"gracelab: {reason}", exit_status)


def fail(text: str, exit_status: int) -> NoReturn:
    """Print `text` and exit. It may quote a file's name or an argument, so control characters are made harmless."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)
    sys.exit(exit_status)


def _discard(stream: TextIO) -> None:
    """Send what is left in a broken stream nowhere.

    Python would otherwise try to write it again as it exits, and change the status when that fails.
    """
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
