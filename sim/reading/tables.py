"""Reading a TOML table into a struct, led by the struct's annotations.

A field is `Annotated[type, "description"]`, with a `Value` in between where the type alone does not say enough.
`Table`, `NamedTables` and `ListOf` only describe how values nest, and the functions here do their reading and writing.

msgspec could convert a table by itself. But it would not forgive `preStop` for `pre_stop`, suggest the key that was
meant, or lay a table over a base.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import msgspec

from sim.errors import InputError, located
from sim.reading.names import choose, match, quote
from sim.reading.values import Choice, Flag, Text, Value

Struct = TypeVar("Struct", bound=msgspec.Struct)
Path = tuple[str, ...]


class Key(NamedTuple):
    """What a struct's annotation says about one of its fields."""

    value: Value
    description: str
    required: bool


class Table(Value):
    def __init__(self, struct: type[msgspec.Struct]) -> None:
        self.struct = struct


class NamedTables(Value):
    """Tables under names of the user's choice, such as the traffic classes. Setting one to `false` removes it."""

    def __init__(self, struct: type[msgspec.Struct], most: int) -> None:
        self.item, self.most = Table(struct), most


class ListOf(Value):
    def __init__(self, item: Value, most: int) -> None:
        self.item, self.most = item, most


@cache
def keys_of(struct: type[msgspec.Struct]) -> dict[str, Key]:
    keys = {}
    for field in msgspec.structs.fields(struct):
        base, *notes = get_args(field.type) if get_origin(field.type) is Annotated else (field.type,)
        value = next((note for note in notes if isinstance(note, Value)), None) or _value_for(base)
        keys[field.name] = Key(value, next((note for note in notes if isinstance(note, str)), ""), field.required)
    return keys


def _value_for(annotation: Any) -> Value:
    if get_origin(annotation) is Literal:
        return Choice(get_args(annotation))
    if annotation is bool:
        return Flag()
    return Text() if annotation is str else Table(annotation)


def read_table(struct: type[Struct], written: Any, onto: Struct | None = None, path: Path = ()) -> Struct:
    """Read a written table into a struct. `path` is the table's place in the file, for error messages.

    With `onto`, the result starts from that struct: inner tables are merged, and any other value replaces the old one.
    """
    keys, fields = keys_of(struct), {}
    for typed, item in _expect_table(written, path).items():
        with located(".".join((*path, typed))):
            name = choose(typed, keys)
            if name in fields:
                raise InputError("error.value.twice")
        fields[name] = _read(keys[name].value, item, getattr(onto, name, None), (*path, name))
    if onto is not None:
        return msgspec.structs.replace(onto, **fields)
    for name, key in keys.items():
        if key.required and name not in fields:
            with located(".".join((*path, name))):
                raise InputError("error.value.missing")
    return struct(**fields)


def _read(value: Value, written: Any, onto: Any, path: Path) -> Any:
    if isinstance(value, Table):
        return read_table(value.struct, written, onto, path)
    if isinstance(value, NamedTables):
        return _read_named(value, written, onto or {}, path)
    if isinstance(value, ListOf):
        # One item where a list belongs, such as [signals] for [[signals]], is a list of one.
        items = written if isinstance(written, list | tuple) else [written]
        _refuse_too_many(len(items), value.most, path)
        return tuple(_read(value.item, item, None, (*path, str(number))) for number, item in enumerate(items, 1))
    with located(".".join(path)):
        return value.read(written)


def _read_named(value: NamedTables, written: Any, onto: dict[str, Any], path: Path) -> dict[str, Any]:
    tables = dict(onto)
    _refuse_too_many(len(_expect_table(written, path)), value.most, path)
    for typed, item in written.items():
        with located(".".join((*path, typed))):
            if item is False:
                del tables[choose(typed, tables)]
                continue
            name = match(typed, onto) or Text(100).read(typed)
            if not name:
                raise InputError("error.name.empty")
        tables[name] = _read(value.item, item, tables.get(name), (*path, name))
    _refuse_too_many(len(tables), value.most, path)
    return tables


def _expect_table(written: Any, path: Path) -> dict[str, Any]:
    if not isinstance(written, dict):
        with located(".".join(path) or "."):
            raise InputError("error.value.not-a-table", value=quote(written))
    return written


def _refuse_too_many(count: int, most: int, path: Path) -> None:
    if count > most:
        with located(".".join(path)):
            raise InputError("error.value.too-many", count=count, limit=most)


def flatten(written: Any, is_setting: Callable[[str], bool], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted keys of a table, with their values. TOML reads `pod.grace = "45s"` as a table in a table.

    A table under a key for which `is_setting` holds is one value, such as a distribution, and stays whole.
    """
    if not isinstance(written, dict):
        raise InputError("error.value.not-a-table", value=quote(written))
    for name, value in written.items():
        if isinstance(value, dict) and not is_setting(prefix + name):
            yield from flatten(value, is_setting, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def write_table(table: msgspec.Struct) -> dict[str, Any]:
    """The reverse of `read_table`, with every key that has a value."""
    fields = {name: (key.value, getattr(table, name)) for name, key in keys_of(type(table)).items()}
    return {name: write_value(value, held) for name, (value, held) in fields.items() if held is not None}


def write_value(value: Value, held: Any) -> Any:
    if isinstance(value, Table):
        return write_table(held)
    if isinstance(value, NamedTables):
        return {name: write_table(table) for name, table in held.items()}
    if isinstance(value, ListOf):
        return [write_value(value.item, item) for item in held]
    return value.write(held)
