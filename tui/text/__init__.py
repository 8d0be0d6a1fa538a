"""The user's language, and every sentence in it. `sim.message` says how a key leads to its sentence."""

import os
from functools import partial
from pathlib import Path

from sim import message as messages
from sim.errors import GracelabError
from sim.message import Message, read_catalogue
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
    """Return the sentence for `key` as plain text, never as markup."""
    message = Message(message, **values) if isinstance(message, str) else message
    return printable(message.worded(partial(catalogue, _language)))


def say_error(error: GracelabError) -> str:
    return printable(": ".join([*error.places, say(error.message)]))


def translated(key: str, english: str) -> str:
    """Translate text whose English stands beside its data, such as a setting's description or a scenario's title."""
    area, _, key = key.partition(".")
    return english if _language == "en" else catalogue(_language, area).get(key, english)


def catalogue(language: str, area: str) -> dict[str, str]:
    return read_catalogue(messages.FOLDER if area in messages.AREAS else FOLDER, language, area)
