"""No output replaces a file that the command read, under whatever name."""

import os
import shutil
from pathlib import Path

import pytest

import sim
from sim.reading.files import SHIPPED, read_text, write_whole
from sim.reading.ledger import keeping_inputs
from tui.kit.app import GracelabApp

FILES = {
    "mine.toml": 'base = "base.toml"  # a comment',
    "base.toml": 'base = "root.toml"',
    "root.toml": '[traffic.api]\nrate = 1\nduration = { file = "latency.csv" }',
    "latency.csv": "12ms\n40ms\n",
    "other.csv": "13ms\n",
    "lab.toml": 'steps = [{ do = "block", signal = "TERM" }]',
}
SERVER = ["--port", 20999, "--", "no-such-server"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_text(content)


def changed():
    return [name for name, content in FILES.items() if Path(name).read_text() != content]


@pytest.mark.parametrize("read", ["mine.toml", "base.toml", "root.toml", "latency.csv", "other.csv"])
@pytest.mark.parametrize(
    "output", ["run --save", "compare --save", "tune --report", "export -o", "probe --save", "probe --junit"]
)
def test_a_clash_is_refused_before_the_work(gracelab, monkeypatch, output, read):
    monkeypatch.setattr(sim, "simulate", None)
    command, option = output.split()
    Path("out.html").symlink_to(read)
    rest = ["--set", 'traffic.api.duration={ file = "other.csv" }', *(SERVER if command == "probe" else [])]
    result = gracelab(command, "mine.toml", option, "out.html", *rest)
    assert (result.status, result.out, changed()) == (2, "", [])
    assert "also the file to be read" in result.err


@pytest.mark.parametrize("name", ["./base.toml", "missing/../base.toml", "here/base.toml", "hard.toml"])
def test_no_other_name_for_the_file_gets_past(gracelab, name):
    Path("here").symlink_to(".")
    os.link("base.toml", "hard.toml")
    assert "also the file to be read" in gracelab("run", "mine.toml", "--save", name).err


def test_a_trace_is_kept_by_commands_and_is_the_callers_own_in_the_api(gracelab):
    assert gracelab("run", "interview", "--save", "run.json").status == 0
    assert gracelab("export", "run.json", "-o", "run.json").status == 2
    sim.save_trace(sim.load_trace("run.json"), "run.json")
    assert gracelab("run", "sigkill", "--save", "run.json").status == 1
    assert sim.load_trace("run.json").scenario.name == "sigkill"


def test_a_built_in_file_is_kept_even_if_it_is_not_read(gracelab, monkeypatch):
    monkeypatch.setattr("sim.save_trace", None)  # a failure of this test must not cost the file
    assert "a part of gracelab" in gracelab("run", "interview", "--save", SHIPPED / "sigkill.toml").err


def test_an_output_that_nobody_named_beforehand_is_refused_too():
    with keeping_inputs(), pytest.raises(sim.InputError, match="also the file to be read"):
        write_whole(Path("other.csv"), read_text(Path("other.csv"), 100) * 2)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--save", "out", "--junit", "./out"], "written twice"),
        (["--save", "out.x", "--junit", "out-routing-lag.x"], "written twice"),
        (["--save", ".", "--junit", "routing-lag.jsonl"], "written twice"),
        (["mine.toml", "--save", "."], "also the file to be read"),
        (["--junit", "lab.toml"], "also the file to be read"),
        (["mine.toml", "--set", "a slip", "--junit", "base.toml"], "KEY=VALUE"),
    ],
)
def test_a_probe_keeps_its_other_outputs_and_the_servers_script(gracelab, words, cause):
    Path("mine.jsonl").symlink_to("base.toml")
    result = gracelab("probe", *words, *SERVER, "lab.toml")
    assert (result.status, changed()) == (2, []) and cause in result.err


@pytest.fixture
def save_as(gracelab, monkeypatch):
    """Opens a command's screen, and confirms each name in its save dialog. Returns what the dialog said to each."""
    run = GracelabApp.run
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)

    def save(command, keys, names):
        said = []

        async def press(pilot):
            await pilot.press(*keys)
            for name in names:
                pilot.app.screen.query_one("Input").value = name
                await pilot.press("enter")
                said.append(str(pilot.app.screen.query_one(".problem").content))
                await pilot.press("enter")
            pilot.app.exit()

        monkeypatch.setattr("sys.stdout.isatty", lambda: True)
        monkeypatch.setattr(GracelabApp, "run", lambda app: run(app, headless=True, auto_pilot=press))
        assert gracelab(*command).status == 0
        return said

    return save


def test_the_replay_may_replace_only_the_scenario_that_was_opened(save_as):
    *refusals, warning = save_as(["play", "mine.toml"], "s", ["base.toml", "latency.csv", "mine.toml"])
    assert all("also the file to be read" in each for each in refusals) and "comments" in warning
    assert changed() == ["mine.toml"]


def test_the_replay_does_not_put_a_scenario_in_place_of_its_trace(save_as):
    shutil.copy(SHIPPED / "recordings" / "interview.jsonl", "run.jsonl")
    save_as(["play", "run.jsonl"], "s", ["run.jsonl"])
    assert sim.load_trace("run.jsonl").source == "real"


def test_the_lab_saves_over_its_own_file(save_as):
    save_as(["lab", "lab.toml"], ["end", "s", "f"], ["lab.toml"])
    assert len(sim.load_lab("lab.toml").steps) == 2
