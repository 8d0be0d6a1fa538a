"""What Linux does, as labs with their results. The model and real threads are both held to this table."""

HANDLE = "action TERM handler;"
WORKERS = "spawn a; spawn b; spawn c;"


def handle_all(*signals):
    return "".join(f"action {signal} handler;" for signal in signals)


def send_all(*signals):
    return "".join(f"send {signal};" for signal in signals)


PENDING = {
    "five blocked signals merge": (f"{HANDLE} block main TERM; {'send TERM;' * 5} unblock main TERM", "8 main:TERM"),
    "a thousand merge": (f"{HANDLE} block main TERM; {'send TERM;' * 1000} unblock main TERM", "1003 main:TERM"),
    "a thousand real-time signals queue": (
        f"action RTMIN handler; block main RTMIN; {'send RTMIN;' * 1000} unblock main RTMIN",
        ", ".join(["1003 main:RTMIN"] * 1000),
    ),
    "one slot for the thread and one for the process": (
        f"{HANDLE} block main TERM; {'send TERM; send TERM main;' * 5} unblock main TERM",
        "13 main:TERM, 13 main:TERM",
    ),
    "the thread's set is emptied before the process's": (
        "block main TERM; send TERM; send TERM main; call main sigwait TERM",
        "4 main:sigwait=TERM, process?TERM",
    ),
    "the thread's signal is taken first, so its handler runs last": (
        f"{handle_all('HUP', 'TERM')} send STOP; send HUP; send TERM main; send CONT",
        "6 main:HUP, 6 main:TERM",
    ),
    "faults are taken first, then the lowest number, and handlers run reversed": (
        f"{handle_all(35, 15, 34, 10, 2, 1, 11)} send STOP; {send_all(35, 15, 34, 10, 2, 34, 1, 11)} send CONT",
        ", ".join(f"17 main:{name}" for name in ("RTMIN+1", "RTMIN", "RTMIN", "TERM", "USR1", "INT", "HUP", "SEGV")),
    ),
    "ignored and not blocked is dropped": (f"action TERM ignore; send TERM; {HANDLE}", ""),
    "ignored and blocked stays pending": ("action TERM ignore; block main TERM; send TERM", "process?TERM"),
    "a handler installed in time gets it": (
        f"action TERM ignore; block main TERM; send TERM; {HANDLE} unblock main TERM",
        "5 main:TERM",
    ),
    "otherwise unblocking drops it": ("action TERM ignore; block main TERM; send TERM; unblock main TERM", ""),
    "ignoring discards from both sets": ("block main TERM; send TERM; send TERM main; action TERM ignore", ""),
    "the default discards CHLD but not TERM": (
        "block main CHLD; block main TERM; send CHLD; send TERM; action CHLD default; action TERM default",
        "process?TERM",
    ),
    "five blocked CHLDs run one handler": (
        f"action CHLD handler; block main CHLD; {'send CHLD;' * 5} unblock main CHLD",
        "8 main:CHLD",
    ),
}

FORGOT = "block main TERM; block w TERM;"
WHICH_THREAD = {
    "main, even when it sleeps": (f"{HANDLE} spawn a; call main read; send TERM", "4 main:TERM, 4 main:read=EINTR"),
    "the choice sticks and wraps around": (
        f"{HANDLE} {WORKERS} block main TERM; {'send TERM;' * 3} block a TERM; {'send TERM;' * 2} unblock a TERM;"
        "send TERM; block b TERM; send TERM; unblock b TERM; block c TERM; send TERM",
        "6 a:TERM, 7 a:TERM, 8 a:TERM, 10 b:TERM, 11 b:TERM, 13 b:TERM, 15 c:TERM, 18 a:TERM",
    ),
    "the first to unblock takes it": (
        f"{HANDLE} block main TERM; {WORKERS} send TERM; unblock b TERM; unblock main TERM",
        "7 b:TERM",
    ),
    "one open thread kills all": ("spawn a; block main TERM; send TERM", "killed TERM"),
    "so does a signal addressed to it": ("spawn a; block main TERM; send TERM a", "killed TERM"),
    "sigwait counts as unblocked": ("block main TERM; spawn w; call w sigwait TERM; send TERM", "4 w:sigwait=TERM"),
    "a signalfd gives one TERM and three real-time signals": (
        f"block main TERM; block main RTMIN; {'send TERM; send RTMIN;' * 3} call main signalfd TERM;"
        f"{'call main signalfd RTMIN;' * 3} call main signalfd TERM",
        "9 main:signalfd=TERM, 10 main:signalfd=RTMIN, 11 main:signalfd=RTMIN, 12 main:signalfd=RTMIN",
    ),
    "a new thread has the mask, and nothing pending": (
        "block main TERM; send TERM main; spawn a; send TERM; call a sigwait TERM; call a sigwait TERM",
        "5 a:sigwait=TERM, main?TERM",
    ),
    "main forgot, with sigwait": ("spawn w; block w TERM; call w sigwait TERM; send TERM", "killed TERM"),
    "an older worker forgot": (f"spawn a; spawn w; {FORGOT} call w sigwait TERM; send TERM", "killed TERM"),
    "with a handler the waiter never wakes": (
        f"{HANDLE} spawn a; spawn w; {FORGOT} call w sigwait TERM; send TERM",
        "7 a:TERM",
    ),
    "a younger worker hides the bug": (
        f"spawn w; spawn a; {FORGOT} call w sigwait TERM; send TERM",
        "6 w:sigwait=TERM",
    ),
    "so does waiting on main": ("spawn a; block main TERM; call main sigwait TERM; send TERM", "4 main:sigwait=TERM"),
    "main forgot, with a signalfd": ("spawn w; block w TERM; call w signalfd TERM; send TERM", "killed TERM"),
    "a signalfd does not hide it": (f"spawn w; spawn a; {FORGOT} call w signalfd TERM; send TERM", "killed TERM"),
    "an ignored signal that main blocks wakes a worker": (
        "action TERM ignore; spawn a; block main TERM; call a epoll_wait; send TERM; call a recv-timeout; send TERM",
        "5 a:epoll_wait=EINTR, 7 a:recv-timeout=EINTR",
    ),
    "one that main does not block wakes nobody": ("action TERM ignore; spawn a; call a epoll_wait; send TERM", ""),
}

