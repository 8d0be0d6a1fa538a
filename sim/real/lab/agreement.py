"""One lab on the model and on real threads, step by step."""

from typing import Any, Literal, NamedTuple

from sim.callbacks import OnProgress, ignore_progress
from sim.lab import Lab, LabRun, run_lab
from sim.lab.results import Seen, result_of
from sim.lab.schema import MAIN, PROCESS
from sim.real.lab.bench import run_on_threads

Verdict = Literal["same", "differs", "race", "not-compared"]


class LabComparison(NamedTuple):
    model: LabRun
    real: list[Seen]  # shorter than the lab if the real threads could not take one of its steps

    @property
    def verdicts(self) -> list[Verdict]:
        """A verdict for each step.

        After the first difference the two runs are in different states, and not compared.
        """
        verdicts: list[Verdict] = []
        for outcome, seen in zip(self.model.outcomes, self.real, strict=False):
            if outcome.seen != seen:
                verdicts.append("race" if outcome.race else "differs")
                break
            verdicts.append("same")
        return verdicts + ["not-compared"] * (len(self.model.outcomes) - len(verdicts))

    @property
    def agree(self) -> bool:
        return "differs" not in self.verdicts

    def result(self) -> dict[str, Any]:
        """What real threads did, in the form of the model's result, and then the comparison."""
        taken = zip(self.model.outcomes, self.real, strict=False)
        spawned = [outcome.step.name for outcome, seen in taken if outcome.step.name and not seen.killed_by]
        real = result_of(self.real, [PROCESS, MAIN, *spawned])
        return real | {"agree": self.agree, "steps": self.verdicts, "model": self.model.result()}


def compare_lab(lab: Lab, on_progress: OnProgress = ignore_progress) -> LabComparison:
    model = run_lab(lab)
    return LabComparison(model, run_on_threads(model.lab, on_progress))
