"""Questions about times: the kubelet's arithmetic, and how the parts of a shutdown add up."""

from math import ceil

from sim.course.drill.question import Question, QuestionMaker, requests, seconds_at
from sim.trace.events import APP, POD, SIDECAR, Event, Kind
from sim.units import SECOND


def sigkill_time(maker: QuestionMaker) -> Question:
    dice = maker.dice
    grace = dice.choice([10, 20, 30, 45, 60])
    maker.state("grace", {"pod.grace": grace}, grace=grace)
    hook = dice.choice([dice.randint(3, 7), dice.randint(3, 7) + 0.5, grace - 1, grace - 0.5, grace + 15])
    if dice.random() < 0.15:
        hook = dice.randint(1, 4)
        maker.state("hook-fails", {"pod.pre_stop": "never", "pod.pre_stop_fails_after": hook}, hook=hook)
    else:
        maker.state("hook", {"pod.pre_stop": hook}, hook=hook)
    maker.state("never-exits", {"service.drain_deadline": "never", **requests("endless", 1, "never")})
    trace = maker.simulate()
    term, kill = seconds_at(trace, Kind.STOP_SIGNAL_SENT), seconds_at(trace, Kind.SIGKILL_SENT)
    rule = "overran" if hook > grace else "floor" if kill - term == 2 else "fraction" if term % 1 else "shared"
    slips = [grace, grace + 2, grace + hook, grace + 0.5, grace - 2, min(term, grace - 1)]
    return maker.figure("at", kill, slips, maker.says(f"why.{rule}", term=term, kill=kill), trace)


def exit_time(maker: QuestionMaker) -> Question:
    dice = maker.dice
    hook, deadline, left = dice.choice([2, 3, 5]), dice.choice([10, 15, 20]), dice.choice([8, 12, 18, 40])
    child, wait, flush, limit = dice.choice([1, 2, 9]), dice.choice([3, 4]), dice.choice([1, 6]), 2
    maker.state("grace-and-hook", {"pod.grace": 45, "pod.pre_stop": hook}, grace=45, hook=hook)
    maker.state("one-request", requests("api", 1, left), left=left)
    maker.state("deadline", {"service.drain_deadline": deadline}, deadline=deadline)
    children = {"children.count": 2, "children.exit_takes": child, "children.wait_limit": wait}
    maker.state("then-children", children, takes=child, limit=wait)
    maker.state("then-flush", {"service.flush": flush, "service.flush_limit": limit}, takes=flush, limit=limit)
    trace = maker.simulate()
    drained, reaped = seconds_at(trace, Kind.SIGNAL_SENT, "child-1"), seconds_at(trace, Kind.FLUSH_STARTED)
    exited = seconds_at(trace, Kind.CONTAINER_EXITED, POD)
    slips = [exited - hook, exited + hook, drained + child + flush, hook + deadline + wait + limit, drained]
    return maker.figure("at", exited, slips, maker.says("why", drained=drained, reaped=reaped, exited=exited), trace)


def second_signal(maker: QuestionMaker) -> Question:
    dice = maker.dice
    deadline, again = dice.choice([8, 10, 12, 15]), dice.randint(2, 6)
    policy, left = dice.choice(["ignore", "shorten", "restart"]), dice.choice([25, 28, 40])
    maker.state("signalled-twice", {"signals": [{"at": again}]}, again=again)
    maker.state("one-request", requests("api", 1, left), left=left)
    maker.state("deadline-then-exit", {"service.drain_deadline": deadline}, deadline=deadline)
    maker.state(f"second.{policy}", {"service.second_signal": policy})
    trace = maker.simulate()
    exited = seconds_at(trace, Kind.CONTAINER_EXITED, POD)
    slips = [again, deadline, again + deadline, left]
    return maker.figure("at", exited, slips, maker.says(f"why.{policy}", exited=exited), trace)


