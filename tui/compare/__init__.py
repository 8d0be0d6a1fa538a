"""A comparison of two runs, in print (`printing.py`), as JSON (`records.py`) and on a screen (`screen.py`, `board.py`).

Start with `printing.py`. It and the screen show the same lines, which `words.py`, `tables.py` and `lanes.py` make.
Whether the runs agree is decided in `sim.analysis.compare`.
"""
