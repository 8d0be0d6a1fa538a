"""A probe's report, in print (`printing.py`) and as JSON or JUnit XML (`records.py`).

Start with `printing.py`. `words.py` has the sentences that all three forms share, and `session.py` has the progress bar
and the output files. The verdicts are decided in `sim.probe.report`.
"""
