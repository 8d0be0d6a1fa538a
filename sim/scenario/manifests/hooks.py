"""How long a preStop hook runs, where its text says so."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sim.scenario.distributions import LONGEST
from sim.scenario.manifests.pods import Hook
from sim.scenario.manifests.shell import commands_of, expand, program, script_of, unwrapped
from sim.units import NEVER, SECOND, Micros

_INSTANT = ("echo", "printf", "touch", "true", ":", "set", "date", "rm")
_INTERVAL = re.compile(r"(\d{1,12}\.?\d{0,12}|\.\d{1,12})([smhd]?)", re.ASCII)
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


class HookTime(NamedTuple):
    kind: Literal["known", "unknown", "fails"]
    time: Micros = 0  # for an unknown hook, the sum of the sleeps that were found in it


def time_hook(hook: Hook, variables: dict[str, str]) -> HookTime:
    if hook.sleep:
        return HookTime("known", hook.sleep.seconds * SECOND)
    if hook.http_get is not None:
        return HookTime("unknown")
    # The API accepts a tcpSocket hook, but the kubelet cannot run it.
    if hook.exec is None:
        return HookTime("fails")
    words = unwrapped(hook.exec.command)
    # No shell is implied: ["sleep 5"] names a program with a space in it.
    if not words or " " in words[0]:
        return HookTime("fails")
    script = script_of(words)
    if script is None:
        return _time_command(words)
    # A shell runs $(NAME) as a command of unknown length, and does not expand '$NAME' in single quotes.
    opaque = "$(" in script or "`" in script or any("$" in quoted for quoted in script.split("'")[1::2])
    return HookTime("unknown") if opaque else _time_script(expand(script, variables))


def _time_script(script: str) -> HookTime:
    commands = commands_of(script)
    times = [_time_command(unwrapped(each.words[each.words[0] == "exec" :])) for each in commands]
    if len(times) == 1 and commands[0].end == ";":
        return times[0]
    in_sequence = all(each.end in (";", "&&") for each in commands)
    total = sum(each.time for each in times) if in_sequence else 0
    others = [each for each, time in zip(commands, times, strict=True) if time.kind != "known"]
    known = total > 0 and all(program(each.words) in _INSTANT for each in others)
    return HookTime("known" if known else "unknown", _bounded(total))


def _time_command(words: Sequence[str]) -> HookTime:
    if program(words) != "sleep":
        return HookTime("unknown")
    # In ["sh", "-c", "sleep", "5"], the 5 becomes the shell's $0, and sleep fails for lack of an argument.
    if len(words) == 1:
        return HookTime("fails")
    if words[1] in ("inf", "infinity"):
        return HookTime("known", NEVER)
    intervals = [found for word in words[1:] if (found := _INTERVAL.fullmatch(word))]
    if len(intervals) < len(words) - 1:
        return HookTime("unknown")
    return HookTime("known", _bounded(round(sum(float(each[1]) * _SECONDS_IN[each[2]] for each in intervals) * SECOND)))


def _bounded(time: Micros) -> Micros:
    """A scenario's grace period is at most a day, so a longer hook is as good as endless."""
    return NEVER if time > LONGEST else time
