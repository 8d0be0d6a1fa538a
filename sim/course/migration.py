"""Opening a teacher's level that was written when a few settings meant something else.

A level file does not say which release it was written for. So a level is first read by today's rules. Only if that
makes it unsound, for example because its solution no longer solves it, are earlier meanings restored, and then as few
as will do. A level that is sound today is never changed.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from msgspec.structs import replace

from sim.course.level import Level
from sim.reading.names import plain
from sim.scenario.schema import Omitted, Scenario

# A value whose meaning has changed, and the value that is closest to its earlier meaning.
_SUCCESSORS = {"pod.entrypoint": ("launcher", "init-script"), "routing.retry": ("status", "any-method")}


def earlier_readings(level: Level) -> Iterator[Level]:
    """The level under each combination of earlier meanings, starting with those that restore the fewest."""
    if level.lab is not None:
        return
    migrations = [each for each in _MIGRATIONS if each(level) != level]
    for count in range(1, len(migrations) + 1):
        for chosen in combinations(migrations, count):
            reading = level
            for migrate in chosen:
                reading = migrate(reading)
            yield reading


def _with_none_in_flight(level: Level) -> Level:
    """An omitted `in_flight` used to mean 0."""
    omitted = [name for name, each in _scenario(level).traffic.items() if each.in_flight is Omitted.IN_FLIGHT]
    return _restoring(level, {f"traffic.{name}.in_flight": 0 for name in omitted})


def _with_any_share_cancelled(level: Level) -> Level:
    """There used to be no check on how many requests the drain deadline cancels."""
    return _restoring(level, {"checks.max_cancelled": "100%"})


def _with_earlier_values(level: Level) -> Level:
    """`launcher` used to exit at once with 143, and `status` used to retry even a POST that was rejected."""
    scenario = _scenario(level)
    held = {"pod.entrypoint": scenario.pod.entrypoint, "routing.retry": scenario.routing.retry}
    level = _restoring(level, {key: new for key, (old, new) in _SUCCESSORS.items() if held[key] == old})
    knobs = tuple(replace(knob, choices=tuple(map(_succeeded, knob.choices))) for knob in level.knobs)
    return replace(level, knobs=knobs, solution=_succeeded(level.solution))


def _succeeded(written: Any) -> Any:
    if isinstance(written, dict):
        return {key: _succeeded(value) for key, value in written.items()}
    return dict(_SUCCESSORS.values()).get(plain(str(written)), written)


def _scenario(level: Level) -> Scenario:
    setup = level.setup()
    assert isinstance(setup, Scenario)
    return setup


def _restoring(level: Level, changes: dict[str, Any]) -> Level:
    return replace(level, restored=level.restored | changes)


_MIGRATIONS = (_with_any_share_cancelled, _with_none_in_flight, _with_earlier_values)
