"""Questions about the app: why it ended as it did, why it was still there, and why it never began to stop."""

from sim.analysis.causes.links import Chain, Link, fact, happened, setting
from sim.analysis.outcomes import was_killed
from sim.protocol.runtimes import reactions
from sim.trace.events import APP, POD, Event, Kind
from sim.trace.trace import Trace
from sim.units import NEVER, show_time


def left_in_order(trace: Trace) -> bool:
    """Whether the app came to the end of its own shutdown."""
    return trace.first(Kind.FLUSH_ENDED) is not None


def ended(trace: Trace) -> Chain:
    """Why was the app gone before its work was?"""
    exited = trace.first(Kind.PROCESS_EXITED, APP)
    if kill := trace.first(Kind.SIGKILL_SENT, POD):
        yield from happened(kill)
        yield from still_running(trace, kill)
    elif was_killed(trace):
        yield from happened(_sent(trace, "SIGKILL"))
        yield setting(trace, "signals" if trace.scenario.pod.stop_signal != "SIGKILL" else "pod.stop_signal")
    elif exited is None or exited.signal == "SIGKILL":
        yield from happened(exited)
        yield from _wrapper_left(trace)
    elif exited.signal:
        yield from happened(exited)
        yield from _unhandled(trace, exited.signal)
    else:
        yield from happened(exited)
        signal = trace.scenario.service.fast_signal
        if not left_in_order(trace) and (sent := _sent(trace, signal)):
            yield fact("fast-signal", sent, signal=signal)
            yield _sender_setting(trace, signal)
        elif not left_in_order(trace) and (ran := trace.all(Kind.HANDLER_RAN, APP)):
            yield from _unhandled(trace, ran[-1].signal)


def _sent(trace: Trace, signal: str) -> Event | None:
    events = [*trace.all(Kind.STOP_SIGNAL_SENT, POD), *trace.all(Kind.EXTRA_SIGNAL_SENT)]
    return next((event for event in events if event.signal == signal), None)


def _sender_setting(trace: Trace, signal: str) -> Link:
    return setting(trace, "pod.stop_signal" if signal == trace.scenario.pod.stop_signal else "signals")


def _wrapper_left(trace: Trace) -> Chain:
    shell = trace.first(Kind.PROCESS_EXITED, "sh")
    container = trace.first(Kind.CONTAINER_EXITED, POD)
    yield fact("main-process-left", container)
    if shell and shell.signal:
        yield fact("shell-died", shell, signal=shell.signal)
    elif trace.scenario.pod.entrypoint.startswith("trap"):
        yield fact("wait-cut-short", shell)
    yield setting(trace, "pod.entrypoint")


def _unhandled(trace: Trace, signal: str) -> Chain:
    """Why did the signal meet its default action, or the runtime's, and not the app's own handler?"""
    service = trace.scenario.service
    sent = _sent(trace, signal)
    if reactions(trace.scenario).get(signal) in ("exit", "raise"):
        yield fact(f"runtime-exits.{service.runtime}", sent, signal=signal)
    if service.handler == "none":
        yield fact("no-handler", sent, signal=signal)
        yield setting(trace, "service.handler")
    elif signal != service.graceful_signal:
        yield fact("other-signal", sent, "service.graceful_signal", signal=signal, graceful=service.graceful_signal)
        yield _sender_setting(trace, signal)
    elif sent and sent.at < service.handler_delay:
        yield fact("handler-not-yet", sent)
        yield setting(trace, "service.handler_delay")
    elif service.forgot_to_block != "nobody":
        yield fact("unblocked-thread", sent, thread=service.forgot_to_block, signal=signal)
        yield setting(trace, "service.forgot_to_block")


def never_began(trace: Trace) -> Chain:
    signal = trace.scenario.pod.stop_signal
    ran = trace.first(Kind.HANDLER_RAN, APP)
    if not trace.first(Kind.SIGKILL_SENT, POD):
        yield from ended(trace)
    elif stuck := trace.first(Kind.THREAD_STUCK):
        yield from happened(stuck)
        yield from happened(trace.first(Kind.LOCK_TAKEN))
        yield setting(trace, "service.handler" if stuck.detail == "lock" else "service.pipe_blocks")
    elif ran:
        yield from _flag_unseen(trace, ran)
    elif _stopped_above(trace):
        yield fact("never-got", signal=signal)
        yield from happened(trace.first(Kind.SIGNAL_DROPPED))
        yield setting(trace, "pod.entrypoint")
    else:
        yield from happened(trace.first(Kind.SIGNAL_DROPPED, APP))
        yield from _unhandled(trace, signal)


