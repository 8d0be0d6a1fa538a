"""Reading a Dockerfile for the command that its last stage starts, and for its stop signal."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from dockerfile_parse import DockerfileParser
from msgspec import Struct
from msgspec.structs import replace

from sim.errors import InputError
from sim.scenario.manifests.shell import expand, words_of

MAX_LINES = 5_000
MAX_CHARACTERS = 200_000
_HEREDOC = re.compile(r"""(?:^|\s)\d?<<-?(["']?)([A-Za-z_][\w.-]*)\1(?=\s|$)""")


class Image(Struct, frozen=True):
    entrypoint: tuple[str, ...] = ()
    cmd: tuple[str, ...] = ()
    stop_signal: str = ""
    shell: tuple[str, ...] = ("/bin/sh", "-c")
    variables: dict[str, str] = {}
    inherits_cmd: bool = False  # Docker drops a CMD from the base image when a stage sets its own ENTRYPOINT.


def is_dockerfile(text: str) -> bool:
    first = re.search(r"(?m)^[ \t]{0,80}[^#\s].*", text.replace("\r", "\n"))
    return bool(first and re.match(r"(?i)\s*(?:FROM|ARG)\s", first[0]))


def read_dockerfile(text: str) -> Image:
    stages: dict[str, Image] = {}
    name, image, arguments = "", Image(), None
    for instruction, value in _instructions(text):
        if instruction == "FROM":
            # A FROM line can use only the ARGs above the first FROM.
            arguments = image.variables if arguments is None else arguments
            base, *alias = [word for word in expand(value, arguments).lower().split() if word[:2] != "--"] or [""]
            stages[name] = image
            name, image = "".join(alias[1:]), replace(stages.get(base, Image()), inherits_cmd=True)
        else:
            image = _apply(image, instruction, value, arguments or {})
    if arguments is None:
        raise InputError("error.import.no-from")
    return image


def _apply(image: Image, instruction: str, value: str, arguments: dict[str, str]) -> Image:
    match instruction:
        case "ENTRYPOINT":
            return replace(image, entrypoint=_command(value, image), cmd=() if image.inherits_cmd else image.cmd)
        case "CMD":
            return replace(image, cmd=_command(value, image), inherits_cmd=False)
        case "SHELL":
            return replace(image, shell=_command(value, image))
        case "STOPSIGNAL":
            return replace(image, stop_signal=expand(value, image.variables).strip("\"'"))
        case "ARG" | "ENV" if words := words_of(value):
            if instruction == "ENV" and "=" not in words[0]:
                words = [f"{words[0]}={' '.join(words[1:])}"]
            pairs = [word.partition("=") for word in words]
            given = {key: text if equals else arguments.get(key, f"${key}") for key, equals, text in pairs}
            return replace(image, variables=image.variables | given)
    return image


def _command(value: str, image: Image) -> tuple[str, ...]:
    """The words of a command. Docker gives anything but a JSON array of strings to a shell, even `['a', 'b']`."""
    with suppress(ValueError, RecursionError):
        if isinstance(words := json.loads(value), list) and all(isinstance(word, str) for word in words):
            return tuple(words) if any(words) else ()
    return (*image.shell, value)


def _instructions(text: str) -> list[tuple[str, str]]:
    if len(text) > MAX_CHARACTERS or len(lines := re.split(r"\r\n?|\n", text)) > MAX_LINES:
        raise InputError("error.import.dockerfile-too-large", lines=MAX_LINES, length=MAX_CHARACTERS)
    parser = DockerfileParser(fileobj=io.BytesIO("\n".join(_without_heredocs(lines)).encode()))
    return [(each["instruction"], each["value"].strip()) for each in parser.structure]


def _without_heredocs(lines: list[str]) -> Iterator[str]:
    """Leave out the bodies of here-documents, and empty lines.

    The parser would take a script's `from x import y` for a FROM, and would end an instruction at an empty line.
    """
    ends: list[str] = []
    continued = False
    for line in filter(None, map(str.rstrip, lines)):
        if ends and not continued:
            ends = ends[1:] if line.strip() == ends[0] else ends
            continue
        if not line.lstrip().startswith("#"):
            ends += [name for _, name in _HEREDOC.findall(re.sub(r"""(?<![<-])(?:"[^"]*"|'[^']*')""", "", line))]
            continued = line.endswith("\\")
        yield line
    if ends:
        raise InputError("error.import.open-heredoc")
