"""What gracelab has to say, as data: the key of a sentence, and the values for its gaps.

The key `error.file.newer` is the entry `file.newer` in `en/error.toml` and in `zh/error.toml`. A sentence with a
`{count}` may have a second form for 1, under its key with `.one` added.

Errors and evidence stand in `sim/text`, because programs that use the API read them too: `str` gives their English.
All other sentences stand in `tui/text`, and `tui.text.say` puts any message into the user's language.
"""

import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("text")
AREAS = ("error", "evidence")


class Message:
    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.values) == (other.key, other.values)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.values!r})"

    def __str__(self) -> str:
        is_own = self.key.partition(".")[0] in AREAS
        return self.worded(lambda area: read_catalogue(FOLDER, "en", area)) if is_own else repr(self)

    def worded(self, catalogue_of: Callable[[str], dict[str, str]]) -> str:
        """`catalogue_of` gives the sentences of an area. Values may be messages themselves."""
        area, _, key = self.key.partition(".")
        sentences = catalogue_of(area)
        sentence = (self.values.get("count") == 1 and sentences.get(f"{key}.one")) or sentences[key]
        inner = {name: value.worded(catalogue_of) for name, value in self.values.items() if isinstance(value, Message)}
        return sentence.format(**self.values | inner)


@cache
def read_catalogue(folder: Path, language: str, area: str) -> dict[str, str]:
    return dict(_flatten(tomllib.loads((folder / language / f"{area}.toml").read_text(encoding="utf-8"))))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
