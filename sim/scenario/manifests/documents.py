"""Turning YAML or JSON text into plain data, within limits on its size.

Scalars stay text until a field asks for a number, so that YAML cannot turn a command's `no` or `010` into something
else.
"""

import json
import re
from typing import Any, ClassVar

import yaml

from sim.errors import InputError
from sim.reading.names import quote

MAX_DOCUMENTS = 5_000
MAX_DEPTH = 100
MAX_VALUES = 300_000  # An alias counts as all the values that it stands for.

HELM = re.compile(r"\{\{[^{}]{0,200}?(?:\.(?:Values|Release|Chart)\b|\b(?:include|template|tpl) )")
# Charts often repeat a label, which does no harm. Repeating one of these would hide a part of the pod.
_DECISIVE = frozenset(
    {"kind", "spec", "containers", "initContainers", "terminationGracePeriodSeconds"}
    | {"lifecycle", "preStop", "command", "args", "readinessProbe"}
)
_PLAIN_TAGS = (None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "map", "seq", "null", "binary")))


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar = {
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        # Each mapping is checked only once. PyYAML flattens it again for each alias to it, and by then it also holds
        # the merged keys that it overrides, which would look like repeats.
        if not hasattr(node, "checked"):
            node.checked = True  # type: ignore[attr-defined]
            _refuse_repeats([key for key, _ in node.value if isinstance(key, yaml.ScalarNode)])
        super().flatten_mapping(node)


def _refuse_repeats(keys: list[yaml.ScalarNode]) -> None:
    seen = set()
    for key in keys:
        if key.value in seen and key.value in _DECISIVE:
            raise InputError("error.import.key-twice", line=key.start_mark.line + 1, key=key.value)
        seen.add(key.value)


def unrendered() -> InputError:
    """The error for a Helm template that has not been rendered."""
    return InputError("error.import.helm-template")


def read_documents(text: str) -> list[Any]:
    try:
        if text.count(",") + text.count("[") < MAX_VALUES:
            return [json.loads(text, parse_int=str, parse_float=str)]
    except (ValueError, RecursionError):
        # The text is read as YAML instead. If it is broken JSON, the YAML parser reports where.
        pass
    try:
        _check_size(text)
        return list(yaml.load_all(text, _Loader))
    except yaml.YAMLError as error:
        raise _explained(error, text) from None


def _explained(error: yaml.YAMLError, text: str) -> InputError:
    if HELM.search(text) or re.search(r"(?m)(?:^|: |- ) {0,80}\{\{", text):
        return unrendered()
    if isinstance(error, yaml.reader.ReaderError):
        return InputError("error.import.control-characters")
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else 1
    # Text that was copied from a web page often has tabs or no-break spaces, which nobody can see.
    if re.search(r"(?m)^ *\t|\xa0", "\n".join(text.split("\n", line)[max(line - 2, 0) : line])):
        return InputError("error.import.tabs", line=line)
    reason = str(getattr(error, "problem", error))[:200]
    return InputError("error.import.not-yaml", line=line, reason=reason)


def _check_size(text: str) -> None:
    """Count the values before building any, since ten lines of aliases can stand for a billion values."""
    documents = values = 0
    sizes: dict[str | None, int] = {}
    inside: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.DocumentStartEvent):
            documents, sizes = documents + 1, {}
        elif isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor has no end.
            values += MAX_VALUES if event.anchor in dict(inside) else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = inside.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent):
            if event.tag not in _PLAIN_TAGS:
                raise InputError("error.import.yaml-tag", tag=quote(event.tag))
            if isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = size = 1 + len(event.value) // 100
            else:
                inside.append((event.anchor, values))
                size = 1
            values += size
        if documents > MAX_DOCUMENTS or len(inside) > MAX_DEPTH or values > MAX_VALUES:
            raise InputError("error.import.too-large", documents=MAX_DOCUMENTS, depth=MAX_DEPTH, values=MAX_VALUES)