def _stopped_above(trace: Trace) -> bool:
    """Whether the app's parent is a shell, and nothing shows that the shell passed the stop signal on."""
    started = trace.first(Kind.PROCESS_STARTED, APP)
    passed_on = any(sent.signal == trace.scenario.pod.stop_signal for sent in trace.all(Kind.SIGNAL_SENT, APP))
    return bool(started and started.detail == "sh") and not passed_on


def _flag_unseen(trace: Trace, ran: Event) -> Chain:
    yield fact("flag-unseen")
    if retried := trace.first(Kind.EINTR_RETRIED):
        yield from happened(retried)
    elif ran.thread == "main":
        yield from happened(trace.first(Kind.CALL_RESTARTED, APP))
    else:
        yield fact("main-not-interrupted", ran, thread=ran.thread)
    yield fact("only-a-flag", ran)
    yield setting(trace, "service.handler")


def began_again(trace: Trace) -> Chain:
    yield from happened(trace.first(Kind.SIGNAL_REPEATED))
    yield setting(trace, "service.second_signal")


def still_running(trace: Trace, kill: Event) -> Chain:
    """Which step was the app in when the grace ran out?"""
    began = trace.all(Kind.SHUTDOWN_BEGAN)
    if not began:
        yield fact("still-running.never-began", kill)
        yield from never_began(trace)
    elif len(began) > 1:
        yield fact("still-running.again", kill)
        yield from began_again(trace)
    elif flush := trace.first(Kind.FLUSH_STARTED):
        yield fact("still-running.flush", flush)
        yield from happened(trace.first(Kind.FAULT, APP))
        yield from _limit_too_late(trace, flush, "service.flush_limit", trace.scenario.service.flush_limit)
    elif drained := trace.first(Kind.DRAINED):
        yield fact("still-running.children", drained)
        yield from happened(next((fault for fault in trace.all(Kind.FAULT) if fault.subject != APP), None))
        yield from _limit_too_late(trace, drained, "children.wait_limit", trace.scenario.children.wait_limit)
    elif deadline := trace.first(Kind.DEADLINE_REACHED):
        yield fact("still-running.job", deadline)
        yield setting(trace, "jobs.on_stop")
    else:
        yield from _still_draining(trace, kill, began[0])


def _still_draining(trace: Trace, kill: Event, began: Event) -> Chain:
    service = trace.scenario.service
    yield fact("still-running.drain", kill)
    if service.keep_alive == "keep" and any(request.reused for request in trace.requests):
        yield fact("held-by-connections", None, "service.keep_alive")
    if merged := next((each for each in trace.all(Kind.SIGNAL_MERGED, APP) if each.signal != "SIGCHLD"), None):
        yield from happened(merged)
    yield from _limit_too_late(trace, began, "service.drain_deadline", service.drain_deadline)


def _limit_too_late(trace: Trace, start: Event, key: str, limit: int) -> Chain:
    if limit >= NEVER:
        yield fact("no-limit", start)
        yield setting(trace, key)
        return
    yield fact("limit-too-late", start, key, start=show_time(start.at), due=show_time(start.at + limit))
    if limit >= trace.scenario.pod.grace:
        yield setting(trace, key)
    else:
        yield from _grace_spent(trace)


def _grace_spent(trace: Trace) -> Chain:
    if hook := trace.first(Kind.HOOK_ENDED, POD):
        yield fact("hook-spent", hook, spent=show_time(hook.at))
        yield setting(trace, "pod.pre_stop")
    else:
        yield fact("limits-add-up", None, "service.drain_deadline")
        yield setting(trace, "pod.grace")


def exited_late(trace: Trace) -> Chain:
    yield fact("borrowed-time")
    yield from _grace_spent(trace)