def sidecar_signal(maker: QuestionMaker) -> Question:
    dice = maker.dice
    kind, hook, own_hook = dice.choice(["ordinary", "native"]), dice.randint(4, 6), dice.choice([2, 3, 8, 9, 20])
    takes = dice.choice([6, 7, 9])
    maker.state("grace-and-hook", {"pod.grace": 30, "pod.pre_stop": hook}, grace=30, hook=hook)
    maker.state("app-needs", {"service.keep_serving": takes}, takes=takes)
    maker.state(f"sidecar.{kind}", {"sidecar.kind": kind, "sidecar.pre_stop": own_hook}, hook=own_hook)
    trace = maker.simulate()
    told, app = seconds_at(trace, Kind.STOP_SIGNAL_SENT, SIDECAR), seconds_at(trace, Kind.CONTAINER_EXITED, POD)
    slips = [0, own_hook, hook, app, app + own_hook]
    return maker.figure("at", told, slips, maker.says(f"why.{kind}", hook=own_hook, app=app), trace)


def routing_stops(maker: QuestionMaker) -> Question:
    dice = maker.dice
    removed_by, lag = dice.choice(["deletion", "deletion", "readiness", "readiness", "exit"]), dice.randint(1, 4)
    period, threshold = dice.choice([5, 10]), dice.choice([2, 3])
    maker.state(f"removed-by.{removed_by}", {"routing.removed_by": removed_by, "pod.grace": 60})
    maker.state("unready-and-serving", {"service.keep_serving": 50, "service.drain_deadline": 55}, serves=50)
    probe = {"routing.probe_period": period, "routing.probe_threshold": threshold, "seed": dice.randrange(10**6)}
    maker.settings |= probe | {"routing.propagation": lag, "traffic.api": {"rate": 2, "duration": 0}}
    trace = maker.simulate()
    # The model draws when the probes come. If the trace has no failed probe, their timing did not matter, and the
    # question may state any.
    failed = trace.first(Kind.PROBE_FAILED)
    first = _next_tenth(failed) if failed else dice.randrange(1, 10 * period) / 10
    maker.state("probe", period=period, threshold=threshold, first=first)
    maker.state("lag", lag=lag)
    removed, stops = (_next_tenth(trace.all(kind)[0]) for kind in (Kind.ENDPOINT_REMOVED, Kind.PROXY_CAUGHT_UP))
    unready = first + (threshold - 1) * period
    slips = [0, lag, first + lag, unready + lag, unready + period + lag, 50 + lag]
    return maker.figure("at", stops, slips, maker.says(f"why.{removed_by}", removed=removed, lag=lag), trace)


def _next_tenth(event: Event) -> float:
    return ceil(10 * event.at / SECOND) / 10


def time_to_drain(maker: QuestionMaker) -> Question:
    dice = maker.dice
    grace, hook = dice.choice([20, 30, 45, 60]), dice.randint(3, 9)
    wait, limit, serves = dice.randint(2, 4), dice.randint(1, 2), dice.randint(2, 4)
    maker.state("grace-and-hook", {"pod.grace": grace, "pod.pre_stop": hook}, grace=grace, hook=hook)
    maker.state("serves-on", {"service.keep_serving": serves}, serves=serves)
    maker.state("endless-work", requests("endless", 1, "never"))
    stuck = {"children.count": 2, "children.exit_takes": "never", "service.flush": "never"}
    limits = {"children.wait_limit": wait, "service.flush_limit": limit}
    maker.state("worst-case", stuck | limits, wait=wait, flush=limit)
    # Try each drain deadline, from the longest down, until the app exits before it is killed.
    for deadline in range(grace - hook, 0, -1):
        maker.settings["service.drain_deadline"] = deadline
        if not (trace := maker.simulate()).first(Kind.SIGKILL_SENT):
            break
    exited = seconds_at(trace, Kind.PROCESS_EXITED, APP)
    slips = [deadline + off_by for off_by in (hook, -serves, wait + limit, limit, -hook, -2)]
    why = maker.says("why", hook=hook, deadline=deadline, wait=wait, flush=limit, exited=exited)
    return maker.figure("seconds", deadline, slips, why, trace)
