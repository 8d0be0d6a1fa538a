"""A level is played on a scenario or on a signal lab. This is all that the course needs of either."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from sim.lab.running import Outcome, run_lab
from sim.lab.schema import Lab
from sim.model.pod import simulate
from sim.reading.tables import ListOf, NamedTables, Table, keys_of
from sim.reading.values import Value
from sim.scenario.limits import check_whole
from sim.scenario.schema import Scenario
from sim.scenario.settings import LABELS, Setting
from sim.trace.events import Event
from sim.trace.trace import Trace

Setup = Scenario | Lab


class LevelRun(NamedTuple):
    events: list[Event]
    trace: Trace | None  # of a scenario
    steps: list[Outcome]  # of a lab


def run_setup(setup: Setup) -> LevelRun:
    if isinstance(setup, Lab):
        lab = run_lab(setup)
        return LevelRun(lab.events, None, lab.outcomes)
    trace = simulate(setup)
    return LevelRun(trace.events, trace, [])


def leaves(setup: Setup) -> dict[str, Setting]:
    """Every single value that shapes the run, also inside lists: `signals.1.at`, `steps.4.thread`."""
    found = _leaves(Setting("", Table(type(setup)), "", setup))
    return {leaf.key: leaf for leaf in found if leaf.key not in LABELS}


def _leaves(node: Setting) -> Iterator[Setting]:
    kind = node.kind
    parts: list[tuple[object, Value, str, Any]]
    if isinstance(kind, Table):
        parts = [
            (name, key.value, key.description, getattr(node.held, name)) for name, key in keys_of(kind.struct).items()
        ]
    elif isinstance(kind, NamedTables | ListOf):
        items = node.held.items() if isinstance(kind, NamedTables) else enumerate(node.held, 1)
        parts = [(name, kind.item, "", item) for name, item in items]
    else:
        yield node
        return
    for name, value, description, held in parts:
        yield from _leaves(Setting(f"{node.key}.{name}".removeprefix("."), value, description, held))


def changed(setup: Setup, held: Mapping[str, Any]) -> Setup:
    """`held` has keys of `leaves`, and values that have already been read."""
    for key, value in held.items():
        setup = _with(setup, key.split("."), value)
    return check_whole(setup) if isinstance(setup, Scenario) else setup


def _with(whole: Any, path: list[str], part: Any) -> Any:
    if not path:
        return part
    name, *rest = path
    if isinstance(whole, tuple):
        return tuple(_with(item, rest, part) if str(n) == name else item for n, item in enumerate(whole, 1))
    if isinstance(whole, dict):
        return whole | {name: _with(whole[name], rest, part)}
    return msgspec.structs.replace(whole, **{name: _with(getattr(whole, name), rest, part)})
