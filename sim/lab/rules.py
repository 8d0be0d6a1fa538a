"""The sentence that says which of the kernel's rules decided a step.

Nothing is decided here. The kernel model has already taken the step, and the rule is read from the step's events and
from the state in which it left the process.
"""

from sim import linux
from sim.lab.schema import WAIT_FOR_A_SIGNAL, Step
from sim.message import Message
from sim.model.kernel import DEFAULT, IGNORE, Process
from sim.trace.events import Event, Kind

CALL_ENDS = (Kind.CALL_RETURNED, Kind.CALL_INTERRUPTED)


def first(events: list[Event], *kinds: Kind) -> Event | None:
    for event in events:
        if event.kind in kinds:
            return event
    return None


def explain(step: Step, events: list[Event], process: Process) -> Message:
    if not (events or process.alive):
        return Message("lab.rule.dead")
    if step.do == "send":
        return _explain_send(step, events, process)
    rule = f"lab.rule.{step.do}.{_variant(step, events)}"
    if step.do == "unblock" and first(events, Kind.SIGNAL_TAKEN):
        return Message(rule, thread=step.actor, signal=step.signal, effect=_effect(events, process))
    return Message(rule, thread=step.actor, signal=step.signal, name=step.name, call=step.call)


def _variant(step: Step, events: list[Event]) -> str:
    if step.signal in linux.UNCATCHABLE and step.do != "unblock":
        return "uncatchable"
    match step.do:
        case "action":
            return "discards" if first(events, Kind.SIGNAL_DISCARDED) else events[0].detail
        case "unblock" | "call" if first(events, Kind.SIGNAL_TAKEN):
            return "pending"
        case "call" if step.call in WAIT_FOR_A_SIGNAL:
            return step.call
        case "wake" if not events:
            return "stopped"
    return "plain"


def _explain_send(step: Step, events: list[Event], process: Process) -> Message:
    signal = step.signal
    if signal == "SIGKILL":
        return Message("lab.rule.send.sigkill")
    if first(events, Kind.PROCESS_CONTINUED):
        return Message("lab.rule.send.continues", effect=_effect(events, process))
    if chosen := first(events, Kind.THREAD_CHOSEN):
        why = "only" if len(process.threads) == 1 and not step.thread else chosen.detail
        effect = _effect(events, process)
        return Message(f"lab.rule.send.chosen.{why}", thread=chosen.thread, signal=signal, effect=effect)
    if dropped := first(events, Kind.SIGNAL_DROPPED):
        return Message(f"lab.rule.send.dropped.{dropped.detail}", signal=signal)
    if read := first(events, Kind.CALL_RETURNED):
        return Message("lab.rule.send.signalfd", thread=read.thread, signal=signal)
    return _explain_waiting(step, events, process)


def _explain_waiting(step: Step, events: list[Event], process: Process) -> Message:
    """Explain a signal that was sent but that no thread has taken."""
    signal, thread = step.signal, step.thread
    owner = next((each for each in process.threads if each.name == thread), process)
    count = len(owner.pending[signal])
    if first(events, Kind.SIGNAL_MERGED):
        variant = "merged-in-thread" if thread else "merged"
    elif count > 1:
        variant = "queued"
    elif process.stopped:
        variant = "stopped"
    elif process.actions.get(signal) == IGNORE:
        variant = "ignored-but-blocked"
    else:
        variant = "thread-blocks" if thread else "all-block"
    return Message(f"lab.rule.send.{variant}", signal=signal, thread=thread, count=count)


def _effect(events: list[Event], process: Process) -> Message:
    """What happened once a thread ran, worded as the second half of a sentence."""
    if ended := first(events, Kind.PROCESS_EXITED):
        return Message("lab.effect.dies", signal=ended.signal, code=ended.value)
    if process.stopped:
        return Message("lab.effect.stops")
    main, call = _main_effect(events), first(events, *CALL_ENDS, Kind.CALL_RESTARTED)
    if call is None:
        return main or Message("lab.effect.nothing")
    ending = Message(f"lab.effect.{_fate(call, events, process)}", thread=call.thread, call=call.detail)
    return Message("lab.effect.both", first=main, second=ending) if main else ending


def _main_effect(events: list[Event]) -> Message | None:
    if handled := [event for event in events if event.kind is Kind.HANDLER_RAN]:
        if len({(event.thread, event.signal) for event in handled}) > 1:
            return Message("lab.effect.handlers", count=len(handled))
        return Message("lab.effect.handler", thread=handled[0].thread, count=len(handled))
    if dropped := next((event for event in events if event.kind is Kind.SIGNAL_DROPPED and event.thread), None):
        return Message(f"lab.effect.dropped.{dropped.detail}", thread=dropped.thread, signal=dropped.signal)
    return None


def _fate(call: Event, events: list[Event], process: Process) -> str:
    """The name of the sentence for what became of a blocking call."""
    if call.kind is Kind.CALL_RETURNED:
        return "receives" if call.signal else "returns"
    if call.kind is Kind.CALL_RESTARTED:
        return "waits-on" if call.detail == "sigwait" else "restarts"
    handled = [event for event in events if event.kind is Kind.HANDLER_RAN and event.thread == call.thread]
    if not handled:
        return "eintr-without-handler"
    if linux.CALLS[call.detail] == "restartable":
        return "eintr"
    return "eintr-despite-flag" if process.actions.get(handled[-1].signal, DEFAULT).restart else "eintr-always"
