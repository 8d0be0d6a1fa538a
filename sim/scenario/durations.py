"""Durations as people write them: "1m30s", "30 S", 1.5, "never", or a table for a distribution."""

import re
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any

import durationpy
import msgspec

from sim.errors import InputError, located
from sim.reading.names import choose, plain, quote
from sim.reading.values import Value, as_number
from sim.scenario.distributions import (
    LONGEST,
    MAX_SAMPLES,
    Distribution,
    Drawn,
    Exponential,
    LogNormal,
    Samples,
    Uniform,
)
from sim.units import MILLISECOND, NEVER, SECOND, Micros

MAX_FILES = 50
_DEEPEST = 4  # The longest key that can name a file is `traffic.api.duration.file`.
_SHAPES: tuple[type[Distribution], ...] = (LogNormal, Uniform, Exponential, Samples)
_UNIT_WORDS = re.compile(r"(?<=[\d.])\s*(?:(ms)ecs?|(s)ec(?:ond)?s?|(m)in(?:ute)?s?|(h)(?:ou)?rs?)(?![a-z])")
_GO_DURATION = re.compile(r"(?:(?:\d{1,12}(?:\.\d{0,12})?|\.\d{1,12}) *(?:us|µs|μs|ms|s|m|h) *){1,6}", re.ASCII)


def read_duration(written: Any) -> Micros:
    """Read a fixed duration as microseconds. A plain number is in seconds."""
    seconds = as_number(written)
    if seconds is None and isinstance(written, str):
        seconds = _parse(written)
    if seconds is None or not 0 <= seconds <= LONGEST / SECOND:
        raise InputError("error.duration.unreadable", value=quote(written))
    return round(seconds * SECOND)


def _parse(text: str) -> float | None:
    text = _UNIT_WORDS.sub(lambda word: word[word.lastindex or 0], text.strip().lower())
    # durationpy also takes signs, days and "mm" for months, which Go and Kubernetes do not.
    if not _GO_DURATION.fullmatch(text):
        return None
    try:
        parsed: timedelta = durationpy.from_str(text.replace(" ", ""))
    except (durationpy.DurationError, OverflowError):
        return None
    return parsed.total_seconds()


def write_duration(time: Micros) -> str:
    if time >= NEVER:
        return "never"
    if 0 < time < SECOND:
        return f"{time / MILLISECOND:.3f}".rstrip("0").rstrip(".") + "ms"
    return f"{time / SECOND:.6f}".rstrip("0").rstrip(".") + "s"


class Duration(Value):
    """A duration. With `endless` it may be "never", and with `drawn` it may be a distribution."""

    def __init__(self, *, endless: bool = False, drawn: bool = False, least: Micros = 0) -> None:
        self.endless, self.drawn, self.least = endless, drawn, least
        self.bounds = f"{write_duration(least)} .. 24h" + " | never" * endless + " | ~" * drawn

    def read(self, written: Any) -> Drawn:
        if isinstance(written, dict) and self.drawn:
            return _read_distribution(written)
        if isinstance(written, dict):
            raise InputError("error.duration.not-fixed")
        if isinstance(written, str) and plain(written) == "never":
            if not self.endless:
                raise InputError("error.duration.not-never")
            return NEVER
        if (time := read_duration(written)) < self.least:
            raise InputError("error.duration.too-short", least=write_duration(self.least))
        return time

    def write(self, value: Drawn) -> Any:
        if isinstance(value, int):
            return write_duration(value)
        if isinstance(value, Samples):
            return {"samples": [time / SECOND for time in value.samples]}
        return {name: write_duration(time) for name, time in msgspec.structs.asdict(value).items()}


class WholeSeconds(Duration):
    def read(self, written: Any) -> Drawn:
        time = super().read(written)
        if isinstance(time, int) and time % SECOND:
            raise InputError("error.duration.not-whole-seconds", value=quote(written))
        return time


def allow_files(written: Any, folder: Path) -> Any:
    """Turn each `file = "name"` into a `Path` from `folder`.

    Only a `Path` is ever opened, and neither TOML nor JSON can hold one. So what does not pass through here, such as
    the scenario inside a trace, cannot make gracelab open a file. A scenario's `fix` is skipped, so it cannot either.
    """
    files = count(1)

    def allowed(keys: tuple[str, ...], value: Any) -> Any:
        if len(keys) > _DEEPEST or (keys and plain(keys[0].partition(".")[0]) == "fix"):
            return value
        if isinstance(value, dict):
            return {key: allowed((*keys, key), inner) for key, inner in value.items()}
        if not (keys and isinstance(value, str) and plain(keys[-1].rpartition(".")[2]) == "file"):
            return value
        if next(files) > MAX_FILES:
            raise InputError("error.duration.too-many-files", limit=MAX_FILES)
        return folder / value

    return allowed((), written)


def _read_distribution(written: dict[str, Any]) -> Drawn:
    if "file" in map(plain, written):
        # This is imported late to keep start-up short, since most runs read no latency file.
        from sim.scenario.latency.samples import read_samples

        return read_samples(written)
    names = ["file", "column", "unit", *(name for shape in _SHAPES for name in shape.__struct_fields__)]
    figures = {choose(typed, names): figure for typed, figure in written.items()}
    shape = next((shape for shape in _SHAPES if set(shape.__struct_fields__) == set(figures)), None)
    if shape is None:
        raise InputError("error.duration.bad-distribution")
    if shape is Samples:
        return _read_samples(figures["samples"])
    times = {}
    for name, figure in figures.items():
        with located(name):
            times[name] = read_duration(figure)
    return _checked(shape(**times))


def _read_samples(written: Any) -> Samples:
    if not isinstance(written, list) or not 0 < len(written) <= MAX_SAMPLES:
        raise InputError("error.duration.bad-samples", limit=MAX_SAMPLES)
    return Samples(tuple(sorted(map(read_duration, written))))


def _checked(distribution: Distribution) -> Drawn:
    match distribution:
        case LogNormal(median, p99) if p99 < median:
            raise InputError("error.duration.p99-below-median", p99=write_duration(p99))
        case LogNormal(median, p99) if p99 == median:
            return median
        case LogNormal(median, p99) if p99 > 100_000 * median:
            raise InputError("error.duration.too-wide")
        case Uniform(least, most) if most < least:
            raise InputError("error.duration.max-below-min", most=write_duration(most))
    return distribution
