"""A level's own sentences, which stand in its file and not in the catalogue."""

from typing import Any

from msgspec import Struct

from sim.reading.tables import read_table
from sim.reading.values import Value


class Prose(Struct, frozen=True):
    """One text in both languages. If one language is missing, the other is shown."""

    en: str = ""
    zh: str = ""


class Worded(Value):
    """Reads prose from a table with `en` and `zh`, or from one string that serves for both."""

    def read(self, written: Any) -> Prose:
        return read_table(Prose, written if isinstance(written, dict) else {"en": written})
