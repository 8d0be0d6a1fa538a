"""A lab's steps, and what was seen of them, in words."""

from collections import Counter
from collections.abc import Iterable

from sim.lab import Lab, Step, built_in_labs
from sim.lab.results import Returned, Seen
from sim.lab.schema import PROCESS
from sim.linux import Signal
from tui.text import say, translated


def lab_title(lab: Lab) -> str:
    """A built-in lab's title is translated. A user's own is left alone, whatever the file is called."""
    title = translated(f"lab-title.{lab.name}", lab.title)
    is_built_in = title != lab.title and (lab.name, lab.title) in [(each.name, each.title) for each in built_in_labs()]
    return title if is_built_in else lab.title


def short(signal: Signal) -> str:
    return signal.removeprefix("SIG")


def call_name(call: str, signals: str) -> str:
    return f"{call}({' '.join(map(short, signals.split()))})" if signals else call


def describe_step(step: Step) -> str:
    key: str = step.do
    if step.do == "action":
        key = f"action.{step.set}{'-restart' if step.set == 'handler' and step.sa_restart else ''}"
    elif step.do == "send" and step.thread:
        key = "send-to-thread"
    call = call_name(step.call, step.signal)
    return say(f"lab.step.{key}", thread=step.actor, signal=step.signal, name=step.name, call=call)


def describe_return(returned: Returned) -> str:
    return f"{returned.call} → {returned.result}"


def describe_handlers(signals: Iterable[Signal]) -> str:
    """Word the handlers that ran on one thread, in the order in which each first ran."""
    runs = [short(signal) + (f" ×{count}" if count > 1 else "") for signal, count in Counter(signals).items()]
    return say("lab.seen.handled", signals=", ".join(runs))


def describe_seen(seen: Seen) -> list[str]:
    """One line for each thing that is compared between the model and real threads."""
    threads = dict.fromkeys(each.thread for each in seen.handled)
    handled = {name: [each.signal for each in seen.handled if each.thread == name] for name in threads}
    lines = [f"{name}: {describe_handlers(signals)}" for name, signals in handled.items()]
    lines += [f"{each.thread}: {describe_return(each)}" for each in seen.returned]
    for owner, signals in seen.pending.items():
        name = say("lab.view.process") if owner == PROCESS else owner
        lines.append(f"{name}: {say('lab.seen.pending', signals=' '.join(map(short, signals)))}")
    if seen.stopped:
        lines.append(say("lab.view.stopped"))
    if seen.killed_by:
        lines.append(say("lab.view.killed", signal=seen.killed_by))
    return lines
