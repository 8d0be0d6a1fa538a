"""A draft as TOML, with a comment on each key that says where its value came from."""

from collections.abc import Iterator

from sim.scenario.manifests.draft import Draft
from sim.scenario.writing import inline
from tui.text import say

_TABLES = ("pod", "routing", "traffic.api", "service", "sidecar")


def toml_lines(draft: Draft) -> Iterator[str]:
    yield from (f"# {line}" for line in say("import.heading").splitlines())
    yield f"title = {inline(draft.title)}"
    for table in _TABLES:
        entries = [entry for entry in draft.entries if entry.key.rpartition(".")[0] == table]
        if entries:
            yield f"\n[{table}]"
        for entry in entries:
            assignment = f"{entry.key.rpartition('.')[2]} = {inline(entry.value)}"
            yield f"{assignment:<28}  # {say(f'import.origin.{entry.origin}', note=entry.note)}"
