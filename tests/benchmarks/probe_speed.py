"""The default trials with a grace of 3 s, from start to exit: python tests/benchmarks/probe_speed.py"""

import socket
import subprocess
import sys
import time
from pathlib import Path

from timing import GRACELAB, seconds

TARGET = 15
BIN = Path(sys.executable).parent
SERVERS = Path(__file__).parents[1] / "probe" / "servers"
COMMANDS = {
    "uvicorn": [BIN / "uvicorn", "apps:asgi", "--port", "{port}"],
    "gunicorn, sync": [BIN / "gunicorn", "apps:wsgi", "-b", "127.0.0.1:{port}"],
    "gunicorn, gthread": [BIN / "gunicorn", "apps:wsgi", "-b", "127.0.0.1:{port}", "--threads", "8"],
    "http.server": [sys.executable, "standard.py", "{port}"],
}


def probe(command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    words = [GRACELAB, "probe", "--port", port, "--path", "/work?ms={ms}", "--grace", "3s", "--"]
    words += [str(word).replace("{port}", port) for word in command]
    done = subprocess.run(words, cwd=SERVERS, stdout=subprocess.DEVNULL, check=False)
    assert done.returncode in (0, 1), "the probe gave no verdict"


for name, command in COMMANDS.items():
    print(f"{name:18} {seconds(probe, command, clock=time.perf_counter):5.1f} s   target: at most {TARGET} s")
