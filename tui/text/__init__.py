"""Every sentence, in the user's language.

The key `run.lost` is `lost` in `en/run.toml` and `zh/run.toml`. A sentence with a `{count}` may have a second
form for 1, under `"lost.one"`. Statements carry their English with them; `zh/statements/` translates those.
"""

import os
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from sim.errors import GracelabError
from sim.message import Message, Statement
from sim.reading.names import printable

LANGUAGES = ("en", "zh")
FOLDER = Path(__file__).parent

_language = "en"


def language() -> str:
    return _language


def set_language(name: str) -> None:
    global _language
    _language = name


def language_of_locale() -> str:
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "zh" if locale.lower().startswith("zh") else "en"


def say(message: Message | str, /, **values: object) -> str:
    """Plain text, never markup. Values may be messages themselves."""
    if isinstance(message, str):
        message = Message(message, **values)
    filled = {name: say(value) if isinstance(value, Message) else value for name, value in message.values.items()}
    return printable(_wording(message).format(**filled))


def _wording(message: Message) -> str:
    if isinstance(message, Statement):
        return statements(_language).get(message.key, message.key)
    area, _, key = message.key.partition(".")
    sentences = catalogue(_language, area)
    return (message.values.get("count") == 1 and sentences.get(f"{key}.one")) or sentences[key]


def say_error(error: GracelabError) -> str:
    return printable(": ".join([*error.places, say(error.statement)]))


def translated(key: str, english: str) -> str:
    """For text whose English stands beside its data: a setting's description, a built-in scenario's title."""
    area, _, key = key.partition(".")
    return english if _language == "en" else catalogue(_language, area).get(key, english)


@cache
def catalogue(language: str, area: str) -> dict[str, str]:
    return dict(_flatten(_read(FOLDER / language / f"{area}.toml")))


@cache
def statements(language: str) -> dict[str, str]:
    files = sorted((FOLDER / language / "statements").glob("*.toml"))
    return {english: wording for path in files for english, wording in _read(path).items()}


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
