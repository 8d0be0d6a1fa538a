import os
import subprocess
import sys

import pytest

import sim

COMMAND = [sys.executable, "-m", "tui"]


def test_json_is_the_summary_of_the_api(gracelab):
    result = gracelab("run", "interview", "--json", "--seed", 3, "--set", "pod.grace=45s", "--set", "children.count=1")
    scenario = sim.load("interview", {"pod.grace": "45s", "children.count": 1})
    assert (result.status, result.json) == (0, sim.summarize(sim.simulate(scenario, seed=3)))


def test_a_failed_check_gives_status_1_with_its_causes_and_a_tried_fix(gracelab):
    result = gracelab("run", "routing-lag")
    assert result.status == 1
    for words in (
        "Why does routing-covered fail?",
        '← service.keep_serving = "0s"',
        "turned away 76 → 0",
        "of 276 requests, 0 cut off, 6 cancelled with an answer, 76 turned away",
    ):
        assert words in result.out


def test_a_saved_trace_runs_again_as_its_scenario(gracelab, tmp_path):
    first = gracelab("run", "sigkill", "--json", "--seed", 9, "--save", tmp_path / "a.jsonl")
    assert sim.summarize(sim.load_trace(tmp_path / "a.jsonl")) == first.json
    assert gracelab("run", tmp_path / "a.jsonl", "--json") == first


def test_list_is_grouped_and_begins_with_interview(gracelab):
    listed = gracelab("list", "--json").json
    assert listed[0]["name"] == "interview"
    assert len(listed) >= 30
    assert all(each["title"] for each in listed)
    assert "Does the signal arrive?" in gracelab("list").out


@pytest.mark.parametrize(
    "arguments",
    [
        ["intervew"],
        ["interview", "--set", "grace"],
        ["interview", "--seed", "-1"],
        ["interview", "--lang", "xx"],
        ["."],
    ],
)
def test_bad_input_gives_status_2_and_one_line(gracelab, arguments):
    result = gracelab("run", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


def test_a_users_text_stays_text(gracelab, tmp_path):
    (tmp_path / "a.toml").write_text(
        'title = "[/bold] :smile: \\u001b[2J"\n[traffic."[red]"]\nin_flight = 1\nduration = 99'
    )
    result = gracelab("run", tmp_path / "a.toml", "--set", "service.handler=none")
    assert "[/bold] :smile: \ufffd[2J" in result.out
    assert "[red]-1 is reset" in result.out


def test_the_language_follows_the_locale_unless_it_is_given(gracelab, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    assert "宽限期" in gracelab("list").out
    assert "无法识别" in gracelab("run", "interview", "--set", "pod.grase=1").err
    assert "Start here" in gracelab("list", "--lang=en").out


def test_version(gracelab):
    assert gracelab("--version").out.startswith("gracelab 0.")


def test_the_shell_completes_scenario_names():
    asked = {"_GRACELAB_COMPLETE": "complete_bash", "COMP_WORDS": "gracelab run zero", "COMP_CWORD": "2"}
    done = subprocess.run(COMMAND, env=os.environ | asked, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["zero-downtime"]


@pytest.mark.parametrize("arguments", [["run", "sigkill"], ["--help"]])
def test_commands_with_no_screen_never_import_textual(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True
    )
    assert "typer" in done.stderr
    assert "textual" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_full_disk_and_a_closed_pipe_end_cleanly(flags):
    def run_into(descriptor):
        done = subprocess.run(
            [*COMMAND, "run", "interview", *flags], stdout=descriptor, stderr=subprocess.PIPE, text=True
        )
        os.close(descriptor)
        return done.returncode, done.stderr

    reading, writing = os.pipe()
    os.close(reading)
    assert run_into(writing) == (141, "")
    assert run_into(os.open("/dev/full", os.O_WRONLY)) == (2, "gracelab: output: No space left on device\n")


@pytest.mark.parametrize("words", [("run", "--save"), ("tune", "--report"), ("compare", "--save")])
def test_no_output_replaces_its_own_input(gracelab, tmp_path, words):
    (path := tmp_path / "mine.toml").write_text("seed = 2")
    assert gracelab(words[0], path, words[1], path).status == 2
    assert path.read_text() == "seed = 2"


@pytest.mark.parametrize("option", ["--save", "--junit"])
def test_no_output_of_a_probe_replaces_its_scenario(gracelab, tmp_path, option):
    (path := tmp_path / "mine.toml").write_text("seed = 2")
    result = gracelab("probe", path, option, path, "--port", 20999, "--path", "/", "--", "no-such-server")
    assert (result.status, path.read_text()) == (2, "seed = 2")
    assert "also the file to be read" in result.err
