"""Questions about the kernel's rules. Each is a small signal lab."""

from typing import Any

from sim.course.drill.question import Question, QuestionMaker
from sim.lab import LabRun, make_lab, run_lab
from sim.trace.events import Kind

Steps = list[dict[str, Any]]

_THREADS = ("main", "worker-1", "worker-2", "worker-3")


def _step(do: str, thread: str = "", signal: str = "SIGTERM", **more: object) -> dict[str, Any]:
    return {"do": do, "thread": thread, "signal": signal, **more}


def _spawn(*names: str) -> Steps:
    return [_step("spawn", signal="", name=name) for name in names]


def _run(steps: Steps, pid1: bool = False) -> LabRun:
    return run_lab(make_lab([{key: value for key, value in step.items() if value} for step in steps], pid1=pid1))


def handler_runs(maker: QuestionMaker) -> Question:
    dice = maker.dice
    signal = dice.choice(["SIGTERM", "SIGUSR1", "SIGCHLD", "SIGRTMIN"])
    before, to_process, to_thread = dice.randint(0, 2), dice.randint(2, 5), dice.choice([0, 2, 3])
    maker.state("one-thread-handles", signal=signal)
    if before:
        maker.state("sent-unblocked", count=before)
    maker.state("sent-blocked-both" if to_thread else "sent-blocked", count=to_process, thread=to_thread)
    maker.state("unblocks")
    send = [_step("send", signal=signal)]
    blocked = [_step("block", signal=signal), *send * to_process, *[_step("send", "main", signal)] * to_thread]
    run = _run([_step("action", "", signal, set="handler"), *send * before, *blocked, _step("unblock", "", signal)])
    runs, late = len(run.result()["handled"]), len(run.outcomes[-1].seen.handled)
    rule = "queue" if signal == "SIGRTMIN" else "two-slots" if to_thread else "merge"
    slips = [before, before + 1, before + 2, before + to_process + to_thread]
    return maker.figure("times", runs, slips, maker.says(f"why.{rule}", late=late, runs=runs), run.lab)


def which_thread(maker: QuestionMaker) -> Question:
    dice = maker.dice
    blocking = [name for name, chance in zip(_THREADS, (0.8, 0.65, 0.55, 0.5), strict=True) if dice.random() < chance]
    addressed = dice.choice(_THREADS[1:]) if dice.random() < 0.2 else ""
    maker.state("four-threads")
    maker.state("these-block" if blocking else "nobody-blocks", threads=", ".join(blocking), count=len(blocking))
    maker.state("sent-to-thread" if addressed else "sent-to-process", thread=addressed)
    blocks = [_step("block", name) for name in blocking]
    run = _run([_step("action", set="handler"), *_spawn(*_THREADS[1:]), *blocks, _step("send", addressed)])
    taker = next((each.thread for each in run.outcomes[-1].seen.handled), "nobody")
    if addressed:
        rule = "waits-for-thread" if taker == "nobody" else "addressed"
    else:
        rule = taker if taker in ("main", "nobody") else "only" if len(blocking) == len(_THREADS) - 1 else "first"
    return maker.one_of([*_THREADS, "nobody"], taker, maker.says(f"why.{rule}", thread=addressed or taker), run.lab)


def interrupted_call(maker: QuestionMaker) -> Question:
    dice = maker.dice
    call = dice.choice(["read", "recv", "accept", "waitpid"] * 3 + ["poll", "select", "epoll_wait", "recv-timeout"])
    restart, main_blocks = dice.random() < 0.75, dice.random() < 0.25
    maker.state("main-waits", call=maker.says("recv-timeout") if call == "recv-timeout" else f"{call}()")
    maker.state("sa-restart" if restart else "no-sa-restart")
    maker.state("main-blocks" if main_blocks else "nobody-blocks")
    maker.state("sent-to-process")
    steps = [_step("action", set="handler", sa_restart=restart), *_spawn("worker"), *[_step("block")] * main_blocks]
    run = _run([*steps, _step("call", signal="", call=call), _step("send")])
    last = run.outcomes[-1]
    restarted = any(event.kind is Kind.CALL_RESTARTED for event in last.events)
    outcome = "eintr" if last.seen.returned else "restarts" if restarted else "untouched"
    rule = "never-restarts" if outcome == "eintr" and restart else outcome
    return maker.one_of(["eintr", "restarts", "untouched"], outcome, maker.says(f"why.{rule}"), run.lab)


def signal_fate(maker: QuestionMaker) -> Question:
    dice = maker.dice
    signal = dice.choice(["SIGTERM"] * 5 + ["SIGKILL"])
    action = dice.choice(["handler", "default", "default", "ignore"])
    pid1, blocked = dice.random() < 0.4, dice.random() < 0.25
    maker.state("lone-pid-1" if pid1 else "lone-process")
    maker.state(f"action.{action}", signal=signal)
    maker.state("asks-to-block" if blocked else "does-not-block", signal=signal)
    maker.state("kubelet-sends", signal=signal)
    blocks = [_step("block", "", signal)] * blocked
    run = _run([_step("action", "", signal, set=action), *blocks, _step("send", "", signal)], pid1)
    seen = run.outcomes[-1].seen
    outcome = "dies" if seen.killed_by else "handled" if seen.handled else "pending" if seen.pending else "dropped"
    rule = "sigkill" if signal == "SIGKILL" else f"dropped-{action}" if outcome == "dropped" else outcome
    return maker.one_of(["handled", "pending", "dropped", "dies"], outcome, maker.says(f"why.{rule}"), run.lab)


def waiting_thread(maker: QuestionMaker) -> Question:
    dice = maker.dice
    threads = ("main", "worker-1", "waiter", "worker-2")
    forgot, pid1 = dice.choice(["", "main", "main", "worker-1", "worker-1", "worker-2"]), dice.random() < 0.5
    maker.state("sigwait-threads")
    maker.state("all-block-but" if forgot else "all-block", thread=forgot)
    maker.state("is-pid-1" if pid1 else "is-not-pid-1")
    maker.state("sent-to-process")
    blocks = [_step("block", name) for name in threads if name != forgot]
    run = _run([*_spawn(*threads[1:]), *blocks, _step("call", "waiter", call="sigwait"), _step("send")], pid1)
    seen = run.outcomes[-1].seen
    outcome = "dies" if seen.killed_by else "received" if seen.returned else "lost"
    rule = "hidden" if outcome == "received" and forgot else outcome
    return maker.one_of(["received", "dies", "lost"], outcome, maker.says(f"why.{rule}", thread=forgot), run.lab)
