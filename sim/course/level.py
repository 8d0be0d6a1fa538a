"""What a level file holds. docs/reference/course.md describes it for teachers."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct

from sim.analysis.checks import CHECKS
from sim.course.claims import Claim
from sim.course.prose import Prose, Worded
from sim.course.setups import Setup
from sim.course.suspects import SUSPECTS
from sim.course.topics import TOPICS
from sim.errors import InputError, located
from sim.lab.loading import LABS, load_lab
from sim.lab.schema import MAX_STEPS, Lab
from sim.reading.files import SHIPPED, read_versioned
from sim.reading.names import printable
from sim.reading.tables import ListOf, Table, read_table
from sim.reading.values import Choice, Count, Value
from sim.scenario.loading import find, read_scenario
from sim.scenario.settings import change

LESSONS = SHIPPED / "lessons"
MAX_OPTIONS = 9  # Each option is chosen with one digit key.

Words = Annotated[Prose, Worded()]
Hints = Annotated[tuple[Prose, ...], ListOf(Worded(), 10)]
AsWritten = Annotated[Any, Value()]


class Stop(Struct, frozen=True):
    """A place where a walkthrough waits for the learner's prediction."""

    ask: Words
    options: Annotated[tuple[Claim, ...], ListOf(Table(Claim), MAX_OPTIONS)]
    because: Words = Prose()
    hints: Hints = ()
    at: str = ""  # in a scenario: an event or a time
    until: str = ""
    step: Annotated[int, Count(1, MAX_STEPS)] = 0  # in a lab: the number of the step to predict


class Knob(Prose, frozen=True, kw_only=True):
    """A setting that the learner may change, and how far. Its prose, if any, is shown in place of the key."""

    key: str
    choices: Annotated[tuple[Any, ...], ListOf(Value(), 100)] = ()
    min: AsWritten = None
    max: AsWritten = None
    step: AsWritten = 1


class LevelFile(Struct, frozen=True, kw_only=True):
    kind: Literal["walkthrough", "repair", "break", "diagnose"]
    title: Words
    task: Words
    lesson: Words = Prose()
    hints: Hints = ()
    teaches: Annotated[tuple[str, ...], ListOf(Choice(TOPICS), len(TOPICS))] = ()
    cram: bool = False
    scenario: AsWritten = None
    lab: AsWritten = None
    stops: Annotated[tuple[Stop, ...], ListOf(Table(Stop), 50)] = ()
    knobs: Annotated[tuple[Knob, ...], ListOf(Table(Knob), 20)] = ()
    goals: Annotated[tuple[Claim, ...], ListOf(Table(Claim), 10)] = ()
    checks: Annotated[tuple[str, ...], ListOf(Choice(CHECKS), len(CHECKS))] = ()
    solution: AsWritten = None
    suspects: Annotated[tuple[str, ...], ListOf(Choice(SUSPECTS), MAX_OPTIONS)] = ()


# For each kind of level: the keys that it needs, and the keys that it may have. It must not have another kind's keys.
_KEYS = {
    "walkthrough": (("stops",), ()),
    "repair": (("knobs", "solution"), ("goals", "checks", "hints")),
    "break": (("knobs", "solution", "goals"), ("checks", "hints")),
    "diagnose": (("suspects", "scenario"), ("hints",)),
}


class Level(LevelFile, frozen=True, kw_only=True):
    """What a level file holds, together with where the file is."""

    path: Path
    name: str
    number: str  # "3.2" for a built-in level, and empty for a teacher's
    restored: dict[str, Any] = {}  # settings that give an old level its earlier meaning back; see `migration`

    @property
    def chapter(self) -> str:
        return self.number.partition(".")[0]

    @property
    def label(self) -> str:
        """The name of this level in an error message."""
        return self.name if self.number else str(self.path)

    @property
    def place(self) -> str:
        """This level's key in the progress file. A teacher's level goes by its path, since its name may be taken."""
        return self.name if self.number else str(self.path.resolve())

    def setup(self) -> Setup:
        """The scenario or the lab that this level is played on."""
        if self.lab is None:
            with located("scenario"):
                written = self.scenario if isinstance(self.scenario, dict) else {"base": self.scenario}
                # The scenario takes the level's name, since the name of its base could give the answer away.
                return change(read_scenario(written, self.path), {**self.restored, "name": self.name})
        with located("lab"):
            if isinstance(self.lab, dict):
                return read_table(Lab, self.lab)
            return load_lab(find(str(self.lab), LABS, self.path.parent))


def number_and_name(path: Path) -> tuple[str, str]:
    if path.parent != LESSONS:
        return "", printable(path.stem)
    number, _, name = path.stem.partition("-")
    return number, name


def read_level(path: Path) -> Level:
    """Read a level and check its form. What only a run can tell is checked when the level is opened."""
    number, name = number_and_name(path)
    with located(name if number else path):
        file = read_table(LevelFile, read_versioned(path))
        _check_keys(file)
    return Level(**msgspec.structs.asdict(file), path=path, name=name, number=number)


def _check_keys(file: LevelFile) -> None:
    needed, allowed = _KEYS[file.kind]
    for key in dict.fromkeys([*needed, "stops", "knobs", "goals", "checks", "solution", "suspects", "hints"]):
        with located(key):
            if key in needed and not getattr(file, key):
                raise InputError("error.value.missing")
            if getattr(file, key) and key not in needed + allowed:
                raise InputError("error.level.wrong-kind", kind=file.kind)
    if (file.scenario is None) == (file.lab is None):
        raise InputError("error.level.no-setup")
    if file.checks and file.lab is not None:
        with located("checks"):
            raise InputError("error.level.lab-with-checks")
