"""gracelab's Python API.

>>> import sim
>>> trace = sim.simulate(sim.load("interview"), seed=3)
>>> sim.summarize(trace)["exit_code"]
0
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.analysis.summary import summarize as summarize
    from sim.errors import InputError as InputError
    from sim.errors import Unsupported as Unsupported
    from sim.model.pod import simulate as simulate
    from sim.scenario.loading import load as load
    from sim.scenario.settings import change as change
    from sim.trace.storage import load_trace as load_trace
    from sim.trace.storage import save_trace as save_trace

# Each name is imported on first use, so that a command pays only for the parts that it needs.
_HOMES = {
    "InputError": "sim.errors",
    "Unsupported": "sim.errors",
    "change": "sim.scenario.settings",
    "load": "sim.scenario.loading",
    "load_trace": "sim.trace.storage",
    "save_trace": "sim.trace.storage",
    "simulate": "sim.model.pod",
    "summarize": "sim.analysis.summary",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))
