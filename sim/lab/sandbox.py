"""A lab that the user can step through in both directions and edit, with undo.

The kernel model cannot run backwards. So the whole lab is run once, and the state at any step is rebuilt from the
recorded events, starting at the nearest checkpoint. An edit runs the new lab from its start.
"""

from copy import deepcopy
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError
from sim.lab.loading import lab_to_toml
from sim.lab.running import LabRun, StepResult, run_lab
from sim.lab.schema import Lab, Step
from sim.reading.files import write_whole
from sim.reading.names import match
from sim.trace.events import APP
from sim.trace.processes import ProcessState, ProcessTable

MAX_EDITABLE_STEPS = 300  # Each edit runs the whole lab again, and must still feel instant.
_CHECKPOINT_EVERY = 1_000


class Sandbox:
    """A lab, of which `at` steps have been taken. A new step follows those, and replaces any later ones."""

    def __init__(self, lab: Lab, on_progress: OnProgress = ignore_progress) -> None:
        self._earlier: list[tuple[Lab, int]] = []
        self._use(run_lab(lab, on_progress), 0)
        self._kept = {self.lab}  # the versions of the lab that need no saving

    def _use(self, run: LabRun, at: int) -> None:
        self.run, self.lab, self.at = run, run.lab, at
        table = ProcessTable(event for event in run.events if event.at == 0)
        self._checkpoints = [deepcopy(table)]
        for number, outcome in enumerate(run.outcomes, 1):
            for event in outcome.events:
                table.apply(event)
            if number % _CHECKPOINT_EVERY == 0:
                self._checkpoints.append(deepcopy(table))

    @property
    def outcome(self) -> StepResult | None:
        return self.run.outcomes[self.at - 1] if self.at else None

    @property
    def unsaved(self) -> bool:
        return bool(self.lab.steps) and self.lab not in self._kept

    def state(self) -> ProcessState:
        checkpoint, since = divmod(self.at, _CHECKPOINT_EVERY)
        table = deepcopy(self._checkpoints[checkpoint])
        for outcome in self.run.outcomes[self.at - since : self.at]:
            for event in outcome.events:
                table.apply(event)
        return table[APP]

    def free_name(self) -> str:
        """A name for a new thread that no step so far has used."""
        taken = [step.name for step in self.lab.steps[: self.at] if step.name]
        return next(name for number in count(1) if not match(name := f"worker-{number}", taken))

    def go(self, at: int) -> None:
        self.at = max(0, min(at, len(self.lab.steps)))

    def add(self, step: Step) -> None:
        self._change(replace(self.lab, steps=(*self.lab.steps[: self.at], step)), self.at + 1)

    def toggle_pid1(self) -> None:
        self._change(replace(self.lab, pid1=not self.lab.pid1), self.at)

    def open(self, lab: Lab) -> None:
        self._change(lab, 0)
        self._kept.add(self.lab)

    def save(self, path: Path) -> None:
        write_whole(path, lab_to_toml(self.lab))
        self._kept.add(self.lab)

    def undo(self) -> None:
        """Take back the last change, or if there is none, the last step."""
        if self._earlier:
            lab, at = self._earlier.pop()
        elif self.lab.steps:
            lab, at = replace(self.lab, steps=self.lab.steps[:-1]), min(self.at, len(self.lab.steps) - 1)
        else:
            raise InputError("error.lab.nothing-to-undo")
        self._use(self._run_again(lab), at)

    def _change(self, lab: Lab, at: int) -> None:
        run = self._run_again(lab)
        self._earlier.append((self.lab, self.at))
        self._use(run, at)

    def _run_again(self, lab: Lab) -> LabRun:
        if max(len(lab.steps), len(self.lab.steps)) > MAX_EDITABLE_STEPS:
            raise InputError("error.lab.too-long-to-edit", limit=MAX_EDITABLE_STEPS)
        return run_lab(lab)
