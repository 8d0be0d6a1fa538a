"""Opening a level runs the model on it, which also shows whether the level is sound."""

from sim.course.challenge import Challenge
from sim.course.diagnosis import Diagnosis
from sim.course.level import Level
from sim.course.walkthrough import Walkthrough
from sim.errors import InputError, located

Puzzle = Walkthrough | Challenge | Diagnosis


def open_level(level: Level) -> Puzzle:
    if level.kind in ("repair", "break"):
        return open_challenge(level)
    with located(level.label):
        return Walkthrough(level) if level.kind == "walkthrough" else Diagnosis(level)


def open_challenge(level: Level) -> Challenge:
    with located(level.label):
        if not level.knobs:
            raise InputError(
                "is a {kind} level; only repair and break levels are answered with a file", kind=level.kind
            )
        challenge = Challenge(level)
        if challenge.as_shipped.solved:
            raise InputError("is already solved before anything is changed")
        with located("solution"):
            if not challenge.judge(challenge.solution).solved:
                raise InputError("does not solve the level")
    return challenge
