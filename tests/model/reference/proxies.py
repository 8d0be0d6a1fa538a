"""The proxies and direct clients, written the obvious way.

Every planned request is looked at when it is due, and every connection is an object. From the model this takes only
the plan's draws, and the events that say when a proxy caught up and when the container exited.
"""

from collections import defaultdict
from itertools import count

from sim.model.clock import DEADLINE
from sim.trace.events import POD, Kind

# Arrivals come after everything else that happens in an instant.
LAST_OF_ALL = DEADLINE + 0.5

WHAT_A_PROXY_SEES = {"refused": "refused", "reset": "reset", "rejected": 503, "cancelled": 503}
ANY = ("GET", "POST-new", "POST-reused")
# As recorded from nginx and HAProxy.
RETRIED = {
    "none": {},
    "connect": {"refused": ANY},
    "idempotent": {"refused": ANY, "reset": ("GET",)},
    "status": {"refused": ANY, "reset": ("GET",), 503: ("GET",)},
    "all-errors": {"refused": ANY, "reset": ("GET", "POST-new"), 503: ("GET",)},
    "any-method": {"refused": ANY, "reset": ANY, 503: ANY},
}


class Connection:
    closed_at = closed_by = None

    def close(self, now, cause):
        """The app closes this connection without announcing it."""
        self.closed_at, self.closed_by = now, cause


class Proxies:
    def __init__(self, world, life_of):
        self.clock, self.events, self.life_of = world.clock, world.recorder.events, life_of
        self.routing, self.traffic = world.scenario.routing, world.scenario.traffic
        self.sent = []
        self.idle = defaultdict(list)  # by class and proxy, with the last one used at the end
        for name, traffic in self.traffic.items():
            if traffic.connection == "keep-alive":
                for proxy in range(1, self.routing.proxies + 1):
                    self.idle[name, proxy] = [Connection() for _ in range(traffic.idle_connections)]
        self.events_read, self.caught_up, self.pod_has_exited = 0, set(), False
        planned = world.plan.arrivals()
        for request in planned.in_flight():
            request.reused = self.is_pooled(request)
            self.send(request, Connection())
        if any(traffic.rate for traffic in self.traffic.values()):
            self.clock.start(self.play(planned))

    def is_pooled(self, request):
        return self.traffic[request.traffic].connection == "keep-alive"

    def play(self, planned):
        """Arrivals end when the pod has exited and the last proxy has caught up."""
        about_ten = round(10e6 / sum(traffic.rate for traffic in self.traffic.values()))
        for before in count(about_ten, about_ten):
            for request in planned.take(before):
                yield self.clock.at(request.sent_at, LAST_OF_ALL)
                self.read_events()
                if self.pod_has_exited and len(self.caught_up) == self.routing.proxies:
                    return
                self.route(request)

    def read_events(self):
        for event in self.events[self.events_read :]:
            if event.kind is Kind.PROXY_CAUGHT_UP:
                self.caught_up.add(event.subject)
            elif event.kind is Kind.CONTAINER_EXITED and event.subject == POD:
                self.pod_has_exited = True
        self.events_read = len(self.events)

    def route(self, request):
        """Send a request to this pod if the proxy would. Otherwise it goes to another pod, and is not in the trace."""
        knows = f"proxy-{request.proxy}" in self.caught_up
        if knows and self.routing.per_request:
            return
        pool = self.idle[request.traffic, request.proxy]
        pool[:] = [connection for connection in pool if not self.has_noticed_the_close(connection)]
        if pool:
            request.reused = True
            self.send(request, pool.pop())
        elif not knows:
            self.send(request, Connection())

    def has_noticed_the_close(self, connection):
        closed_at = connection.closed_at
        return closed_at is not None and self.clock.now() >= closed_at + self.routing.notices_close

    def send(self, request, connection):
        self.sent.append(request)
        self.clock.start(self.life_of(request, connection))

    def keep(self, request, connection):
        if self.is_pooled(request):
            self.idle[request.traffic, request.proxy].append(connection)

    def open_idle_connections(self):
        return [connection for pool in self.idle.values() for connection in pool if connection.closed_at is None]

    def consider_retry(self, request):
        traffic = self.traffic[request.traffic]
        half_sent = traffic.connection == "stream" and request.started_at is not None
        if traffic.connection == "direct" or half_sent or request.end not in WHAT_A_PROXY_SEES:
            return
        method = "GET" if traffic.idempotent else "POST-reused" if request.reused else "POST-new"
        request.retried = method in RETRIED[self.routing.retry].get(WHAT_A_PROXY_SEES[request.end], ())
