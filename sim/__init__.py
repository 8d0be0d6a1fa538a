"""gracelab's Python API.

>>> import sim
>>> trace = sim.simulate(sim.load("interview"), seed=3)
>>> sim.summarize(trace)["exit_code"]
0
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.analysis.causes import why as why
    from sim.analysis.compare import compare as compare
    from sim.analysis.summary import summarize as summarize
    from sim.errors import InputError as InputError
    from sim.errors import Unsupported as Unsupported
    from sim.lab import load_lab as load_lab
    from sim.lab import run_lab as run_lab
    from sim.model.pod import simulate as simulate
    from sim.real.run import run_real as run_real
    from sim.scenario.loading import load as load
    from sim.scenario.settings import change as change
    from sim.trace.storage import load_trace as load_trace
    from sim.trace.storage import save_trace as save_trace
    from sim.whatif.fix import find_fix as find_fix
    from sim.whatif.sweep import sweep as sweep
    from sim.whatif.tune import tune as tune

# Each name is imported on first use, so that a command pays only for the parts that it needs.
_HOMES = {
    "InputError": "sim.errors",
    "Unsupported": "sim.errors",
    "change": "sim.scenario.settings",
    "compare": "sim.analysis.compare",
    "find_fix": "sim.whatif.fix",
    "load": "sim.scenario.loading",
    "load_lab": "sim.lab",
    "load_trace": "sim.trace.storage",
    "run_lab": "sim.lab",
    "run_real": "sim.real.run",
    "save_trace": "sim.trace.storage",
    "simulate": "sim.model.pod",
    "summarize": "sim.analysis.summary",
    "sweep": "sim.whatif.sweep",
    "tune": "sim.whatif.tune",
    "why": "sim.analysis.causes",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))
