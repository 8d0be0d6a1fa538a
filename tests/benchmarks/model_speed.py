"""The model, `run` and "why" against their targets."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import plain_simpy
from timing import GRACELAB, command, in_turns, seconds

import sim
from sim.analysis.causes import why
from sim.analysis.checks import failed_checks
from sim.scenario.loading import built_in
from sim.scenario.schema import Scenario
from sim.whatif.fix import find_fix

SAME_JOB = Path(__file__).with_name("same_job.toml")


def same_job(in_flight, rate):
    return sim.load(SAME_JOB, {"traffic.api.in_flight": in_flight, "traffic.api.rate": rate})


def simulating(scenario):
    return lambda seed: sim.simulate(scenario, seed)


def against_plain_simpy(in_flight, rate, turns):
    plain, ours, ratio = in_turns(
        lambda seed: plain_simpy.run(in_flight, rate, seed), simulating(same_job(in_flight, rate)), turns
    )
    print(f"{in_flight:,} in flight: {ours * 1e3:.2f} ms against {plain * 1e3:.1f} ms, {ratio:.1f}x (target 5x)")


def against_a_plain_request():
    traffic = {"rate": 5000, "duration": {"median": "20ms", "p99": "400ms"}}
    plain = sim.change(Scenario(), {"traffic.a": traffic, "routing.propagation": 10, "pod.pre_stop": 10})
    kinds = {"keep-alive": {"traffic.a.connection": "keep-alive"}, "queued": {"service.concurrency": 200}}
    for name, changes in kinds.items():
        _, _, ratio = in_turns(simulating(sim.change(plain, changes)), simulating(plain), 11)
        print(f"a {name} request: {ratio:.2f}x a plain one (target 2x)")


def slowest_why():
    def ask(trace, subject):
        why(trace, subject)
        find_fix(trace, subject)

    traces = [sim.simulate(scenario) for scenario in built_in()]
    asked = [(trace, subject) for trace in traces for subject in [*failed_checks(trace), *trace.unserved[:1]]]
    worst, name = max((seconds(ask, trace, subject), trace.scenario.name) for trace, subject in asked)
    print(f"why, with its tried fix: at most {worst * 1e3:.0f} ms, in {name} (target 100 ms)")


def start_up():
    libraries = command(sys.executable, "-c", "import typer, rich.console, rich.table, simpy, msgspec, tomllib")
    ours, _, ratio = in_turns(command(GRACELAB, "run", "interview"), libraries, 11, time.perf_counter)
    print(f"run interview: {ours * 1e3:.0f} ms, {ratio:.2f}x the import of its libraries (target 250 ms or 1.5x)")


def large_run(*changes):
    """In a fresh process, since a peak of memory never comes down."""
    watcher = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL)"
    watcher += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    with tempfile.TemporaryDirectory() as folder:
        words = [GRACELAB, "run", "--save", f"{folder}/t.jsonl", "--set", "traffic.api.in_flight=200000", *changes]
        start = time.perf_counter()
        kilobytes = int(subprocess.check_output([sys.executable, "-c", watcher, *words]))
        took = time.perf_counter() - start
        loading = seconds(sim.load_trace, f"{folder}/t.jsonl")
    print(f"run {changes[0]}, 200,000 requests, saved: {took:.2f} s, {kilobytes / 1e3:.0f} MB (target 2 s, 300 MB)")
    print(f"  loading that trace: {loading:.2f} s")


# Each grows one size with `n`, on a pod whose drain is killed, so that there is much to explain.
GROWING = {
    "requests": lambda n: {"traffic.api.in_flight": 200 * n, "traffic.api.rate": 50 * n},
    "classes": lambda n: {f"traffic.c{i}": {"rate": 20, "in_flight": 5, "duration": {"mean": 3}} for i in range(n)},
    "keep-alive": lambda n: {"traffic.api.connection": "keep-alive", "traffic.api.rate": 20 * n, "routing.proxies": n},
    "backlog": lambda n: {"traffic.api.in_flight": 100 * n, "service.concurrency": 10 * n},
    "jobs": lambda n: {"jobs.consumers": n, "service.keep_serving": 20},
    "children": lambda n: {"children.count": n, "service.drain_deadline": 20},
    "signals": lambda n: {"signals": [{"at": 20 * i / n} for i in range(n)], "service.second_signal": "restart"},
}


def tenfold(name):
    def explaining(scenario):
        def explain(seed):
            trace = sim.simulate(scenario, seed)
            return trace, sim.summarize(trace), [why(trace, check) for check in failed_checks(trace)]

        return explain

    def peak(action):
        tracemalloc.start()
        action(0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    large, small = (explaining(sim.load("sigkill", GROWING[name](n))) for n in (900, 90))
    took, _, ratio = in_turns(large, small, 5)
    memory = peak(large) / peak(small)
    print(f"10x the {name}: {ratio:.1f}x the time ({took:.2f} s), {memory:.1f}x the memory (target 12x)")


if __name__ == "__main__":
    for size in ((200, 50, 201), (2000, 500, 21), (20_000, 5000, 5)):
        against_plain_simpy(*size)
    against_a_plain_request()
    slowest_why()
    start_up()
    large_run("interview")
    large_run("init-script")
    for name in GROWING:
        tenfold(name)
