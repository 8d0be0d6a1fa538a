"""What a trace shows. Nothing here runs the model, so it all works on real runs and probes too.

Start with `checks.py`, which judges a run, and `headline.py`, which makes one verdict of the checks.

- `outcomes.py` and `summary.py` count how the requests, jobs and children ended.
- `causes/` explains a failure, `narration.py` puts events in words, and `history.py` follows one subject.
- `lanes.py` and `gauge.py` prepare what is drawn, and `budget.py` adds up a scenario's time limits.
- `compare/` sets two runs side by side.
- `probe/` judges a server that was seen only from outside. The rest reaches it only through `vantage.py`.
"""
