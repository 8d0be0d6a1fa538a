"""Labs drawn from a seed, to test the model against real threads."""

from random import Random

from msgspec.structs import replace

from sim import linux
from sim.errors import InputError
from sim.lab.running import LabRun, run_lab
from sim.lab.schema import Do, Lab, Step, needed_keys

_WEIGHTS: dict[Do, int] = {"send": 10, "block": 5, "call": 5, "action": 4, "unblock": 3, "spawn": 2, "wake": 1}
_USUAL = ("SIGTERM", "SIGTERM", "SIGRTMIN", "SIGCHLD", "SIGQUIT", "SIGTSTP", "SIGCONT")
_CALLS = (*linux.CALLS, "sigwait", "signalfd", "epoll_wait")


def random_lab(seed: int, length: int = 30) -> Lab:
    """Every step is possible and none is a race. The lab ends early if the process dies."""
    random = Random(seed)
    # With few signals, one step often acts on what another left behind.
    signals = [*random.sample(_USUAL, 2), random.choice(list(linux.NUMBERS))]
    run = LabRun(Lab((), pid1=random.random() < 0.25))
    while run.process.alive and len(run.outcomes) < length:
        before = run.lab
        try:
            outcome = run.take(_draw(random, run, signals))
        except InputError:
            continue
        # Most steps that kill the process are taken back too, or few labs would get far.
        if outcome.race or (outcome.seen.killed_by and random.random() < 0.85):
            run = run_lab(before)
    return run.lab


def _draw(random: Random, run: LabRun, signals: list[linux.Signal]) -> Step:
    if random.random() < (0.25 if run.process.stopped else 0.03):
        return Step("send", signal="SIGCONT" if run.process.stopped else "SIGSTOP")
    (do,) = random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
    thread = "" if do == "send" and random.random() < 0.7 else random.choice(list(run.threads))
    step = Step(do, thread, call=random.choice(_CALLS) if do == "call" else "")
    values = {
        "name": f"worker-{len(run.threads)}",
        "call": step.call,
        "signal": random.choice(signals),
        "set": random.choice(["handler", "handler", "handler", "ignore", "default"]),
    }
    restart = do == "action" and random.random() < 0.5
    return replace(step, sa_restart=restart, **{key: values[key] for key in needed_keys(step)})
