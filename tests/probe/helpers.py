"""Starting the test servers. Most of a probe's time is waiting, so tests stop several at once, each on its own port."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from sim.probe.server import Server

SERVERS = Path(__file__).with_name("servers")
BIN = Path(sys.executable).parent
WORK = "/work?ms={ms}"
REAL = [pytest.mark.real, pytest.mark.skipif(sys.platform != "linux", reason="a probe needs Linux")]

# These ports lie below the range from which the kernel gives ports to clients.
_ports = count(20_000 + os.getpid() % 50 * 200)


def free_port():
    while True:
        with suppress(OSError), socket.socket() as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # another thread's fork may hold it a moment
            trial.bind(("127.0.0.1", port := next(_ports)))
            return port


def faulty(switches="", wrapper=(), **options):
    port = free_port()
    command = (*wrapper, sys.executable, "-S", str(SERVERS / "faulty.py"), str(port), *switches.split())
    return Server(command, port, **{"path": WORK} | options)


def words_for(server):
    return ["--port", server.port, "--path", server.path, "--", *server.command]


def all_at_once(run, cases, at_a_time=8):
    """A future for each case, so that an error shows in the test that it belongs to."""
    with ThreadPoolExecutor(at_a_time) as pool:
        return {name: pool.submit(run, *case) for name, case in cases.items()}
