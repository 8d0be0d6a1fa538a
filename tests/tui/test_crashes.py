"""Status 1 means that a check failed, so nothing else may end with it."""

import asyncio
import errno
import os
import subprocess
import sys
from concurrent.futures.process import BrokenProcessPool
from functools import partialmethod

import pytest
import typer

from tui.kit.app import GracelabApp

BUGS = [KeyError("x"), EOFError(), RecursionError(), BrokenProcessPool(), asyncio.CancelledError(), TimeoutError()]


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: type(bug).__name__)
def test_a_bug_shows_its_traceback_and_has_a_status_of_its_own(gracelab, monkeypatch, bug):
    monkeypatch.setattr("sim.simulate", raising(bug))
    result = gracelab("run", "interview")
    assert result.status == 70
    assert all(part in result.err for part in ("Traceback", "run_command.py", type(bug).__name__, "a bug in gracelab"))


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (MemoryError(), 3, "out of memory"),
        (OSError(errno.EMFILE, "Too many open files"), 3, "Too many open files"),
        (PermissionError(errno.EACCES, "Permission denied", "a\x1b.toml"), 2, "a\ufffd.toml: Permission denied"),
        (typer.Abort(), 130, ""),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_trouble_that_is_no_bug_has_no_traceback(gracelab, monkeypatch, error, status, words):
    monkeypatch.setattr("sim.simulate", raising(error))
    result = gracelab("run", "interview")
    assert result.status == status and words in result.err and "Traceback" not in result.err


@pytest.mark.parametrize(("error", "status", "words"), [(KeyError(), 70, "on_mount"), (MemoryError(), 3, "memory")])
def test_a_crash_inside_a_screen_ends_the_same_way(gracelab, monkeypatch, error, status, words):
    monkeypatch.setattr("tui.cli.play_command.require_terminal", lambda: None)
    monkeypatch.setattr(GracelabApp, "run", partialmethod(GracelabApp.run, headless=True))
    monkeypatch.setattr("tui.replay.viewer.Viewer.redraw", raising(error))
    result = gracelab("play")
    assert result.status == status and words in result.err


def test_a_broken_installation_is_a_crash():
    start = "import sys, tui.__main__ as command; sys.modules['typer'] = None; command.start()"
    done = subprocess.run([sys.executable, "-c", start], capture_output=True, text=True)
    assert done.returncode == 70 and "ModuleNotFoundError" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe differently")
def test_help_into_a_closed_pipe_is_no_failed_check():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "tui", "run", "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
