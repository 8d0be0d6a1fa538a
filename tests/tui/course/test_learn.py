"""`gracelab learn` in print, and its docs."""

import re

import pytest

from sim.course.catalogue import levels, levels_for
from sim.course.progress import ProgressFile, default_path
from sim.course.suspects import SUSPECTS
from sim.course.topics import SYLLABUS
from tests.guides import DOCS, follow
from tui import text


def test_the_list_as_json_follows_the_path_the_language_and_the_progress(gracelab):
    ProgressFile().record_level("signals-merge", solved=True)
    every, cram = gracelab("learn", "--list", "--json").json, gracelab("learn", "--json", "--path", "cram").json
    assert cram == [level for level in every if level["cram"]] and len(cram) < len(every) == len(levels())
    assert [level["name"] for level in every if level["solved"]] == ["signals-merge"]
    assert gracelab("learn", "1.1", "--json", "--lang", "zh").json[0]["title"] == "什么是信号？"


def test_damage_is_reported_beside_the_list_and_not_in_it(gracelab):
    default_path().parent.mkdir(parents=True)
    default_path().write_text("{")
    result = gracelab("learn", "--list", "--json")
    assert result.status == 0 and result.json and "damaged" in result.err


def test_mistakes_and_a_missing_terminal_end_cleanly(gracelab):
    assert "did you mean 'cram'" in gracelab("learn", "--path", "cramm").err
    assert [gracelab("learn", *words).status for words in (["nope"], ["--starter"], [])] == [2, 2, 3]


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_chapter_and_suspect_has_its_words(language):
    keys = [f"chapter.{level.chapter}" for level in levels()]
    keys += [f"{part}.{name}" for name in SUSPECTS for part in ("suspect", "tell")]
    assert [key for key in keys if key not in text.catalogue(language, "course")] == []


def test_the_docs_say_which_levels_teach_each_topic():
    stated = re.findall(
        r"^\| .* \| `(.+)` \| (.*) \|$", (DOCS / "reference/levels.md").read_text(encoding="utf-8"), re.M
    )
    assert dict(stated) == {
        topic: ", ".join(f"**{level.number}**" if level.cram else level.number for level in levels_for(topic))
        for topics in SYLLABUS.values()
        for topic in topics
    }


@pytest.mark.parametrize(
    "guide", sorted([*DOCS.glob("learner/*.md"), *DOCS.glob("teacher/*.md")]), ids=lambda guide: guide.name
)
def test_a_guide_can_be_followed(guide, tmp_path, gracelab, monkeypatch):
    follow(guide, tmp_path)
    monkeypatch.chdir(tmp_path)
    # The commands that open a screen get as far as asking for a terminal.
    screens = re.findall(r"^\$ gracelab (.*?) +# opens a screen$", guide.read_text(encoding="utf-8"), re.M)
    assert {gracelab(*command.split()).status for command in screens} == {3}


@pytest.mark.parametrize(
    "words", ["--light", "--present", "--seed=3 --dark", "--light learn", "drill --light", "interview --light"]
)
def test_the_theme_and_the_options_of_play_get_as_far_as_asking_for_a_terminal(gracelab, words):
    result = gracelab(*words.split())
    assert result.status == 3 and "terminal" in result.err
