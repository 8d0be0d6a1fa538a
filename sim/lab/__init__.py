"""The signal lab: one process, and steps that act on its threads. It runs on the same kernel model as the service.

    run = run_lab(load_lab("merge"))
    run = run_lab(make_lab([{"do": "send", "signal": "SIGTERM"}], pid1=True))
    run.result()  # what `gracelab lab --json` prints
    run.outcomes[0].rule  # a message that says which rule decided step 1

Start with `schema`, which says what a step is, and `running`, which takes the steps. `rules` and `caveats` explain
each step afterwards, and `sandbox` lets a screen edit a lab.
"""

from sim.lab.loading import built_in_labs, lab_to_toml, load_lab, make_lab
from sim.lab.running import LabRun, StepResult, run_lab
from sim.lab.schema import Lab, Step

__all__ = ["Lab", "LabRun", "Step", "StepResult", "built_in_labs", "lab_to_toml", "load_lab", "make_lab", "run_lab"]
