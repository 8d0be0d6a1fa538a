"""The folders that run.sh hands to a recorder, and ways to start things and wait for them.

Nothing here stops a server. The kernel does that when the recorder ends, because the PID namespace ends with it.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path


def refuse_to_run_outside_the_sandbox():
    """The map says who our user 0 really is. It is 0 outside any user namespace, and in one that root owns."""
    _inside, outside, *_ = Path("/proc/self/uid_map").read_text().split()
    if outside == "0" or "STATE" not in os.environ:
        sys.exit("Start the recorder with tests/recorder/run.sh, which isolates it from the machine.")


# Every module that starts something imports this one, so none can get round the check.
refuse_to_run_outside_the_sandbox()

STATE = Path(os.environ["STATE"])  # the working directory, with each server's files and log
OUT = Path(os.environ["OUT"])


def start_server(program, *arguments):
    with (STATE / f"{program}.log").open("a") as log:
        return subprocess.Popen([program, *arguments], stdout=log, stderr=subprocess.STDOUT)


def in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}; the logs are in {STATE}")
        time.sleep(0.05)


def save(name, recording):
    """The load average goes with it, since a busy machine makes everything late."""
    text = json.dumps({**recording, "load": round(os.getloadavg()[0], 1)}, separators=(",", ":"))
    (OUT / f"{name}.json").write_text(text + "\n")
