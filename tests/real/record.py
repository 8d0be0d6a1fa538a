"""Makes the recording that comes with gracelab anew: `python -m tests.real.record`."""

import sim
from sim.reading.files import SHIPPED
from sim.real.run import run_real

if __name__ == "__main__":
    trace = run_real(sim.load("interview"))
    trace.measurement.recording = True
    sim.save_trace(trace, SHIPPED / "recordings" / "interview.jsonl")
