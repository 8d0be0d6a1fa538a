"""Linux's signals and blocking calls as tables, so that the model is the same on Windows and macOS."""

from typing import Literal

Signal = str

# Signals are numbered as on x86-64 and arm64. glibc keeps 32 and 33 for itself.
_STANDARD = (
    "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT "
    "CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
)
REAL_TIME: dict[Signal, int] = {"SIGRTMIN": 34, "SIGRTMIN+1": 35}
NUMBERS: dict[Signal, int] = {f"SIG{name}": number for number, name in enumerate(_STANDARD.split(), 1)} | REAL_TIME

UNCATCHABLE = frozenset({"SIGKILL", "SIGSTOP"})
FAULTS = frozenset({"SIGILL", "SIGTRAP", "SIGBUS", "SIGFPE", "SIGSEGV", "SIGSYS"})

# These sets say what a signal does by default. Any signal in none of them just ends the process.
HARMLESS = frozenset({"SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH"})
STOPPING = frozenset({"SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"})
DUMPING_CORE = FAULTS | {"SIGQUIT", "SIGABRT", "SIGXCPU", "SIGXFSZ"}

# This says what becomes of a blocking call when a signal wakes its thread.
Interruption = Literal[
    "restartable",  # The call fails with EINTR after a handler, unless the handler has SA_RESTART.
    "after-handler",  # The call fails with EINTR after a handler, whatever the handler's flags.
    "always",  # The call fails with EINTR even if no handler ran.
    "never",  # The C library goes back to waiting.
]
CALLS: dict[str, Interruption] = {
    "read": "restartable",
    "recv": "restartable",
    "recv-timeout": "always",
    "accept": "restartable",
    "waitpid": "restartable",
    "poll": "after-handler",
    "select": "after-handler",
    "epoll_wait": "always",
    "nanosleep": "after-handler",
    "sigwait": "never",
    "signalfd": "restartable",
}


def signals_in(mask: str) -> list[Signal]:
    """Read a set of signals as /proc shows it: in hexadecimal, with bit 0 for signal 1."""
    bits = int(mask, 16)
    return [name for name, number in NUMBERS.items() if bits >> (number - 1) & 1]


def exit_code(signal: Signal) -> int:
    """Return the code with which shells and container runtimes report a death by this signal."""
    return 128 + NUMBERS[signal]
