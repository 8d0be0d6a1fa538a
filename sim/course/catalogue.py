"""The built-in levels. A file called `3.2-name.toml` is the second level of chapter 3."""

from functools import cache
from pathlib import Path

from sim.course.level import LESSONS, Level, number_and_name, read_level
from sim.errors import InputError
from sim.reading.names import choose, match, nearest
from sim.scenario.loading import find

PATHS = ("all", "cram")


@cache
def _files() -> dict[str, Path]:
    """The files of the built-in levels by name, in the order of the course."""
    numbered = {number_and_name(path): path for path in LESSONS.glob("*.toml")}
    order = sorted(numbered, key=lambda each: [int(part) for part in each[0].split(".")])
    return {name: numbered[number, name] for number, name in order}


def level_names() -> list[str]:
    return list(_files())


@cache
def built_in_level(name: str) -> Level:
    return read_level(_files()[name])


def levels(path: str = "all") -> list[Level]:
    return [level for level in map(built_in_level, _files()) if level.cram or path == "all"]


def levels_for(*topics: str) -> list[Level]:
    """The levels that teach any of these topics or checks.

    A level lists its main topic first. So the earlier a level lists one of these, the earlier it comes in the result.
    """
    teaching = [level for level in levels() if set(topics) & set(level.teaches)]
    return sorted(teaching, key=lambda level: [topic in topics for topic in level.teaches].index(True))


def find_level(source: str) -> Level:
    """A built-in level by its name or number, or a file."""
    for name, path in _files().items():
        if match(source, [name]) or source == number_and_name(path)[0]:
            return built_in_level(name)
    try:
        path = find(source, LESSONS)
    except InputError:
        if nearest(source, _files()):
            # This raises an error that suggests the level's name, where `find` would suggest its file's.
            choose(source, _files())
        raise
    return read_level(path)
