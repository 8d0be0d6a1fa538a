"""Shares as people write them: "10%" or 0.1."""

from typing import Any

from sim.errors import InputError
from sim.reading.names import quote
from sim.reading.values import Value, as_number


class Share(Value):
    bounds = "0% .. 100%"

    def read(self, written: Any) -> float:
        text = str(written).strip().replace("％", "%")
        number = as_number(text.removesuffix("%"))
        if number is None or not 0 <= number <= 100:
            raise InputError("error.value.not-a-share", value=quote(written))
        if text.endswith("%"):
            return number / 100
        if number >= 1:  # A bare 1 could mean either 1% or everything.
            raise InputError("error.value.no-percent-sign", typed=quote(written))
        return number

    def write(self, value: float) -> str:
        return f"{100 * value:.12g}%"
