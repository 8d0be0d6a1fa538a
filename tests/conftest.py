import json
from typing import NamedTuple

import pytest
from hypothesis import settings

from tui import text
from tui.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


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
