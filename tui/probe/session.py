"""Running a probe for the command: the progress bar, and the files that it leaves."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sim
from sim.errors import GracelabError, InputError
from sim.probe.report import Report
from sim.probe.run import OnTrialProgress
from sim.reading.files import write_whole
from sim.reading.ledger import note_output
from tui.kit.output import progress
from tui.probe.records import error_junit
from tui.text import say, say_error


@contextmanager
def watched(junit: Path | None) -> Iterator[OnTrialProgress]:
    """Show a progress bar that names the running trial.

    If the probe breaks off, the error is written to the JUnit file, so that an earlier report cannot pass for this one.
    """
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
            if junit and _may_hold_an_error(junit):
                write_whole(junit, error_junit(say_error(error)))
            raise


def _may_hold_an_error(junit: Path) -> bool:
    """Whether the file is missing, empty or an earlier report.

    If the scenario could not be read, nobody knows which files it names, and any other file might be one of them.
    """
    if not junit.is_file():
        return True
    with junit.open("rb") as file:
        start = file.read(1000)
    return not start or b"<testsuite" in start


def require_writable(*paths: Path | None) -> None:
    """Refuse a path that cannot be written now, and not after a run that may take minutes."""
    for path in paths:
        if path and not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError("cli.error.folder-unwritable", path=str(path))


def protect_traces(place: Path | None, names: Collection[str]) -> None:
    """Note the files that `save_traces` may write besides `place` itself, so that none of them replaces an input."""
    if place:
        for path in _trace_paths(place, names).values():
            if path != place:
                note_output(path)


def save_traces(report: Report, place: Path) -> None:
    paths = _trace_paths(place, [result.name for result in report.results])
    for result in report.results:
        if result.trace:
            sim.save_trace(result.trace, paths[result.name])


def _trace_paths(place: Path, names: Collection[str]) -> dict[str, Path]:
    if place.is_dir():
        return {name: place / f"{Path(name).name}.jsonl" for name in names}
    return {name: place.with_stem(f"{place.stem}-{name}") if len(names) > 1 else place for name in names}