# Whether the call fails with EINTR: after a handler, after one with SA_RESTART, after STOP and CONT.
_FAILS = {
    **dict.fromkeys(["read", "accept", "recv", "waitpid", "signalfd USR1"], (True, False, False)),
    **dict.fromkeys(["recv-timeout", "epoll_wait"], (True, True, True)),
    **dict.fromkeys(["poll", "select", "nanosleep"], (True, True, False)),
    "sigwait USR1": (False, False, False),
}


def _call_rows(call, plain, restart, stopped):
    name = call.split()[0]
    end, ending = ("send USR1", "USR1") if " " in call else ("wake main", "ok")

    def row(before, signals, fails, handled):
        steps = f"block main USR1; {before}; call main {call}; {signals}"
        last = steps.count(";") + 1
        if fails:
            return steps, f"{handled}{last} main:{name}=EINTR"
        return f"{steps}; {end}", f"{handled}{last + 1} main:{name}={ending}"

    yield f"{name} and a handler", row("action TERM handler", "send TERM", plain, "4 main:TERM, ")
    yield f"{name} and SA_RESTART", row("action TERM handler true", "send TERM", restart, "4 main:TERM, ")
    yield f"{name} and a stop", row("action TERM handler", "send STOP; send CONT", stopped, "")
    yield f"{name} on a thread that is not chosen", row(f"spawn a; {HANDLE[:-1]}", "send TERM a", False, "5 a:TERM, ")


CALLS = {title: row for call, fails in _FAILS.items() for title, row in _call_rows(call, *fails)}

STOPPED = {
    "TERM waits while the process is stopped": ("send STOP; send TERM", "process?TERM"),
    "and kills it after CONT": ("send STOP; send TERM; send CONT", "killed TERM"),
    "or runs the handler once": (f"{HANDLE} send STOP; send TERM; send TERM; send CONT", "5 main:TERM"),
    "KILL works while stopped": ("send STOP; send KILL", "killed KILL"),
    "KILL cannot be handled or blocked": ("action KILL handler; block main KILL; send KILL", "killed KILL"),
    "TSTP stops too": (f"{HANDLE} send TSTP; send TERM", "process?TERM"),
    "a wake waits for CONT": ("call main poll; send STOP; wake main; send CONT", "4 main:poll=ok"),
    "after CONT a handler comes before sigwait": (
        f"{HANDLE} call main sigwait TERM; send STOP; send TERM; send CONT",
        "5 main:TERM",
    ),
}

PID_1 = {
    "PID 1 drops a default TERM": ("pid1; send TERM", ""),
    "PID 1 gets TERM through sigwait": (
        "pid1; block main TERM; call main sigwait TERM; send TERM",
        "3 main:sigwait=TERM",
    ),
    "PID 1 keeps a blocked TERM": ("pid1; block main TERM; send TERM", "process?TERM"),
    "PID 1 drops it on unblocking": ("pid1; block main TERM; send TERM; unblock main TERM", ""),
    "PID 1 loses it to a worker that forgot": (f"pid1; spawn a; spawn w; {FORGOT} call w sigwait TERM; send TERM", ""),
    "PID 1 survives a reset and a second TERM": (
        f"pid1; {HANDLE} send TERM; action TERM default; send TERM",
        "2 main:TERM",
    ),
    "PID 1 dies of KILL from outside": ("pid1; send KILL", "killed KILL"),
}

FACTS = PENDING | WHICH_THREAD | CALLS | STOPPED | PID_1
