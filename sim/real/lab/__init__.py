"""A signal lab on real threads: `subject.py` is the process, `bench.py` drives and watches it."""

from sim.real.lab.agreement import LabComparison, compare_lab
from sim.real.lab.bench import run_on_threads

__all__ = ["LabComparison", "compare_lab", "run_on_threads"]
