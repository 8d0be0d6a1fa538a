"""The next value of a setting, up or down, for the arrow keys of a form."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sim.errors import InputError
from sim.scenario.durations import read_duration, write_duration
from sim.scenario.settings import Setting
from sim.units import MILLISECOND, SECOND

_SECONDS = (0, 0.1, 0.5, *range(1, 60), *range(60, 300, 10), *range(300, 3601, 300))
_TIMES = [round(seconds * SECOND) for seconds in _SECONDS]
_NUMBERS = [*range(10), *(figure * 10**power for power in range(6) for figure in (10, 15, 20, 30, 40, 50, 75))]
_STRETCH = 1.25  # One step multiplies or divides every figure of a distribution by this.
_BELOW_NEVER = "30s"


def nudged(setting: Setting, direction: int) -> Any:
    """Return the next value as a file would write it, or None if the setting allows no more in that direction."""
    with suppress(InputError):  # A value of any other kind has no neighbours, and can only be typed.
        for written in _neighbours(setting, direction):
            with suppress(InputError):
                setting.kind.read(written)
                return written
    return None


def _neighbours(setting: Setting, direction: int) -> Iterator[Any]:
    written, choices = setting.written, setting.kind.choices
    if choices:
        name = str(written).lower() if isinstance(written, bool) else str(written)
        choice = choices[(choices.index(name) + direction) % len(choices)] if name in choices else choices[0]
        yield choice == "true" if isinstance(written, bool) else choice
    elif isinstance(written, int | float):
        yield from _beyond(_NUMBERS, written, direction)
    elif isinstance(written, dict):
        times = {name: read_duration(time) * _STRETCH**direction for name, time in written.items()}
        yield {name: write_duration(round(time / MILLISECOND) * MILLISECOND) for name, time in times.items()}
    elif str(written).endswith("%"):
        yield from (f"{rung}%" for rung in _beyond(_NUMBERS, float(written.removesuffix("%")), direction))
    elif written == "steady":
        yield from _beyond(_NUMBERS, -1, direction)
    elif written == "never":
        yield from map(write_duration, _beyond(_TIMES, read_duration(_BELOW_NEVER) + 1, -1) if direction < 0 else [])
    else:
        yield from map(write_duration, _beyond(_TIMES, read_duration(written), direction))


def _beyond(ladder: list[int], value: float, direction: int) -> list[int]:
    return [rung for rung in ladder[::direction] if (rung - value) * direction > 0]
