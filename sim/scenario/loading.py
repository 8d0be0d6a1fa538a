"""Finding a scenario, by built-in name or by path, and laying it over its base."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from sim.errors import InputError, located
from sim.reading.files import SHIPPED, read_versioned
from sim.reading.names import match, nearest, plain, printable, quote
from sim.reading.tables import read_table
from sim.scenario.durations import allow_files
from sim.scenario.schema import Scenario
from sim.scenario.settings import change

MAX_BASES = 32
FIRST = "interview"
GROUPS = ("start", "delivery", "handlers", "traffic", "budget", "jobs", "children")


def load(source: str | PathLike[str], changes: Mapping[str, Any] | None = None) -> Scenario:
    """Read a built-in scenario or a file. `changes` are dotted keys, as in `{"pod.grace": "45s"}`."""
    path = find(source, SHIPPED)
    scenario = _load_file(path, ())
    with located(_label(path)):
        return change(scenario, allow_files(dict(changes or {}), Path()))


def built_in() -> list[Scenario]:
    """The shipped scenarios, by group, with `interview` first."""
    scenarios = [load(path) for path in SHIPPED.glob("*.toml")]
    return sorted(scenarios, key=lambda each: (GROUPS.index(each.group), each.name != FIRST, each.name))


def find(source: str | PathLike[str], shipped: Path, folder: Path = Path()) -> Path:
    """The file that `source` means: one in `shipped` by its name, or else a path from `folder`."""
    names = [path.stem for path in shipped.glob("*.toml")]
    if isinstance(source, str) and (name := match(source, names)):
        return shipped / f"{name}.toml"
    path = folder / source
    try:
        if path.exists():
            return path
    except OSError:  # such as a name that is too long
        pass
    if near := nearest(Path(source).stem, names):
        raise InputError("error.scenario.not-found-near", typed=quote(str(source)), near=near)
    raise InputError("error.scenario.not-found", typed=quote(str(source)))


def _load_file(path: Path, children: tuple[Path, ...]) -> Scenario:
    """Load one file. `children` are the files that led here through `base`, so that a loop can be refused."""
    with located(_label(path)):
        if path.resolve() in children:
            raise InputError("error.scenario.base-loop")
        if len(children) > MAX_BASES:
            raise InputError("error.scenario.too-many-bases", limit=MAX_BASES)
        return read_scenario(read_versioned(path), path, (*children, path.resolve()))


def read_scenario(written: dict[str, Any], path: Path, children: tuple[Path, ...] = ()) -> Scenario:
    """Read a scenario from its TOML tables. They came from the file `path`, and other files are found beside it."""
    own = {key: value for key, value in written.items() if plain(key) != "base"}
    base = Scenario()
    if source := next((value for key, value in written.items() if plain(key) == "base"), ""):
        with located("base"):
            base = _load_file(find(str(source), SHIPPED, path.parent), children)
    unlabelled = msgspec.structs.replace(base, title="", group="", fix={}, name=printable(path.stem))
    if "base" not in map(plain, written):
        _refuse_misspelled_base(own)
    return read_table(Scenario, allow_files(own, path.parent), unlabelled)


def _refuse_misspelled_base(written: dict[str, Any]) -> None:
    # A loaded scenario has no field `base`, so `read_table` could not suggest that name.
    fields = Scenario.__struct_fields__
    for key in written:
        if match(key, fields) is None and nearest(key, [*fields, "base"]) == "base":
            raise InputError("error.name.did-you-mean", typed=quote(key), near="base")


def _label(path: Path) -> str:
    return path.stem if path.parent == SHIPPED else str(path)
