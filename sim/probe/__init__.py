"""The shutdown test on a user's own server. It knows no server by name, and learns everything from outside.

Start with `run.py`. It takes a `Server` (`server.py`), checks the size of the test (`limits.py`), makes a run with no
signal (`control.py`), plays the trials (`trials.py`), and returns the verdicts (`report.py`).

`stop.py` plays one trial on one fresh process (`process.py`). It watches the listener (`admission.py`), the requests
(`clients.py`) and the processes (`server_processes.py`), and they add to the trace at the end (`deferred_events.py`).
`port.py` keeps traffic away from any other program, with what `sockets.py` learns from the kernel. The trace is judged
in `sim.analysis.probe`.
"""
