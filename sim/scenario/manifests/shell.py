"""Just enough of the shell's syntax to see what a command line would start."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

SHELLS = ("sh", "bash", "dash", "ash", "zsh", "ksh")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-[^{}$]{0,100})?\})")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_TOKEN = re.compile(
    r"""\#[^\n]* | (?P<redirect>(?:\d|&)?[<>]{1,2}&?[ \t]*[^\s;&|]*) | (?P<end>&&|\|\||[;&|\n])
        | (?P<word>(?:[^\s;&|<>"'\\]+ | \\. | "(?:[^"\\]|\\.)*+" | '[^']*')++) | (?P<stray>["'])""",
    re.VERBOSE | re.DOTALL,
)
# Programs that replace themselves with the rest of their command line, and how many words of their own come first.
_PASS_THROUGH = {"env": 0, "busybox": 0, "nohup": 0, "gosu": 1, "su-exec": 1}


class Command(NamedTuple):
    words: list[str]
    end: str  # what joins it to the next one: ";", "&&", "||", "|" or "&"
    redirected: bool


def program(words: Sequence[str]) -> str:
    return PurePosixPath(words[0]).name if words else ""


def expand(text: str, variables: dict[str, str]) -> str:
    """Fill in `$NAME` and `${NAME}`, where a short value is known."""

    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[2])
        return found[0] if known is None or len(known) > 100 else known

    return _VARIABLE.sub(value, text, count=100)


def words_of(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return [text]


def unwrapped(words: Sequence[str]) -> list[str]:
    """The command without `X=1`, `env` and the like in front of it."""
    start = 0
    while start < len(words):
        if _ASSIGNMENT.match(words[start]):
            start += 1
        elif (name := program(words[start : start + 1])) in _PASS_THROUGH:
            start += 1 + _PASS_THROUGH[name]
        else:
            break
    return list(words[start:])


def script_of(words: Sequence[str]) -> str | None:
    """The text after a shell's `-c`, also in `-ec` or `-o pipefail -c`."""
    if program(words) not in SHELLS:
        return None
    rest, inline = iter(words[1:]), False
    for word in rest:
        if not word.startswith(("-", "+")):
            return word if inline else None
        if not word.startswith("--"):
            inline = inline or "c" in word
            if word.endswith("o"):
                next(rest, None)
    return None


def commands_of(script: str) -> list[Command]:
    """The simple commands in order, or none if a quote is not closed."""
    commands, words, redirected = [], list[str](), False
    for token in _TOKEN.finditer(script.replace("\\\n", "") + "\n"):
        if token["stray"]:
            return []
        if token["word"]:
            words.append("".join(words_of(token["word"])))
        redirected = redirected or bool(token["redirect"])
        if token["end"] and words:
            commands.append(Command(words, token["end"].replace("\n", ";"), redirected))
            words, redirected = [], False
    return commands
