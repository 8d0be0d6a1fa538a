"""Questions about what becomes of requests, jobs and children."""

from sim.analysis.outcomes import child_ends, count_requests, job_outcomes
from sim.course.drill.question import Question, QuestionMaker, requests, seconds_at
from sim.trace.events import APP, Kind
from sim.trace.trace import Trace
from sim.units import SECOND


def how_many_lost(maker: QuestionMaker) -> Question:
    dice = maker.dice
    hook, deadline = dice.choice([4, 6, 10]), dice.choice([8, 15, 25, 25])
    counts = [dice.randrange(100, 160, 10), dice.randrange(30, 60, 10), dice.randrange(10, 30, 5), dice.randint(2, 8)]
    lefts = [dice.choice([1, 2, 3]), dice.choice([11, 13, 17]), dice.choice([23, 27]), dice.choice([32, 33, 60])]
    maker.state("grace-and-hook", {"pod.pre_stop": hook}, grace=30, hook=hook)
    mix = [maker.says("group", many=many, left=left) for many, left in zip(counts, lefts, strict=True)]
    for many, left in zip(counts, lefts, strict=True):
        maker.settings |= requests(f"needs-{left}s", many, left)
    maker.state("in-flight", a=mix[0], b=mix[1], c=mix[2], d=mix[3])
    maker.state("deadline", {"service.drain_deadline": deadline}, deadline=deadline)
    maker.state("no-more-no-retry")
    trace = maker.simulate()
    first = trace.unserved[0]
    why = maker.says(f"why.{first.end}", at=first.ended_at / SECOND, hook=hook, deadline=deadline)
    slips = [sum(counts[longer:]) for longer in range(len(counts) + 1)]
    return maker.figure("requests", count_requests(trace)["lost"], slips, why, trace)


def late_request(maker: QuestionMaker) -> Question:
    dice = maker.dice
    admission, serves = dice.choice(["close", "close", "reject", "stop-accepting"]), dice.choice([1, 2, 3])
    retry, direct = dice.choice(["none", "connect", "connect", "status"]), dice.random() < 0.2
    maker.state(f"admission.{admission}", {"service.admission": admission, "service.keep_serving": serves}, at=serves)
    maker.state("drains-until", requests("long", 1, 12), until=12)
    maker.state(f"retry.{retry}", {"routing.retry": retry, "routing.propagation": 8})
    arrivals = {"rate": 4, "duration": 0.1, "connection": "direct" if direct else "new"}
    maker.settings |= {"traffic.api": arrivals, "seed": dice.randrange(10**6)}
    trace = maker.simulate()
    # Pick a request well away from the moment when admission closes, since the question rounds its time.
    clear = [each for each in trace.requests if 0 < each.sent_at < 8 * SECOND]
    request = dice.choice([each for each in clear if abs(each.sent_at / SECOND - serves) > 0.2])
    maker.state("direct-get" if direct else "proxied-get", at=round(request.sent_at / SECOND, 1))
    outcome = "retried" if request.retried else str(request.end)
    then = "retried" if request.retried else "direct" if direct else "not-retried"
    why = maker.says(f"why.{request.end}", then=maker.says(f"then.{then}"))
    return maker.one_of(["completed", "retried", "refused", "rejected", "reset"], outcome, why, trace)


