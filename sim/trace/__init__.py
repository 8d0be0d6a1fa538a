"""The trace: the only result of a run, whoever produced it.

Start with `trace.py`. A trace holds events (`events.py`) and one row for each request (`requests.py`). `state.py` and
`processes.py` rebuild how things stood at any moment, and `storage.py` saves and loads a trace.
"""
