"""Scenarios and settings as TOML text."""

import json
from typing import Any

import tomli_w

from sim.reading.tables import write_table
from sim.scenario.schema import Scenario, Traffic


def to_toml(scenario: Scenario) -> str:
    """The text of a file that needs no base, with only the keys that differ from their defaults."""
    defaults = write_table(Scenario(traffic=dict.fromkeys(scenario.traffic, Traffic())))
    written = _without(write_table(scenario), defaults)
    written.pop("name", None)  # A scenario takes its name from its file.
    if scenario.traffic:
        written["traffic"] = {name: written.get("traffic", {}).get(name, {}) for name in scenario.traffic}
    return tomli_w.dumps(written)


def _without(written: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _without(value, defaults[name]) if isinstance(defaults.get(name), dict) else value
        for name, value in written.items()
        if value != defaults.get(name)
    }


def inline(written: Any) -> str:
    """One value on one line of TOML, which `--set` takes too."""
    if isinstance(written, dict):
        return "{ " + ", ".join(f"{name} = {inline(value)}" for name, value in written.items()) + " }"
    if isinstance(written, list):
        return "[" + ", ".join(map(inline, written)) + "]"
    return json.dumps(written, ensure_ascii=False)


def as_typed(written: Any) -> str:
    """One value as a person would type it: like `inline`, but text has no quotes."""
    return written if isinstance(written, str) else inline(written)
