"""The analysis of a probe's trace. A user's server reports nothing, so only its clients and the kernel are witnesses.

Start with `observations.py`, which says what the trace shows. On that, `checks.py` gives the verdicts, `findings.py`
names the faults, and `causes.py` explains a failure by its finding. `vantage.py` gathers the three for the general
analysis, which imports nothing else from here at run time.
"""
