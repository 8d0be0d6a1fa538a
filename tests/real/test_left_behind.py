"""However a run ends, no process and no file of it stays. Ports go with their processes."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
import pytest

import sim
from sim.real.run import run_real

pytestmark = [pytest.mark.real, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

LONG = ["run", "sidecar-first", "--real", "--set", "pod.entrypoint=init-script", "--set", "pod.pre_stop=20s"]


def processes_of(folder):
    """Every process of a run inherits its TMPDIR, which is the test's own."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR") == str(folder):
                found.append(process)
    return found


def wait_for(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.001)


def journal_has(folder, word):
    return any(word in path.read_bytes() for path in folder.glob("*/journal"))


MOMENTS = {
    "the first launcher starts": lambda run, folder: psutil.Process(run.pid).children(),
    "the scratch folder is new": lambda run, folder: any(folder.glob("gracelab-*")),
    "requests are admitted": lambda run, folder: journal_has(folder, b"RequestTimes"),
    "the clock runs": lambda run, folder: journal_has(folder, b"Late"),
}


@pytest.mark.parametrize(
    ("sent", "moment"),
    [
        *((signal.SIGKILL, moment) for moment in MOMENTS),
        (signal.SIGINT, "the scratch folder is new"),
        (signal.SIGINT, "the clock runs"),
    ],
)
def test_after_a_signal_to_gracelab(tmp_path, sent, moment):
    with subprocess.Popen(
        [sys.executable, "-m", "tui", *LONG],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            wait_for(lambda: MOMENTS[moment](run, tmp_path))
            assert processes_of(tmp_path)
        finally:
            run.send_signal(sent)
        assert b"Traceback" not in run.communicate()[1]
    assert run.returncode == (130 if sent == signal.SIGINT else -sent)
    wait_for(lambda: not processes_of(tmp_path))
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def nothing_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    open_before = psutil.Process().num_fds()
    yield
    assert (processes_of(tmp_path), list(tmp_path.iterdir())) == ([], [])
    assert psutil.Process().num_fds() <= open_before


def test_after_a_normal_end(nothing_stays):
    seen = []
    run_real(
        sim.load("interview", {"service.drain_deadline": 1, "routing.propagation": 1}), 4, lambda *p: seen.append(p)
    )
    assert len(seen) > 1 and seen == sorted(seen) and all(done <= total for done, total in seen)


def test_after_an_error_in_the_middle(nothing_stays):
    def give_up(done, total):
        if done:
            raise LookupError

    with pytest.raises(LookupError):
        run_real(sim.load("sidecar-first"), 1, give_up)
