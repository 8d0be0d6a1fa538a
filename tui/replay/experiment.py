"""What the replay remembers while a run is being changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.scenario.schema import Scenario
from sim.scenario.settings import Setting, settings
from sim.scenario.writing import inline
from sim.trace.trace import Trace
from tui.kit.lines import clip

COMMON = (
    *("pod.grace", "pod.pre_stop", "service.keep_serving", "service.drain_deadline", "routing.propagation"),
    *("routing.retry", "service.admission", "pod.entrypoint", "service.handler", "children.wait_limit"),
    "service.flush_limit",
)


@dataclass
class Experiment:
    original: Trace
    pinned: Trace | None = None
    saved: list[Scenario] = field(default_factory=list)
    # Undo keeps scenarios and not traces, because they are small and the same seed gives the same run again.
    _earlier: list[Scenario] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self._earlier)

    @property
    def previous(self) -> Scenario | Trace:
        """Return what undo goes back to. The original stays a trace, because the model cannot repeat a real run."""
        return self._earlier[-1] if len(self._earlier) > 1 else self.original

    def is_kept(self, scenario: Scenario) -> bool:
        """Tell whether the user could get this scenario back after leaving."""
        return scenario in (self.original.scenario, *self.saved)

    def record(self, replaced: Scenario) -> None:
        self._earlier.append(replaced)

    def forget_last(self) -> None:
        self._earlier.pop()


def common_first(scenario: Scenario) -> list[Setting]:
    rest = settings(scenario)
    return [rest.pop(key) for key in COMMON] + list(rest.values())


def changes_in_words(changes: Mapping[str, Any]) -> str:
    words = ", ".join(f"{key} = {inline(written)}" for key, written in changes.items())
    return clip(words, 100).rstrip()
