"""The situations that a run went through, read from its trace. They show what a sample of scenarios really tests."""

from sim.trace.events import APP, Kind


def situations(trace):
    found = {f"{request.end} by {cause.kind}" for request in trace.requests if (cause := trace.cause_of(request))}
    for look in (_queues, _pools, _streams, _ties, _modes):
        found.update(look(trace))
    return found


def _of_kind(trace, connection):
    return [each for each in trace.requests if trace.scenario.traffic[each.traffic].connection == connection]


def _queues(trace):
    cuts = {each.ended_at for each in trace.requests if each.cause is not None and each.started_at is not None}
    for request in trace.requests:
        if request.started_at is not None and request.started_at > request.sent_at:
            yield "waited on an open connection" if request.reused else "waited in the backlog"
            if request.started_at in cuts and request.ended_at > request.started_at:
                yield "moved up after a cut"
        if request.accepted_at is None and request.ended_at > request.sent_at:
            yield f"{request.end} in the backlog"
        if request.accepted_at is not None and request.started_at is None:
            yield f"{request.end} while waiting for a worker"


def _pools(trace):
    pooled = _of_kind(trace, "keep-alive")
    for request in pooled:
        caught_up = trace.time_of(Kind.PROXY_CAUGHT_UP, f"proxy-{request.proxy}")
        if not request.reused:
            yield "a pool ran dry"
        elif request.accepted_at is None and request.end == "reset":
            yield "met a closed connection"
        if request.sent_at > caught_up:
            yield "came on an open connection after its proxy knew"
        for earlier in pooled:
            same_pool = (earlier.traffic, earlier.proxy) == (request.traffic, request.proxy)
            if same_pool and request.reused and earlier.ended_at < request.sent_at:
                yield f"a pool was used after a {earlier.end} request"


def _streams(trace):
    ended = trace.time_of(Kind.STREAMS_ENDED)
    for stream in _of_kind(trace, "stream"):
        if stream.end == "reset":
            yield "a begun stream was reset" if stream.started_at is not None else "a waiting stream was reset"
        if ended is not None and stream.started_at is not None and stream.ended_at > ended:
            yield "a stream outlived the end of streams"


def _ties(trace):
    arrivals = {each.sent_at for each in trace.requests} - {0}
    due = {each.started_at + each.work for each in trace.requests if each.started_at is not None and each.work}
    if arrivals & due:
        yield "an arrival tied with a completion"
    for kind in (Kind.ADMISSION_CLOSED, Kind.DEADLINE_REACHED, Kind.IDLE_CONNECTIONS_CLOSED):
        if trace.time_of(kind) in arrivals:
            yield f"an arrival tied with {kind}"
        if trace.time_of(kind) in due:
            yield f"a completion tied with {kind}"
    gone = trace.first(Kind.PROCESS_EXITED, APP)
    if gone.signal == "SIGKILL" and gone.at in due:
        yield "a completion tied with SIGKILL"
    if gone.at in arrivals:
        yield "an arrival tied with the exit"


def _modes(trace):
    """A setting counts only in a run where it had something to act on."""
    service, routing = trace.scenario.service, trace.scenario.routing
    draining = next((each.at for each in trace.all(Kind.STATE_ENTERED) if each.detail == "DRAINING"), None)
    late = [each for each in trace.requests if draining is not None and each.sent_at >= draining]
    if late:
        yield f"arrivals in the drain with admission = {service.admission}"
        yield f"arrivals in the drain with removed_by = {routing.removed_by}"
    if any(each.reused for each in late):
        yield f"an open connection used in the drain with keep_alive = {service.keep_alive}"
    if trace.first(Kind.SIGNAL_REPEATED) and late:
        yield f"second_signal = {service.second_signal}"
    drained = trace.time_of(Kind.DRAINED)
    if drained is not None and drained > draining and not trace.first(Kind.DEADLINE_REACHED):
        yield "the drain ended with its last piece of work"
    for request in trace.unserved:
        safe = "idempotent" if trace.scenario.traffic[request.traffic].idempotent else "other"
        yield f"{safe} {request.end} under retry = {routing.retry}"
