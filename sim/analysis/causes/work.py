"""Questions about one request, job or child."""

from sim.analysis.causes import app
from sim.analysis.causes.links import Chain, Link, fact, happened, setting
from sim.analysis.outcomes import child_ends, ended_by_deadline
from sim.message import Message
from sim.trace.events import APP, POD, SIDECAR, Event, Kind
from sim.trace.requests import DIRECT, Request
from sim.trace.state import Moment, moment_at
from sim.trace.trace import Trace
from sim.units import NEVER, show_time


def how_it_ended(trace: Trace, it: Request) -> Link:
    cause = trace.cause_of(it)
    moment = Moment(it.ended_at, cause.id) if cause and cause.at == it.ended_at else moment_at(trace, it.ended_at)
    key = "request.retried" if it.retried else "request.ended"
    return fact(key, moment, name=it.name, end=Message(f"cause.end.{it.end}"))


def request(trace: Trace, it: Request) -> Chain:
    yield how_it_ended(trace, it)
    if it.end == "completed":
        yield from happened(trace.cause_of(it))
    elif it.end == "cancelled":
        yield from deadline_came(trace)
    elif ended_by_deadline(trace, it):
        yield from happened(trace.cause_of(it))
        yield fact("cut-at-deadline")
        yield setting(trace, "service.at_deadline")
    elif it.end == "failed":
        yield from _dependency_gone(trace, it)
    elif it.accepted_at is None:
        yield from _not_accepted(trace, it)
    else:
        yield from app.ended(trace)
        if app.left_in_order(trace):
            yield from _admitted_late(trace, it)


def deadline_came(trace: Trace) -> Chain:
    reached = trace.first(Kind.DEADLINE_REACHED)
    yield from happened(reached)
    cause = reached and trace.cause_of(reached)
    if cause and cause.kind is Kind.SIGNAL_REPEATED:
        yield from app.began_again(trace)
        return
    service = trace.scenario.service
    if not service.end_streams and any(each.connection == "stream" for each in trace.scenario.traffic.values()):
        yield fact("streams-not-told", None, "service.end_streams")
    if service.keep_serving >= service.drain_deadline > 0:
        yield fact("served-until-deadline", None, "service.keep_serving")
    yield setting(trace, "service.drain_deadline")


def _dependency_gone(trace: Trace, it: Request) -> Chain:
    sidecar, closed = trace.first(Kind.CONTAINER_EXITED, SIDECAR), trace.first(Kind.DEPENDENCIES_CLOSED)
    if sidecar and (closed is None or sidecar.id < closed.id):
        yield from happened(sidecar)
        signalled = trace.first(Kind.STOP_SIGNAL_SENT, SIDECAR)
        yield fact("sidecar-did-not-wait", signalled)
        yield setting(trace, "sidecar.kind" if trace.scenario.sidecar.kind == "ordinary" else "pod.grace")
    elif closed:
        yield from happened(closed)
        if trace.scenario.service.close_dependencies == "first":
            yield setting(trace, "service.close_dependencies")
        else:
            yield from _admitted_late(trace, it)


def _admitted_late(trace: Trace, it: Request) -> Chain:
    yield fact("admitted-late", moment_at(trace, it.sent_at))
    yield setting(trace, "service.keep_alive" if trace.first(Kind.ADMISSION_CLOSED) else "service.admission")


def _not_accepted(trace: Trace, it: Request) -> Chain:
    closed, sent = trace.first(Kind.ADMISSION_CLOSED), moment_at(trace, it.sent_at)
    if it.reused and it.end == "reset":
        yield fact("raced-with-close", sent, "routing.retry")
        yield from happened(trace.first(Kind.IDLE_CONNECTIONS_CLOSED) or trace.first(Kind.CONTAINER_EXITED, POD))
        announced = trace.first(Kind.CLOSE_ANNOUNCED)
        yield fact("announced-too-late" if announced else "not-announced", announced)
        yield setting(trace, "service.keep_serving" if announced else "service.keep_alive")
    elif closed and it.sent_at <= closed.at and trace.scenario.service.concurrency:
        yield fact("in-backlog", sent)
        yield from happened(closed)
        yield setting(trace, "service.backlog" if trace.scenario.service.serve_backlog else "service.serve_backlog")
    elif closed and closed.detail == "stop-accepting" and it.end == "reset":
        yield fact("connected-unanswered", sent)
        yield from happened(closed)
        yield setting(trace, "service.admission")
    elif closed:
        yield from _came_late(trace, it, closed)
    else:
        yield from app.ended(trace)
        if app.left_in_order(trace):
            yield from _came_late(trace, it, None)


