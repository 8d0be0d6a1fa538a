import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.errors import InputError
from sim.lab import lab_to_toml, load_lab, make_lab, run_lab
from sim.lab.schema import MAX_STEPS
from tests.lab.random_labs import random_lab

STORED = Path(__file__).with_name("format-1.toml")


def test_a_stored_lab_still_gives_its_result():
    assert run_lab(load_lab(STORED)).result() == {
        "handled": [
            {"step": 7, "thread": "worker", "signal": "SIGTERM"},
            {"step": 9, "thread": "worker", "signal": "SIGTERM"},
        ],
        "returned": [
            {"step": 9, "thread": "worker", "call": "read", "result": "EINTR"},
            {"step": 11, "thread": "main", "call": "poll", "result": "ok"},
        ],
        "pending": {"process": [], "main": [], "worker": []},
        "killed_by": None,
    }


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    text = STORED.read_text().replace("SIGTERM", "term").replace('"send"', '"Send"').replace("sa_restart", "SA_RESTART")
    path = tmp_path / STORED.name
    path.write_bytes(text.replace('thread = "worker"', 'thread = "Worker"').replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_lab(path) == load_lab(STORED)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("format = 2\nfuture = true", "newer gracelab"),
        ('title = "x"', "steps: is missing"),
        ('steps = [{ do = "send", signal = "SIGTREM" }]', "steps.1.signal: 'SIGTREM' is not known; did you mean"),
        ('steps = [{ do = "send", singal = "SIGTERM" }]', "did you mean 'signal'"),
        ('steps = [{ do = "send", signal = "TERM", thread = "" }]', "steps.1.thread: a name"),
        ('steps = [{ do = "spawn", name = "a\\nb" }]', "steps.1.name: a name"),
        ('steps = [{ do = "send", signal = "TERM", sa_restart = true }]', "step 1: sa_restart: has no meaning"),
    ],
)
def test_a_mistake_names_the_file_and_the_place(tmp_path, content, problem):
    (path := tmp_path / "mine.toml").write_text(content)
    with pytest.raises(InputError, match=f"mine.toml: .*{problem}"):
        load_lab(path)


def test_too_many_steps_are_refused():
    with pytest.raises(InputError, match="the limit is 100,000"):
        make_lab([{"do": "wake"}] * (MAX_STEPS + 1))


@settings(max_examples=25)
@given(st.integers(0, 1000), st.text(max_size=30))
def test_a_saved_lab_loads_as_it_was(tmp_path_factory, seed, title):
    drawn = random_lab(seed, 10)
    lab = make_lab(drawn.steps, title=title, pid1=drawn.pid1)
    path = tmp_path_factory.getbasetemp() / "saved.toml"
    path.write_text(lab_to_toml(lab), encoding="utf-8")
    loaded = load_lab(path)
    assert (loaded.steps, loaded.title, loaded.pid1) == (lab.steps, lab.title, lab.pid1)


def test_the_manuals_example_gives_the_result_that_it_shows(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/reference/lab.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))
    (path := tmp_path / "example.toml").write_text(blocks["toml"])
    assert run_lab(load_lab(path)).result() == json.loads(blocks["json"])
    exec(blocks["python"], {})
