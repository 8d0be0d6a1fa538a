"""Which process stands between the stop signal and the app, judged from the container's command line.

Wrappers are peeled off one at a time: an init, a launcher such as npm, or a shell. Where the command line does not
settle the matter, as with a script whose text is not at hand, the judgement names its doubt and assumes the entry point
that loses the signal.
"""

from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from sim.scenario.manifests.dockerfile import Image
from sim.scenario.manifests.pods import Container
from sim.scenario.manifests.shell import SHELLS, Command, commands_of, program, script_of, unwrapped
from sim.scenario.schema import Entrypoint

_INITS = ("tini", "tini-static", "dumb-init", "docker-init", "catatonit")
_LAUNCHERS = ("npm", "npx", "yarn", "pnpm", "su", "sudo", "runuser", "go", "make", "mvn", "gradle")
_BUILTINS = ("cd", "export", "set", "echo", "umask", "ulimit", ".", "source")
_DIRECT = ("exec", "script-exec", "shell-bash")
_MOST_WRAPPERS = 8


class Judgement(NamedTuple):
    entrypoint: Entrypoint
    doubt: str = ""  # why this is only a guess, or empty if the command line settles it


def command_line(container: Container, image: Image) -> tuple[str, ...]:
    """`command` replaces the image's ENTRYPOINT and drops its CMD; `args` replaces only the CMD."""
    if container.command:
        return container.command + container.args
    return image.entrypoint + (container.args or image.cmd)


def judge(words: Sequence[str], depth: int = 0) -> Judgement:
    words = unwrapped(words)
    name = program(words)
    if depth > _MOST_WRAPPERS:
        return Judgement("script", "script")
    if name in _INITS:
        return _under_init(words, depth + 1)
    if name in _LAUNCHERS:
        return Judgement("launcher", "launcher")
    if (script := script_of(words)) is not None:
        return _in_shell(name, commands_of(script), depth + 1)
    if name in SHELLS or name.endswith((".sh", ".bash")) or "entrypoint" in name or name.startswith("$") or " " in name:
        return Judgement("script", "script")
    return Judgement("exec")


def _under_init(words: list[str], depth: int) -> Judgement:
    rest = words[words.index("--") + 1 :] if "--" in words else list(dropwhile(lambda word: word[:1] == "-", words[1:]))
    inner = judge(rest, depth)
    if inner.entrypoint in (*_DIRECT, "init"):
        return Judgement("init", inner.doubt)
    if inner.entrypoint not in ("script", "shell-dash"):
        # A launcher or a trap treats the signal in the same way under an init.
        return inner
    # dumb-init and `tini -g` signal the whole process group, which the model's init does not.
    to_group = program(words) == "dumb-init" or "-g" in words[: len(words) - len(rest)]
    return Judgement("init-script", inner.doubt or ("group" if to_group else ""))


def _in_shell(shell: str, commands: list[Command], depth: int) -> Judgement:
    if not commands:
        return Judgement("script", "script")
    *before, last = commands
    names = [each.words[0] for each in commands]
    piped = bool(before) and before[-1].end == "|"
    if names[-1] == "exec" and not piped:
        return _replaced_by(judge(last.words[1:], depth), "script-exec")
    if "trap" in names and "wait" in names:
        return Judgement("trap-wait-twice" if names.count("wait") > 1 else "trap-wait", "trap")
    if piped or last.end == "&" or names[-1] == "wait":
        return Judgement("script")
    # In `a; b` the app may be either, and a shell only ever replaces itself with the last.
    if not all(name in _BUILTINS for name in names[:-1]):
        return Judgement("script", "several")
    if shell == "bash":
        return Judgement("script") if last.redirected else _replaced_by(judge(last.words, depth), "shell-bash")
    return Judgement("shell-dash", "" if shell == "dash" else "shell")


def _replaced_by(inner: Judgement, direct: Entrypoint) -> Judgement:
    """The judgement on a shell that replaces itself with `inner`. It is `direct` if that is the app itself."""
    return Judgement(direct) if inner.entrypoint == "exec" else inner