def _came_late(trace: Trace, it: Request, closed: Event | None) -> Chain:
    if it.proxy == DIRECT:
        yield from happened(closed)
        yield fact("direct", moment_at(trace, it.sent_at))
        yield setting(trace, f"traffic.{it.traffic}.connection")
        return
    if not it.retried:
        yield fact("not-retried", None, "routing.retry", policy=trace.scenario.routing.retry)
    caught_up = trace.first(Kind.PROXY_CAUGHT_UP, f"proxy-{it.proxy}")
    if caught_up:
        yield fact("proxy-lagged", caught_up, proxy=caught_up.subject, until=show_time(caught_up.at))
    removed, hook = trace.first(Kind.ENDPOINT_REMOVED), trace.first(Kind.HOOK_ENDED, POD)
    if trace.scenario.routing.removed_by == "exit":
        yield fact("evicted", removed)
        yield from happened(closed)
        yield setting(trace, "routing.retry")
        return
    if removed and removed.detail != "deletion":
        yield fact("no-deletion", removed, "routing.probe_period", at=show_time(removed.at))
    yield from happened(closed)
    if hook and hook.detail == "failed":
        yield from happened(hook)
        yield setting(trace, "pod.pre_stop_fails_after")
    else:
        yield setting(trace, "service.keep_serving")


def job(trace: Trace, name: str) -> Chain:
    effects = trace.all(Kind.JOB_EFFECT, name)
    if lost := trace.first(Kind.JOB_LOST, name):
        yield from happened(lost)
        yield fact("acked-early", trace.all(Kind.JOB_FETCHED, name)[0], "jobs.ack")
        yield from _dropped(trace, name)
    elif redelivered := trace.first(Kind.JOB_REDELIVERED, name):
        if len(effects) > 1:
            yield fact("effect-twice", effects[1], "jobs.idempotent", name=name)
        yield from happened(redelivered)
        yield from _given_back(trace, name)
    else:
        for event in [*trace.all(Kind.JOB_ACKED, name), *effects, *trace.all(Kind.JOB_FETCHED, name)]:
            yield from happened(event)


def _given_back(trace: Trace, name: str) -> Chain:
    expired = trace.first(Kind.LEASE_EXPIRED, name)
    if expired is None:
        yield from happened(trace.first(Kind.JOB_RELEASED, name))
        yield from _did_not_fit(trace)
        return
    yield from happened(expired)
    dropped = trace.first(Kind.JOB_DROPPED, name)
    if dropped and dropped.id < expired.id:
        yield from _dropped(trace, name)
    else:
        yield from happened(trace.first(Kind.HEARTBEAT_STOPPED, name))
        yield setting(trace, "jobs.heartbeat")


def _dropped(trace: Trace, name: str) -> Chain:
    dropped = trace.first(Kind.JOB_DROPPED, name)
    yield from happened(dropped)
    if dropped is None or dropped.detail == "died":
        yield from app.ended(trace)
    elif trace.scenario.jobs.on_stop == "abandon":
        yield setting(trace, "jobs.on_stop")
    else:
        yield from _did_not_fit(trace)


def _did_not_fit(trace: Trace) -> Chain:
    yield fact("job-too-long")
    if any(event.detail == "shorten" for event in trace.all(Kind.SIGNAL_REPEATED)):
        yield from app.began_again(trace)
    else:
        yield setting(trace, "service.drain_deadline")


def child(trace: Trace, name: str) -> Chain:
    end, exited = child_ends(trace).get(name), trace.first(Kind.PROCESS_EXITED, name)
    if end == "reaped":
        yield from happened(trace.first(Kind.PROCESS_REAPED, name))
        yield from happened(exited)
    elif end == "zombie":
        yield fact("zombie", exited, name=name)
        if trace.scenario.children.reap == "once":
            yield from happened(next((e for e in trace.all(Kind.SIGNAL_MERGED, APP) if e.signal == "SIGCHLD"), None))
        yield setting(trace, "children.reap")
    elif end == "killed":
        yield from happened(exited)
        yield from _child_killed(trace, name)


def _child_killed(trace: Trace, name: str) -> Chain:
    if timed_out := trace.first(Kind.CHILDREN_TIMED_OUT):
        yield from happened(timed_out)
        yield from _child_slow(trace, name)
        return
    yield fact("went-with-container")
    if app.left_in_order(trace):
        yield fact("never-told", name=name)
        yield setting(trace, "children.forward")
    else:
        yield from app.ended(trace)


def _child_slow(trace: Trace, name: str) -> Chain:
    if fault := trace.first(Kind.FAULT, name):
        yield from happened(fault)
        yield setting(trace, "faults")
    elif trace.scenario.children.inherit_mask and not trace.first(Kind.HANDLER_RAN, name):
        pending = trace.first(Kind.SIGNAL_PENDING, name)
        yield fact("blocked-in-child", pending, name=name)
        yield setting(trace, "children.inherit_mask")
    else:
        yield fact("child-slow", name=name)
        never = trace.scenario.children.exit_takes == NEVER
        yield setting(trace, "children.exit_takes" if never else "children.wait_limit")
