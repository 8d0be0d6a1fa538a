"""The probe's analysis stays behind `vantage_of`."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

RUN_AND_LIST_MODULES = """
import atexit, runpy, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
runpy.run_module("tui", run_name="__main__")
"""


def test_only_one_module_asks_whether_a_trace_is_a_probes():
    asks = re.compile(r'source (==|!=|in|not in) .*"probe"|"probe" (==|!=|in|not in) .*source')
    modules = [*ROOT.glob("sim/**/*.py"), *ROOT.glob("tui/**/*.py")]
    assert [path for path in modules if asks.search(path.read_text("utf-8"))] == [ROOT / "sim/analysis/vantage.py"]


def test_a_run_of_the_model_loads_nothing_of_the_probe():
    words = [sys.executable, "-c", RUN_AND_LIST_MODULES, "run", "sigkill"]
    loaded = subprocess.run(words, capture_output=True, text=True, check=False).stderr.split()
    assert {"sim.analysis.vantage", "sim.analysis.causes"} <= set(loaded)
    assert [name for name in loaded if name.startswith(("sim.analysis.probe", "sim.probe", "tui.probe"))] == []
