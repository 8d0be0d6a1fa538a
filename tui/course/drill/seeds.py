"""The seed of a drill or an interview."""

from random import randrange

from sim.errors import located
from sim.scenario.schema import Scenario
from sim.scenario.settings import setting


def seed_or_new(typed: int | None) -> int:
    """The seed that the user typed, or else a new one that is short enough to read out to a class."""
    with located("--seed"):
        return randrange(1, 10_000) if typed is None else int(setting(Scenario(), "seed").kind.read(typed))
