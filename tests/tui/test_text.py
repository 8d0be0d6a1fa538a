"""Finds any message that is missing from a language."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import sim
from sim import message
from sim.analysis.narration import VARIANTS, describe, narrate
from sim.scenario.loading import built_in
from sim.scenario.settings import settings
from sim.trace.events import Event, Kind
from sim.trace.state import Tally
from tui import text
from tui.kit.marks import MARKS
from tui.text.labels import description_of, title_of

ROOT = Path(__file__).parents[2]
AREAS = sorted(path.stem for folder in (text.FOLDER, message.FOLDER) for path in (folder / "en").glob("*.toml"))
TAKE_A_KEY = ("say", "Message", "InputError", "Unsupported", "NoNamespace")
CHINESE = re.compile("[\u4e00-\u9fff]")


def gaps(wording):
    return {name for _, name, _, _ in Formatter().parse(wording) if name}


def first_arguments(*functions):
    """The literal first argument of every call to one of `functions` in the source."""
    for path in [*ROOT.glob("sim/**/*.py"), *ROOT.glob("tui/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in functions and node.args:
                first = node.args[0]
                for each in [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]:
                    if isinstance(each, ast.Constant):
                        yield each.value


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_have_the_same_sentences_with_the_same_gaps(area):
    english, chinese = (text.catalogue(language, area) for language in text.LANGUAGES)
    english, chinese = ({k: v for k, v in each.items() if not k.endswith(".one")} for each in (english, chinese))
    assert english.keys() == chinese.keys()
    assert [key for key in english if gaps(english[key]) != gaps(chinese[key])] == []


def test_every_key_in_the_source_has_a_sentence():
    keys = [key.partition(".") for key in first_arguments(*TAKE_A_KEY)]
    assert [f"{area}.{key}" for area, _, key in keys if key not in text.catalogue("en", area)] == []


@pytest.mark.parametrize("area", message.AREAS)
def test_no_error_or_piece_of_evidence_is_left_over(area):
    used = set(first_arguments(*TAKE_A_KEY))
    assert [key for key in text.catalogue("en", area) if f"{area}.{key}" not in used] == []


def test_the_api_gives_errors_and_evidence_in_english_whatever_the_language():
    text.set_language("zh")
    with pytest.raises(sim.InputError, match=r"^interview: pod\.grace: expected a duration"):
        sim.load("interview", {"pod.grace": "soon"})
    evidence = sim.summarize(sim.simulate(sim.load("sigkill")))["checks"]["exit-in-time"]["evidence"]
    assert evidence == "killed by SIGKILL at 30.0 s"


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_kind_of_event_and_outcome_can_be_put_in_words(language):
    text.set_language(language)
    tally = Tally(sim.simulate(sim.load("interview")))
    for kind in Kind:
        for detail in VARIANTS.get(kind, ["x"]):
            event = Event(0, 0, kind, "app", signal="SIGTERM" if detail == "signal" else "", detail=detail)
            assert text.say(describe(event)) and text.say(narrate(event, tally))
    assert all(text.say(f"word.{outcome}") for outcome in MARKS)


def test_every_setting_and_built_in_title_has_its_chinese():
    text.set_language("zh")
    described = {key: description_of(each) for key, each in settings(sim.load("interview")).items()}
    titled = {scenario.name: title_of(scenario) for scenario in built_in()}
    assert [name for name, wording in (described | titled).items() if not CHINESE.search(wording)] == []
