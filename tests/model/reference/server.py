"""The app's HTTP side, written the obvious way.

Every request is one SimPy process: it comes in, waits for a worker, works, and is answered. Nothing is worked out
ahead of time, so nothing needs correcting. The server's whole state is two lists, `running` and `waiting`, both in
order of arrival. A waiting request is either accepted, or still in the kernel's backlog.

This is slow, and is meant to be. It follows docs/reference/model.md and imports none of the model's request path.
"""

from sim.model.clock import KILL
from tests.model.reference.proxies import Proxies

# After the SIGKILL of an instant, and before anything else that happens in it.
FIRST_OF_THE_COMPLETIONS = KILL + 0.5


class Visit:
    """One request, for as long as it is at the server."""

    def __init__(self, env, request, connection):
        self.request, self.connection = request, connection
        self.has_worker, self.is_over = env.event(), env.event()

    @property
    def is_accepted(self):
        return self.request.accepted_at is not None


class Server:
    def __init__(self, world, _routing):
        self.clock, self.service, self.traffic = world.clock, world.scenario.service, world.scenario.traffic
        self.running, self.waiting = [], []
        self.admission, self.admission_closed_by = "open", None
        self.dependencies_lost_by = None
        self.announces_close = False
        self.idle_connections_closed_by = None
        self.on_less_work = lambda: None
        self.proxies = Proxies(world, self.life_of)

    # One request

    def life_of(self, request, connection):
        visit = Visit(self.clock.env, request, connection)
        self.come_in(visit)
        yield visit.has_worker | visit.is_over
        if request.end is None:
            yield self.clock.after(request.work, FIRST_OF_THE_COMPLETIONS) | visit.is_over
        if request.end is None:
            self.answer(visit, "completed", None)
            self.hand_out_workers()

    def come_in(self, visit):
        request, connection = visit.request, visit.connection
        if connection.closed_at is not None:
            self.end(visit, "reset", connection.closed_by)
        elif self.admission == "close" and not request.reused:
            self.end(visit, "refused", self.admission_closed_by)
        elif self.admission == "reject":
            self.answer(visit, "rejected", self.admission_closed_by)
        else:
            self.waiting.append(visit)
            if request.reused:  # the app reads its open connections, whether or not a worker is free
                self.accept(visit)
            self.hand_out_workers()

    def accept(self, visit):
        visit.request.accepted_at = self.clock.now()

    def has_free_worker(self):
        return self.service.concurrency == 0 or len(self.running) < self.service.concurrency

    def within_reach(self):
        """The waiting requests that a worker may take. Once admission is closed, nobody calls accept."""
        return [visit for visit in self.waiting if visit.is_accepted or self.admission == "open"]

    def hand_out_workers(self):
        while self.has_free_worker() and (line := self.within_reach()):
            self.start(line[0])

    def start(self, visit):
        if not visit.is_accepted:
            self.accept(visit)
        self.waiting.remove(visit)
        self.running.append(visit)
        visit.request.started_at = self.clock.now()
        visit.has_worker.succeed()
        if self.dependencies_lost_by is not None:
            self.answer(visit, "failed", self.dependencies_lost_by)
        elif visit.request.work == 0:
            self.answer(visit, "completed", None)

    def answer(self, visit, end, cause):
        """Any answer, good or bad, leaves the connection whole, unless the app is ending keep-alive."""
        self.end(visit, end, cause)
        if self.announces_close:
            return
        self.proxies.keep(visit.request, visit.connection)
        if self.idle_connections_closed_by is not None:
            visit.connection.close(self.clock.now(), self.idle_connections_closed_by)

    def end(self, visit, end, cause):
        for place in (self.running, self.waiting):
            if visit in place:
                place.remove(visit)
        request = visit.request
        request.end, request.ended_at, request.cause = end, self.clock.now(), cause
        self.proxies.consider_retry(request)
        visit.is_over.succeed()
        self.on_less_work()

    # What the app asks

    def accepted(self):
        return self.running + [visit for visit in self.waiting if visit.is_accepted]

    def backlog(self):
        """The unaccepted requests that fit into the backlog, and the rest, whose clients are still sending SYNs."""
        unaccepted, room = [visit for visit in self.waiting if not visit.is_accepted], self.service.backlog + 1
        return unaccepted[:room], unaccepted[room:]

    def holds_up_the_drain(self):
        if self.accepted():
            return True
        return self.service.keep_alive == "keep" and bool(self.proxies.open_idle_connections())

    @property
    def is_open(self):
        return self.admission == "open"

    def is_deaf(self):
        return self.admission == "stop-accepting"

    def finish(self, _last_arrival):
        return self.proxies.sent

    # What the app does

    def announce_close(self):
        self.announces_close = True

    def close_idle_connections(self, cause):
        if self.idle_connections_closed_by is None:
            self.idle_connections_closed_by = cause
        for connection in self.proxies.open_idle_connections():
            connection.close(self.clock.now(), cause)

    def close_admission(self, cause):
        if self.admission != "open":
            return
        self.admission, self.admission_closed_by = self.service.admission, cause
        connected, connecting = self.backlog()
        if self.service.serve_backlog:
            for visit in connected:
                self.accept(visit)
            connected = []
        if self.admission == "close":
            self.close_listener(connected, connecting, cause)
        elif self.admission == "reject":
            for visit in connected + connecting:
                self.answer(visit, "rejected", cause)

    def close_listener(self, connected, connecting, cause):
        for visit in connected:
            self.end(visit, "reset", cause)
        for visit in connecting:
            self.end(visit, "refused", cause)

    def end_streams(self, cause):
        for visit in self.accepted():
            if self.traffic[visit.request.traffic].connection == "stream":
                self.answer(visit, "completed", cause)
        self.hand_out_workers()

    def cancel(self, cause):
        for visit in self.accepted():
            if self.service.at_deadline == "cut":
                self.end(visit, "reset", cause)
            else:
                self.answer(visit, "cancelled", cause)
        self.hand_out_workers()

    def lose_dependencies(self, cause):
        if self.dependencies_lost_by is None:
            self.dependencies_lost_by = cause
        for visit in list(self.running):
            self.answer(visit, "failed", cause)
        self.hand_out_workers()

    def die(self, cause):
        """The kernel closes every socket of the process."""
        for visit in self.accepted():
            self.end(visit, "reset", cause)
        self.close_listener(*self.backlog(), cause)
        self.close_idle_connections(cause)
        if self.admission != "close":
            self.admission, self.admission_closed_by = "close", cause
