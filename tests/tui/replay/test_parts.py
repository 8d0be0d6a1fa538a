"""The parts that need no running app."""

import pytest
from rich.cells import cell_len

import sim
from sim.scenario.loading import built_in
from sim.scenario.settings import setting, settings
from sim.units import SECOND
from tui import text
from tui.kit.key_hints import worded
from tui.kit.lanes.picture import Picture
from tui.kit.lanes.scale import Scale
from tui.kit.lines import to_text, width_of, wrap
from tui.kit.nudging import nudged
from tui.kit.playhead import Playhead
from tui.replay import keys
from tui.replay.tabs import TABS


def playhead_of(name):
    return Playhead(sim.simulate(sim.load(name)))


def test_stepping_meets_every_event_once_and_comes_back_the_same_way():
    playhead = playhead_of("interview")
    way = [playhead.moment]
    while playhead.moment != playhead.end:
        playhead.step_on(SECOND)
        way.append(playhead.moment)
    assert {moment.event for moment in way} == set(range(playhead.start.event, len(playhead.trace.events)))
    for moment in reversed(way[:-1]):
        playhead.step_back(SECOND)
        assert playhead.moment == moment


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_built_in_scenario_fits_80_columns_in_every_view(language):
    text.set_language(language)
    assert all(worded("replay", each) for each in (keys.HINTS, keys.FORM_HINTS, keys.PRESENT_HINTS, keys.HELP))
    for scenario in built_in():
        playhead = Playhead(sim.simulate(scenario))
        picture, views = Picture(playhead.timeline, 80, 10), [view(playhead) for view in TABS]
        for time in (0, playhead.trace.end // 2, playhead.trace.end):
            playhead.go_to_time(time)
            lines = picture.draw(playhead.moment)
            for view in views:
                view.scale = Scale.across((0, playhead.timeline.end), 80)
                lines += view.draw(80, 7)
            assert [to_text(line).plain for line in lines if width_of(line) > 80] == []


def test_a_hidden_future_gives_nothing_away():
    playhead = playhead_of("sigkill")
    playhead.go_to_time(10 * SECOND)
    picture = Picture(playhead.timeline, 80)
    hidden, whole = (
        "\n".join(to_text(line).plain for line in picture.draw(playhead.moment, hide)) for hide in ("hidden", "dim")
    )
    assert "DRAINING" in hidden and "exit 137" in whole
    assert not {"✕", "■"} & set(hidden) and "137" not in hidden


@pytest.mark.parametrize(
    ("key", "value", "down", "up"),
    [
        ("pod.grace", "1s", "0s", "2s"),
        ("pod.pre_stop", "0s", None, "100ms"),
        ("service.drain_deadline", "never", "30s", None),
        ("service.admission", "close", "open", "reject"),
        ("service.sa_restart", True, False, False),
        ("routing.proxies", 1, None, 2),
        ("service.flush", {"mean": "1s"}, {"mean": "800ms"}, {"mean": "1.25s"}),
        ("signals", [], None, None),
    ],
)
def test_the_arrow_keys_stay_within_a_settings_bounds(key, value, down, up):
    found = setting(sim.load("interview", {key: value}), key)
    assert (nudged(found, -1), nudged(found, 1)) == (down, up)


def test_the_arrow_keys_can_change_every_setting_but_the_lists():
    fixed = [
        key for key, each in settings(sim.load("interview")).items() if nudged(each, 1) is nudged(each, -1) is None
    ]
    assert fixed == ["signals", "faults"]


def test_a_figure_stays_with_its_unit():
    assert wrap("under 45.5 s. So", 11) == ["under", "45.5 s. So"]


def test_chinese_wraps_between_characters_and_no_line_starts_with_its_punctuation():
    sentence = "应用关闭监听，新的 SIGTERM 连接被拒绝。除非代理重试，否则就会丢失。"
    for width in range(8, 30):
        lines = wrap(sentence, width)
        assert "".join(lines).replace(" ", "") == sentence.replace(" ", "")
        assert all(cell_len(line) <= width and line[0] not in "，。" for line in lines)
