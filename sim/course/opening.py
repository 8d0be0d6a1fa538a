"""Opening a level runs the model on it. That gives its answers, and refuses a level that cannot be played."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from sim.course.challenge import Challenge
from sim.course.diagnosis import Diagnosis
from sim.course.level import Level
from sim.course.migration import earlier_readings
from sim.course.walkthrough import Walkthrough
from sim.errors import InputError, located

Puzzle = Walkthrough | Challenge | Diagnosis
Opened = TypeVar("Opened", bound=Puzzle)


def open_level(level: Level) -> Puzzle:
    if level.kind in ("repair", "break"):
        return open_challenge(level)
    return _open(Walkthrough, level) if level.kind == "walkthrough" else _open(Diagnosis, level)


def open_challenge(level: Level) -> Challenge:
    return _open(_sound_challenge, level)


def _open(make: Callable[[Level], Opened], level: Level) -> Opened:
    """Open the level by today's rules, or else by earlier ones. If all fail, report the error under today's rules."""
    with located(level.label):
        try:
            return make(level)
        except InputError:
            for reading in earlier_readings(level):
                with suppress(InputError):
                    return make(reading)
            raise


def _sound_challenge(level: Level) -> Challenge:
    """A challenge is sound if it is unsolved as shipped, and its own solution solves it."""
    if not level.knobs:
        raise InputError("error.level.not-homework", kind=level.kind)
    challenge = Challenge(level)
    if challenge.as_shipped.solved:
        raise InputError("error.level.already-solved")
    with located("solution"):
        if not challenge.judge(challenge.solution).solved:
            raise InputError("error.level.unsolved-by-solution")
    return challenge
