import json
import signal
from typing import NamedTuple

import pytest
from hypothesis import settings

from tui import text
from tui.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_configure():
    """Give the processes that tests start the signals of a command typed in a terminal.

    A shell starts a background job with SIGINT and SIGQUIT ignored, and nohup ignores SIGHUP. Every descendant
    inherits that, so a test that sends one of them would wait for ever. A handler is not inherited across exec, so one
    that does nothing leaves pytest as deaf as it was meant to be, and gives its children the default.
    """
    for name in ("SIGINT", "SIGQUIT", "SIGHUP", "SIGTERM"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def a_fresh_user(monkeypatch, tmp_path):
    """English, and a data folder of the test's own."""
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("GRACELAB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("COLUMNS", "120")
    text.set_language("en")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def gracelab(capsys):
    """Run the command in this process: `gracelab("run", "interview", "--json").json`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Result(ended.value.code or 0, *capsys.readouterr())

    return run
