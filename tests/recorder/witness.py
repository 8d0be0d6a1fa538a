"""Notes what happens to each pod, and when.

A process cannot report its own SIGKILL. So each one holds a connection to the recorder, and a connection that ends
without the word "exit" means that the process was killed. Probes and HTTP hooks come to a web server here, and the
API server reports the rest. All are stamped by one clock as they arrive.
"""

import socketserver
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

from tests.recorder import api
from tests.recorder.cases import CASES
from tests.recorder.cluster import NODE_ADDRESS
from tests.recorder.sandbox import in_background

REPORT_PORT = 7000  # app.c connects to it
WEB_PORT = 7001


class Event(NamedTuple):
    at: float
    who: str  # a container, its hook ("app.hook"), a probe, "api" or "endpoint"
    what: str


# Each of these is keyed by the pod's name.
events = defaultdict(list)
latest_status = {}
_latest_facts = defaultdict(set)


def note(pod, who, what):
    events[pod].append(Event(time.monotonic(), who, what))


def times_of(pod, who, what):
    return [event.at for event in events[pod] if (event.who, event.what) == (who, what)]


def start_watching():
    in_background(_Server(("127.0.0.1", REPORT_PORT), _ProcessReports).serve_forever)
    in_background(_Server((NODE_ADDRESS, WEB_PORT), _ProbesAndHooks).serve_forever)
    api.watch("/api/v1/pods", _pod_changed)
    api.watch("/apis/discovery.k8s.io/v1/endpointslices", _endpoints_changed)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True  # a hook that overruns must not keep the recorder from ending


class _ProcessReports(socketserver.StreamRequestHandler):
    """A process sends POD/WHO, and then one word on each line: "term" or "exit"."""

    def handle(self):
        lines = (line.decode().strip() for line in self.rfile)
        pod, who = next(lines).split("/")
        note(pod, who, "start")
        for word in lines:
            note(pod, who, word)
        if not times_of(pod, who, "exit"):
            note(pod, who, "killed")


class _ProbesAndHooks(BaseHTTPRequestHandler):
    """Answers GET /POD/WHO/SECONDS after that many seconds."""

    def do_GET(self):
        _, pod, who, seconds = self.path.split("/")
        fails = CASES[pod].get("fail_on_term") and times_of(pod, "app", "term")
        note(pod, who, "fail" if fails else "start")
        time.sleep(float(seconds))
        self.send_response(503 if fails else 200)
        self.end_headers()

    def log_message(self, *_):
        """The events are the log."""


def _pod_changed(change, pod):
    """The API server sends the whole pod each time, so note only what is new."""
    name, status = pod["metadata"]["name"], pod["status"]
    latest_status[name] = status
    facts = {f"Ready={each['status']}" for each in status.get("conditions", []) if each["type"] == "Ready"}
    facts.add(f"phase={status['phase']}")
    for fact in sorted(facts - _latest_facts[name]):
        note(name, "api", fact)
    _latest_facts[name] = facts
    if change == "DELETED":
        note(name, "api", "gone")


def _endpoints_changed(_change, endpoint_slice):
    """A Service has the name of its one pod. The state reads like "serving+terminating"."""
    name = endpoint_slice["metadata"]["labels"]["kubernetes.io/service-name"]
    if endpoints := endpoint_slice.get("endpoints"):
        conditions = endpoints[0]["conditions"]
        note(name, "endpoint", "+".join(each for each in ("ready", "serving", "terminating") if conditions.get(each)))
    else:
        note(name, "endpoint", "removed")
