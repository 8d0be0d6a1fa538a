import pytest

import sim
from sim.analysis.narration import key_moments, narrate
from sim.scenario.loading import built_in
from sim.trace.state import Tally
from tui import text


def story(scenario):
    trace = sim.simulate(scenario)
    tally = Tally(trace)
    return [text.say(narrate(event, tally)) for event in key_moments(trace)]


@pytest.mark.parametrize(
    ("name", "changes", "said", "not_said"),
    [
        ("interview", {}, "What is left (6) is cancelled", "no drain deadline"),
        ("sigkill", {}, "no drain deadline", "will be cancelled"),
        ("slow-probe", {}, "Nobody has deleted the pod", "is deleted"),
        ("init-script", {}, "It is the container's main process", "They need the dependencies"),
        ("interview", {"service.handler": "unsafe"}, "only by luck", "ordinary code"),
        ("interview", {"jobs.ack": "before"}, "acknowledged before the work", "Until the acknowledgement"),
    ],
)
def test_the_narration_fits_the_run(name, changes, said, not_said):
    told = " ".join(story(sim.load(name, changes)))
    assert said in told
    assert not_said not in told


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_built_in_story_can_be_told_with_no_gap_left_open(language):
    text.set_language(language)
    assert [line for each in built_in() for line in story(each) if "?" in line or "∞" in line] == []
