"""Questions about whether the signal arrives, and whether the app can act on it."""

from sim.analysis.outcomes import exit_code
from sim.course.drill.question import Question, QuestionMaker, requests, seconds_at
from sim.trace.events import APP, POD, Kind
from sim.trace.trace import Trace

_ENTRYPOINTS = (
    *("script-exec", "shell-bash", "init", "trap-wait-twice", "launcher-bash"),
    *("script", "script", "shell-dash", "shell-dash"),
    *("init-script", "launcher", "trap-wait"),
)


def entry_point(maker: QuestionMaker) -> Question:
    entrypoint, left = maker.dice.choice(_ENTRYPOINTS), maker.dice.randint(3, 12)
    maker.state(f"entrypoint.{entrypoint}", {"pod.entrypoint": entrypoint})
    maker.state("drains-for", requests("api", 20, left), left=left)
    maker.state("grace", grace=30)
    trace = maker.simulate()
    outcome = "hangs" if trace.first(Kind.SIGKILL_SENT) else "cut" if trace.unserved else "drains"
    return maker.one_of(["drains", "hangs", "cut"], outcome, maker.says(f"why.{entrypoint}"), trace)


def which_exit_code(maker: QuestionMaker) -> Question:
    dice = maker.dice
    place = dice.choice(["pid-1", "behind-init", "shared"])
    pod = {"pod.entrypoint": "init" if place == "behind-init" else "exec", "pod.share_pid_namespace": place == "shared"}
    maker.state(f"place.{place}", pod)
    left = dice.choice([5, 12, 40, 50])
    if dice.random() < 0.45:
        runtime = dice.choice(["plain", "plain", "go", "jvm"])
        maker.state(f"no-signal-code.{runtime}", {"service.handler": "none", "service.runtime": runtime})
    elif dice.random() < 0.5:
        maker.state("drains-without-deadline", {"service.drain_deadline": "never"})
    else:
        maker.state("drains-with-deadline", {"service.drain_deadline": 20}, deadline=20)
    maker.state("one-request", requests("api", 1, left), left=left)
    maker.state("grace", grace=30)
    trace = maker.simulate()
    return maker.one_of(["0", "2", "137", "143"], str(exit_code(trace)), maker.says(f"why.{_way_out(trace)}"), trace)


def _way_out(trace: Trace) -> str:
    """The name of the explanation for how the process ended."""
    if trace.first(Kind.SHUTDOWN_BEGAN):
        return "too-slow" if trace.first(Kind.SIGKILL_SENT) else "cancelled" if trace.unserved else "drained"
    if trace.scenario.service.runtime != "plain":
        return trace.scenario.service.runtime
    return "dropped" if trace.first(Kind.SIGKILL_SENT) else "default"


def wake_up(maker: QuestionMaker) -> Question:
    dice = maker.dice
    handler = dice.choice(["flag"] * 7 + ["self-pipe", "none", "none"])
    call = dice.choice(["poll", "select", "epoll_wait", *([] if handler == "self-pipe" else ["read", "accept"])])
    maker.state("idle-behind-init", {"pod.entrypoint": "init", "service.waits_in": call}, call=call)
    maker.state("no-handler" if handler == "none" else f"handler.{handler}", {"service.handler": handler})
    if handler != "none":
        restart, retries, blocks = dice.random() < 0.7, dice.random() < 0.25, dice.random() < 0.2
        maker.state("sa-restart" if restart else "no-sa-restart", {"service.sa_restart": restart})
        maker.state("retries-eintr" if retries else "sees-eintr", {"service.retries_eintr": retries})
        maker.state("main-blocks" if blocks else "nobody-blocks", {"service.main_blocks_signal": blocks})
    trace = maker.simulate()
    outcome = "wakes" if trace.first(Kind.SHUTDOWN_BEGAN) else "sleeps" if trace.first(Kind.SIGKILL_SENT) else "dies"
    why = maker.says(f"why.{_what_the_loop_saw(trace) if handler == 'flag' else handler}", call=call)
    return maker.one_of(["wakes", "sleeps", "dies"], outcome, why, trace)


def _what_the_loop_saw(trace: Trace) -> str:
    seen = {Kind.EINTR_RETRIED: "retried", Kind.CALL_RESTARTED: "restarted", Kind.CALL_INTERRUPTED: "eintr"}
    return next((name for kind, name in seen.items() if trace.first(kind, APP)), "elsewhere")


def handler_safety(maker: QuestionMaker) -> Question:
    dice = maker.dice
    hook, on_worker = dice.randint(3, 6), dice.random() < 0.5
    maker.state("signal-at", {"pod.pre_stop": hook}, at=hook)
    if dice.random() < 0.8:
        taken = dice.choice([hook - 1] * 4 + [hook - 3, hook + 1])
        maker.state("handler.unsafe", {"service.handler": "unsafe"})
        lock = {"service.lock_taken_at": taken, "service.lock_held_for": 2}
        maker.state("lock-held", lock, taken=taken, released=taken + 2)
    else:
        blocking = dice.random() < 0.5
        maker.state("handler.self-pipe")
        pipe = {"service.pipe_full": True, "service.pipe_blocks": blocking}
        maker.state("pipe-blocks" if blocking else "pipe-full", pipe)
        on_worker = False
    maker.state("runs-on-worker" if on_worker else "runs-on-main", {"service.main_blocks_signal": on_worker})
    trace = maker.simulate()
    if stuck := trace.first(Kind.THREAD_STUCK):
        outcome, rule = "never", stuck.detail
    elif seconds_at(trace, Kind.SHUTDOWN_BEGAN) > seconds_at(trace, Kind.STOP_SIGNAL_SENT, POD):
        outcome, rule = "later", "waited"
    else:
        outcome, rule = "at-once", "byte-lost" if trace.first(Kind.WAKE_BYTE_LOST) else "lucky"
    return maker.one_of(["at-once", "later", "never"], outcome, maker.says(f"why.{rule}"), trace)
