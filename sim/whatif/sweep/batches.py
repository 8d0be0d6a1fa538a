"""Many runs, in batches, on any executor. Workers send back totals, never traces."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from math import ceil
from multiprocessing import parent_process
from threading import Thread

from sim.errors import Unsupported, located
from sim.reading.values import Count
from sim.scenario.limits import expected_requests
from sim.scenario.schema import Scenario
from sim.whatif.sweep.totals import AnyTotals, total_of

MAX_RUNS = 1_000_000
MAX_WORKERS = 256
# Windows lets one thread wait for 63 things at once, and the pool needs two of them itself.
_MAX_WORKERS_ON_WINDOWS = 61
# Work is counted in requests. A batch takes about a twentieth of a second, so Ctrl-C never waits long.
_BATCH = 40_000

Job = tuple[Scenario, range]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def work_of(scenario: Scenario) -> float:
    """Estimate what one run costs, counted in requests."""
    return overhead_of(scenario) + expected_requests(scenario)


def overhead_of(scenario: Scenario) -> float:
    """Estimate what a run costs besides its requests, in the same unit."""
    others = 10 * scenario.routing.proxies + 50 * (len(scenario.traffic) + scenario.children.count)
    return 200 + others + 200 * scenario.jobs.consumers


def run_all(
    jobs: Iterable[Job], kind: type[AnyTotals], executor: Executor | None, on_runs: Callable[[int], None]
) -> Iterator[AnyTotals]:
    """Return the totals of each job, in order. `on_runs` is called after each batch, and may raise to stop the rest."""
    totals = kind()
    for batch, ends_job in _results(_batches(jobs), kind, executor):
        totals.merge(batch)
        on_runs(batch.runs)
        if ends_job:
            yield totals
            totals = kind()


def _batches(jobs: Iterable[Job]) -> Iterator[tuple[Job, bool]]:
    for scenario, seeds in jobs:
        # Every core gets the same number of batches, so that a short job is shared too.
        rounds = ceil(len(seeds) * work_of(scenario) / (_BATCH * cores()))
        size = ceil(len(seeds) / (rounds * cores()))
        for start in range(0, len(seeds), size):
            yield (scenario, seeds[start : start + size]), start + size >= len(seeds)


def _results(
    batches: Iterator[tuple[Job, bool]], kind: type[AnyTotals], executor: Executor | None
) -> Iterator[tuple[AnyTotals, bool]]:
    if executor is None:
        yield from ((total_of(*job, kind), ends_job) for job, ends_job in batches)
        return
    # `Executor.map` would submit everything at once, and memory would grow with the runs.
    ahead: deque[tuple[Future[AnyTotals], bool]] = deque()
    try:
        for (scenario, seeds), ends_job in batches:
            ahead.append((executor.submit(total_of, scenario, seeds, kind), ends_job))
            if len(ahead) > 4 * cores():
                yield _oldest(ahead)
        while ahead:
            yield _oldest(ahead)
    finally:
        for future, _ in ahead:
            future.cancel()


def _oldest(ahead: deque[tuple[Future[AnyTotals], bool]]) -> tuple[AnyTotals, bool]:
    future, ends_job = ahead.popleft()
    return future.result(), ends_job


@contextmanager
def worker_pool(workers: int | None = None) -> Iterator[Executor | None]:
    """Start a process for each core, or none on one core. Call this from the main thread, before any other starts."""
    with located("jobs"):
        workers = cores() if workers is None else Count(1, MAX_WORKERS).read(workers)
    if sys.platform == "win32":
        workers = min(workers, _MAX_WORKERS_ON_WINDOWS)
    if workers == 1:
        yield None
        return
    pool = ProcessPoolExecutor(workers, initializer=_become_worker)
    try:
        # Ctrl-C goes to the whole process group. An ignored signal stays ignored across fork and exec,
        # so a worker that is still importing cannot be caught by it either.
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for _ in range(workers):
                pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, before)
        yield pool
    except BrokenExecutor:
        raise Unsupported("error.sweep.worker-died") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A parent that was killed cannot tell its workers to stop, and they would wait for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
