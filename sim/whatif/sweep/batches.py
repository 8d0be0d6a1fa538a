"""Many runs, in batches, on any executor. Workers send back totals, never traces."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import parent_process
from threading import Thread

from sim.errors import Unsupported, located
from sim.reading.values import Count
from sim.scenario.limits import expected_requests
from sim.scenario.schema import Scenario
from sim.whatif.sweep.totals import Totals, total_of

MAX_RUNS = 1_000_000
MAX_WORKERS = 256
# Work is counted in requests. A batch takes about a twentieth of a second, so Ctrl-C never waits long.
_BATCH = 40_000

Job = tuple[Scenario, range]
Progress = Callable[[int, int], None]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def work_of(scenario: Scenario) -> float:
    """Roughly what one run costs."""
    others = 10 * scenario.routing.proxies + 50 * (len(scenario.traffic) + scenario.children.count)
    return 200 + others + 200 * scenario.jobs.consumers + expected_requests(scenario)


def run_all(jobs: Iterable[Job], executor: Executor | None, on_runs: Callable[[int], None]) -> Iterator[Totals]:
    """The totals of each job, in order. `on_runs` hears of each batch, and may raise to stop the rest."""
    totals = Totals()
    for batch, ends_job in _results(_batches(jobs), executor):
        totals.merge(batch)
        on_runs(batch.runs)
        if ends_job:
            yield totals
            totals = Totals()


def _batches(jobs: Iterable[Job]) -> Iterator[tuple[Job, bool]]:
    for scenario, seeds in jobs:
        size = max(1, int(_BATCH / work_of(scenario)))
        for start in range(0, len(seeds), size):
            yield (scenario, seeds[start : start + size]), start + size >= len(seeds)


def _results(batches: Iterator[tuple[Job, bool]], executor: Executor | None) -> Iterator[tuple[Totals, bool]]:
    if executor is None:
        yield from ((total_of(*job), ends_job) for job, ends_job in batches)
        return
    # `Executor.map` would submit everything at once, and memory would grow with the runs.
    ahead: deque[tuple[Future[Totals], bool]] = deque()
    try:
        for job, ends_job in batches:
            ahead.append((executor.submit(total_of, *job), ends_job))
            if len(ahead) > 4 * cores():
                yield _oldest(ahead)
        while ahead:
            yield _oldest(ahead)
    finally:
        for future, _ in ahead:
            future.cancel()


def _oldest(ahead: deque[tuple[Future[Totals], bool]]) -> tuple[Totals, bool]:
    future, ends_job = ahead.popleft()
    return future.result(), ends_job


@contextmanager
def worker_pool(workers: int | None = None) -> Iterator[Executor | None]:
    """One process for each core, or none if there is only one. For the main thread, before any other starts."""
    with located("jobs"):
        workers = cores() if workers is None else Count(1, MAX_WORKERS).read(workers)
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
        raise Unsupported("a worker process died, perhaps for lack of memory; try a smaller --jobs") from None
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
