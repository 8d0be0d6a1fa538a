"""A server with a whole shutdown, and a switch for each way to spoil it: python faulty.py PORT [SWITCH...]"""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

port, switches = int(sys.argv[1]), set(sys.argv[2:])
leaving, out_of_time = threading.Event(), threading.Event()
running, connections = set(), set()


def status_for(path):
    if "ms=" not in path:
        return 404 if "no-root" in switches else 503 if leaving.is_set() and "green" not in switches else 200
    if "broken" in switches or (leaving.is_set() and "rejects" in switches):
        return 500 if "broken" in switches else 503
    if out_of_time.wait(0 if "hasty" in switches else int(path.partition("ms=")[2]) / 1000):
        return 503
    return 500 if leaving.is_set() and "dependencies-first" in switches else 200


def serve(connection):
    with suppress(OSError), connection:
        while request := connection.recv(9999):
            running.add(connection)
            connections.add(connection)
            status = status_for(request.split()[1].decode())
            last = b"close" in request or (leaving.is_set() and "no-announcement" not in switches)
            connection.sendall(
                b"HTTP/1.1 %d X\r\nContent-Length: 0\r\n%s\r\n" % (status, b"Connection: close\r\n" * last)
            )
            running.discard(connection)
            if last or (leaving.is_set() and "waits-for-idle" not in switches):
                break
    running.discard(connection)
    connections.discard(connection)


def accept():
    with suppress(OSError):
        while not (leaving.is_set() and "stops-accepting" in switches):
            connection, _ = listener.accept()
            if "waits-for-silent" in switches:
                connections.add(connection)
            threading.Thread(target=serve, args=[connection], daemon=True).start()


def wait_while(busy, seconds):
    until = time.monotonic() + seconds
    while busy and time.monotonic() < until:
        time.sleep(0.005)


def shut_down():
    leaving.set()
    if "once" in switches:
        signal.signal(signal.SIGTERM, lambda *_: os._exit(1))
    if child and "forgets-child" not in switches:
        os.kill(child, signal.SIGTERM)
        if "never-reaps" not in switches:
            os.waitpid(child, 0)
    time.sleep(0.7 if switches & {"serves-on", "green", "rejects"} else 0)
    if not switches & {"stops-accepting", "admits"}:
        listener.shutdown(socket.SHUT_RDWR)
    deadline = 99 if "no-deadline" in switches else 0.6 if switches & {"cuts", "admits"} else 1.2
    deadline *= "cancels" not in switches
    wait_while(running, deadline)
    if "cuts" not in switches:
        out_of_time.set()
        wait_while(running, 0.3)
    if switches & {"waits-for-idle", "waits-for-silent", "hangs"}:
        wait_while("hangs" in switches or connections, 99)
    os._exit(137 if "exits-137" in switches else 3 if "cuts" in switches else 0)


child = os.fork() if switches & {"child", "forgets-child", "never-reaps"} else None
if child == 0:
    time.sleep(99)
    os._exit(0)

told = []
handlers = {"ignores": signal.SIG_IGN, "no-handler": signal.SIG_DFL, "deaf": lambda *_: None}
handlers["quits"] = lambda *_: os._exit(0)
signal.signal(signal.SIGTERM, next((handlers[each] for each in switches & handlers.keys()), lambda *_: told.append(1)))
host = next((each.removeprefix("on=") for each in switches if each.startswith("on=")), "127.0.0.1")
family = socket.AF_INET6 if ":" in host else socket.AF_INET
listener = socket.create_server((host, port), family=family, dualstack_ipv6="dual" in switches)
threading.Thread(target=accept, daemon=True).start()
while not told:
    time.sleep(0.005)
shut_down()
