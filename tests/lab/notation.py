"""Labs and their results on one line each, so that a table of cases stays readable."""

from sim.lab import make_lab

_KEYS = {
    "action": ("signal", "set", "sa_restart"),
    "spawn": ("name", "thread"),
    "block": ("thread", "signal"),
    "unblock": ("thread", "signal"),
    "send": ("signal", "thread"),
    "call": ("thread", "call", "signal"),
    "wake": ("thread",),
}


def lab(written):
    """`lab("pid1; action TERM handler; spawn a; block main TERM; send TERM")`"""
    steps = [words for step in written.split(";") if (words := step.split()) and words != ["pid1"]]
    tables = [{"do": do, **dict(zip(_KEYS[do], values, strict=False))} for do, *values in steps]
    return make_lab(tables, pid1=written.startswith("pid1"))


def brief(result):
    """`7 a:TERM` is a handler run at step 7, `9 a:read=EINTR` a return, and `process?TERM` is pending at the end."""
    parts = [f"{each['step']} {each['thread']}:{each['signal']}" for each in result["handled"]]
    parts += [f"{each['step']} {each['thread']}:{each['call']}={each['result']}" for each in result["returned"]]
    parts += [f"{owner}?{signal}" for owner, signals in result["pending"].items() for signal in signals]
    parts += [f"killed {result['killed_by']}"] if result["killed_by"] else []
    return ", ".join(parts).replace("SIG", "")
