"""Running a probe for the command: the progress bar, and the files that it leaves."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sim
from sim.errors import GracelabError, InputError
from sim.probe.run import OnProgress, Report
from sim.reading.files import write_whole
from tui.cli.output import progress
from tui.probe.records import error_junit
from tui.text import say, say_error


@contextmanager
def watched(junit: Path | None) -> Iterator[OnProgress]:
    """The bar names the trial that runs. If the probe breaks off, an earlier report must not pass for this one."""
    with ExitStack() as bar:
        bars = {}

        def advance(trial: str, done: float, total: float) -> None:
            if trial not in bars:
                bar.close()
                bars[trial] = bar.enter_context(progress(say("probe.running", trial=trial)))
            bars[trial](done, total)

        try:
            yield advance
        except GracelabError as error:
            if junit:
                write_whole(junit, error_junit(say_error(error)))
            raise


def require_writable(*paths: Path | None) -> None:
    """Before the run, which may take minutes."""
    for path in paths:
        if path and not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError("{path}: its folder is missing or cannot be written to", path=str(path))


def save_traces(report: Report, place: Path, *, several: bool) -> None:
    for name, trace, *_ in report.results:
        if trace and place.is_dir():
            sim.save_trace(trace, place / f"{Path(name).name}.jsonl")
        elif trace:
            sim.save_trace(trace, place.with_stem(f"{place.stem}-{name}") if several else place)