def job_fate(maker: QuestionMaker) -> Question:
    dice = maker.dice
    takes, ack, keyed = dice.choice([6, 8, 12, 24, 40]), dice.choice(["after", "after", "before"]), dice.random() < 0.3
    on_stop, killed = dice.choice(["finish-or-release", "finish", "abandon"]), dice.random() < 0.4
    if killed and ack == "after":
        takes, on_stop = dice.choice([6, 8, 12]), dice.choice(["finish-or-release", "finish"])
    maker.state("job", {"jobs.consumers": 1, "jobs.duration": takes}, takes=takes)
    maker.state(f"ack.{ack}", {"jobs.ack": ack, "jobs.ack_takes": 1})
    maker.state("keyed" if keyed else "unkeyed", {"jobs.idempotent": keyed})
    maker.state(f"on-stop.{on_stop}", {"jobs.on_stop": on_stop, "service.drain_deadline": 20}, deadline=20)
    kill = takes + dice.choice([-2, 0.5, 0.5, 0.5]) if killed and takes < 20 else 30
    maker.state("killed-at", {"signals": [{"at": kill, "signal": "SIGKILL"}] if kill < 30 else []}, at=kill)
    trace = maker.simulate()
    end = job_outcomes(trace)["job-1"].end
    why = maker.says(f"why.{_way_back(trace) if end == 'redelivered' else end}")
    return maker.one_of(["completed", "redelivered", "duplicated", "lost"], end, why, trace)


def _way_back(trace: Trace) -> str:
    """The name of the explanation for a job that was redelivered."""
    if trace.first(Kind.JOB_EFFECT_SKIPPED):
        return "skipped"
    return "released" if trace.first(Kind.JOB_RELEASED) else "lapsed"


def child_fate(maker: QuestionMaker) -> Question:
    dice = maker.dice
    takes, wait = dice.choice([1, 2, 2, 6]), dice.choice([3, 4, 5])
    forward, reaps, masked = dice.random() < 0.75, dice.random() < 0.55, dice.random() < 0.2
    maker.state("one-child", {"children.count": 1, "children.exit_takes": takes}, takes=takes)
    mask = {"service.handler": "sigwait", "children.inherit_mask": masked}
    maker.state("mask-kept" if masked else "mask-cleared", mask)
    waiting = {"children.forward": forward, "children.wait_limit": wait}
    maker.state("forwards" if forward else "forgets", waiting, limit=wait)
    maker.state("reaps" if reaps else "never-reaps", {"children.reap": "loop" if reaps else "never"})
    trace = maker.simulate()
    end: str = child_ends(trace)["child-1"]
    if end == "killed":
        end = "by-app" if trace.first(Kind.CHILDREN_TIMED_OUT) else "by-kernel"
    rule = "masked" if end == "by-app" and masked else end
    return maker.one_of(["reaped", "zombie", "by-app", "by-kernel"], end, maker.says(f"why.{rule}"), trace)


# The app's log lines in the order of a complete shutdown. Each has the cause to blame if it is the first one missing.
_LOG = {
    Kind.SHUTDOWN_BEGAN: "no-signal",
    Kind.DRAINED: "slow-drain",
    Kind.FLUSH_STARTED: "stuck-child",
    Kind.FLUSH_ENDED: "blocked-flush",
}


def forced_kill(maker: QuestionMaker) -> Question:
    dice = maker.dice
    faults = [{"pod.entrypoint": "script"}, requests("api", 3, 90), {"children.exit_takes": "never"}]
    unbounded = dict.fromkeys(["service.drain_deadline", "children.wait_limit", "service.flush_limit"], "never")
    grace, hook = dice.choice([20, 30, 45]), dice.randint(2, 5)
    maker.state("killed-pod", {"pod.grace": grace, "pod.pre_stop": hook, "children.count": 2}, grace=grace, hook=hook)
    maker.settings |= unbounded | requests("api", 3, dice.randint(7, 15))
    maker.settings |= dice.choice([*faults, {"service.flush": "never"}])
    maker.state("exit-order")
    trace = maker.simulate()
    logged = [kind for kind in _LOG if trace.first(kind, APP)]
    if logged:
        maker.state("last-log", at=seconds_at(trace, logged[-1], APP), line=maker.says(f"log.{logged[-1]}"))
    else:
        maker.state("usual-log", at=grace)
    cause = next(cause for kind, cause in _LOG.items() if kind not in logged)
    return maker.one_of(list(_LOG.values()), cause, maker.says(f"why.{cause}"), trace)
