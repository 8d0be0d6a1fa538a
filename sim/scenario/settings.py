"""A scenario seen as dotted keys, such as `pod.grace`: listing them, looking them up and changing them.

The schema's annotations lead the way, so a new field needs no code here. Nothing is changed in place: each change
returns a copy. `settings` and `with_held` take any table that `sim.reading.tables` can read, so the course uses them
for labs too.
"""

import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from string import digits
from typing import Any, NamedTuple

import msgspec

from sim.errors import InputError, located
from sim.reading.names import choose, match, nearest, quote
from sim.reading.tables import Key, ListOf, NamedTables, Struct, Table, keys_of, read_table, write_value
from sim.reading.values import Value
from sim.scenario.durations import allow_files
from sim.scenario.limits import check_whole
from sim.scenario.schema import Scenario

# These keys describe a file and have no effect on its run, so they do not count as settings.
LABELS = ("title", "group", "fix", "name")


class Setting(NamedTuple):
    """One dotted key, with its kind of value and the value that it holds."""

    key: str
    kind: Value
    description: str
    held: Any

    @property
    def written(self) -> Any:
        """The value as a file or `--set` would give it."""
        return write_value(self.kind, self.held)


def settings(table: msgspec.Struct, *, in_lists: bool = False) -> dict[str, Setting]:
    """Every setting that changes the run, by its dotted key, in the order of the schema.

    A list such as `signals` is one setting. With `in_lists`, its items' keys are listed instead, as in `signals.1.at`.
    """
    return {each.key: each for each in _walk(_as_setting(table), in_lists) if each.key not in LABELS}


def _as_setting(table: msgspec.Struct) -> Setting:
    return Setting("", Table(type(table)), "", table)


def _walk(outer: Setting, in_lists: bool) -> Iterator[Setting]:
    kind, held, prefix = outer.kind, outer.held, outer.key and f"{outer.key}."
    if isinstance(kind, Table):
        for name, key in keys_of(kind.struct).items():
            yield from _walk(Setting(prefix + name, key.value, key.description, getattr(held, name)), in_lists)
    elif isinstance(kind, NamedTables) or (in_lists and isinstance(kind, ListOf)):
        for label, item in held.items() if isinstance(kind, NamedTables) else enumerate(held, 1):
            yield from _walk(Setting(f"{prefix}{label}", kind.item, "", item), in_lists)
    else:
        yield outer


def setting(scenario: Scenario, dotted: str) -> Setting:
    """Look up one setting by a key as the user typed it."""
    found, _, rest = _find(scenario, dotted)
    if rest or isinstance(found.kind, Table | NamedTables):
        with located(dotted):
            raise InputError("error.scenario.not-a-setting")
    return found


def _find(table: msgspec.Struct, dotted: str) -> tuple[Setting, list[str], list[str]]:
    """Follow a dotted key through the tables, as far as they go.

    Returns what was reached, the properly spelled names that led there, and the parts of the key that are left. Those
    point inside a value, as `median` does in `traffic.api.duration.median`.
    """
    found, path, rest = _as_setting(table), [], dotted.strip().split(".")
    while rest and isinstance(found.kind, Table | NamedTables):
        if isinstance(found.kind, NamedTables):
            with located(dotted):
                name = _take_class_name(rest, found.held)
            key, held = Key(found.kind.item, "", False), found.held.get(name) or found.kind.item.struct()
        else:
            typed = rest.pop(0)
            with located(dotted):
                name = choose(typed, _with_hints(table, found.kind, typed))
            key, held = keys_of(found.kind.struct)[name], getattr(found.held, name)
        path.append(name)
        found = Setting(".".join(path), key.value, key.description, held)
    return found, path, rest


def _take_class_name(parts: list[str], classes: Collection[str]) -> str:
    """Remove the name of a traffic class from the front of `parts`, and return it.

    A name may hold dots, so the longest known one wins. An unknown name makes a new class, unless it looks like a
    misspelling of a known one.
    """
    for length in range(min(len(parts), 100), 0, -1):
        if (name := ".".join(parts[:length])) in classes or (length == 1 and (name := match(name, classes) or "")):
            del parts[:length]
            return name
    typed = parts.pop(0)
    near = nearest(typed, classes, cutoff=0.75) if parts else None
    if near and near.rstrip(digits) != typed.rstrip(digits):
        raise InputError("error.scenario.no-such-class", typed=quote(typed), near=near)
    return typed


def _with_hints(whole: msgspec.Struct, table: Table, typed: str) -> dict[str, Key]:
    """The keys of `table`. If `typed` belongs to another table, as a bare `grace` does, raise an error that says so."""
    keys = keys_of(table.struct)
    if match(typed, keys) is None:
        for key in settings(whole):
            if match(typed, [key.rpartition(".")[2]]):
                raise InputError("error.name.did-you-mean", typed=quote(typed), near=key)
    return keys


def change(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """A copy with other values for some dotted keys, written as in a file: `{"pod.grace": "45s"}`."""
    for dotted, written in changes.items():
        found, path, rest = _find(scenario, dotted)
        if rest:
            with located(dotted):
                written = _patched(found.written, rest, written)
        for name in reversed(path):
            written = {name: written}
        scenario = read_table(Scenario, written, scenario)
    return check_whole(scenario)


def with_held(table: Struct, held: Mapping[str, Any]) -> Struct:
    """A copy with other values for some dotted keys. Unlike `change`, this takes held values and checks nothing."""
    for dotted, value in held.items():
        _, path, rest = _find(table, dotted)
        table = _patched(table, path + rest, value)
    return table


def _patched(whole: Any, path: list[str], part: Any) -> Any:
    """A copy of `whole`, held or written, with `part` at the end of `path`. The items of a list count from 1."""
    if not path:
        return part
    name, *rest = path
    if isinstance(whole, msgspec.Struct):
        return msgspec.structs.replace(whole, **{name: _patched(getattr(whole, name), rest, part)})
    if isinstance(whole, list | tuple):
        index = int(choose(name, [str(number) for number in range(1, len(whole) + 1)])) - 1
        return type(whole)([*whole[:index], _patched(whole[index], rest, part), *whole[index + 1 :]])
    table = whole if isinstance(whole, dict) else {}
    name = match(name, table) or name
    return table | {name: _patched(table.get(name), rest, part)}


def differences(before: Scenario, after: Scenario) -> dict[str, Any]:
    """The changes that turn `before` into `after`."""
    old, new = settings(before), settings(after)
    removed = {f"traffic.{name}": False for name in before.traffic if name not in after.traffic}
    return removed | {key: now.written for key, now in new.items() if key not in old or old[key].held != now.held}


def parse_value(text: str) -> Any:
    """Parse what follows the `=` of `--set`. It is read as TOML if possible, and otherwise as text without quotes."""
    try:
        return allow_files(tomllib.loads(f"value = {text}")["value"], Path())
    except (ValueError, RecursionError):
        return text.strip()


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError("error.scenario.not-an-assignment", value=quote(assignment))
        changes[key.strip()] = parse_value(text)
    return changes
