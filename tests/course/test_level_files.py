"""A teacher's own level: what the model decides, and what is refused."""

import copy
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from sim.course.catalogue import find_level
from sim.course.claims import WrittenCondition
from sim.course.level import read_level
from sim.course.opening import open_level
from sim.errors import InputError

STORED = Path(__file__).parents[1] / "fixtures" / "level-1.toml"
REPAIR = tomllib.loads(STORED.read_text(encoding="utf-8"))
STOP = {"at": "stop-signal-sent", "ask": "?", "options": [{"when": "exit_code = 143"}, {"when": "exit_code = 137"}]}
WALK = {"kind": "walkthrough", "title": "t", "task": "t", "scenario": {"service": {"handler": "none"}}, "stops": [STOP]}
CASE = {"kind": "diagnose", "title": "t", "task": "t", "suspects": ["stuck-child", "blocked-flush"]}
LAB = {"kind": "walkthrough", "title": "t", "task": "t", "lab": {"steps": [{"do": "send", "signal": "TERM"}]}}


def opened(folder, written):
    (path := folder / "mine.toml").write_text(tomli_w.dumps(written), encoding="utf-8")
    return open_level(read_level(path))


def test_the_first_format_still_opens():
    challenge = open_level(find_level(str(STORED)))
    assert list(challenge.as_shipped.unmet_checks) == ["requests-settled", "exit-in-time"]
    assert challenge.limits["service.drain_deadline"].choices[:3] == ("1s", "3s", "5s")
    assert challenge.level.title.zh == "心急的平台"


def test_a_knob_may_lie_in_a_traffic_class_with_a_dot_in_its_name(tmp_path):
    key = "traffic.api.v2.duration"
    scenario = {"traffic": {"api.v2": {"in_flight": 5, "duration": 1}}}
    knobs, goals = [{"key": key, "min": 1, "max": 60}], [{"when": "requests.lost = 5"}]
    level = {"kind": "break", "title": "t", "task": "t", "scenario": scenario, "knobs": knobs, "goals": goals}
    challenge = opened(tmp_path, level | {"solution": {key: 60}})
    assert challenge.judge(challenge.solution).solved


def test_the_right_option_follows_the_scenario(tmp_path):
    behind_an_init = {"service": {"handler": "none"}, "pod": {"entrypoint": "init"}}
    assert opened(tmp_path, WALK).predictions[0].right == 1
    assert opened(tmp_path, WALK | {"scenario": behind_an_init}).predictions[0].right == 0


def test_the_right_suspect_follows_the_scenario(tmp_path):
    assert [opened(tmp_path, CASE | {"scenario": name}).right for name in ("stuck-child", "flush-hangs")] == [0, 1]


def test_a_stop_sees_only_the_events_up_to_its_until(tmp_path):
    options = [{"when": "count.sigkill-sent = 0"}, {"when": "at.sigkill-sent = 30s"}]
    stops = [STOP | {"options": options, "until": until} for until in ("29s", "container-exited")]
    assert [each.right for each in opened(tmp_path, WALK | {"stops": stops}).predictions] == [0, 1]


def test_a_scenario_or_a_lab_may_be_a_file_beside_the_level(tmp_path):
    (tmp_path / "pod.toml").write_text('service.handler = "none"')
    (tmp_path / "steps.toml").write_text(tomli_w.dumps(LAB["lab"]))
    stop = {"step": 1, "ask": "?", "options": [{"when": "signal.process-exited = SIGTERM"}]}
    assert opened(tmp_path, WALK | {"scenario": "pod.toml"}).predictions[0].right == 1
    assert opened(tmp_path, LAB | {"lab": "steps.toml", "stops": [stop]}).predictions[0].right == 0


def knob(**keys):
    return REPAIR | {"knobs": [{"key": "service.drain_deadline", **keys}]}


def stop(**keys):
    return WALK | {"stops": [STOP | keys]}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (REPAIR | {"kind": "repare"}, "kind: 'repare' is not known; did you mean 'repair'"),
        (REPAIR | {"format": 2, "novel": 1}, "newer"),
        (REPAIR | {"lab": "merge"}, "either a scenario or a lab"),
        (REPAIR | {"suspects": ["backlog"]}, "suspects: has no meaning"),
        (REPAIR | {"kind": "break", "goals": []}, "goals: is missing"),
        (REPAIR | {"scenario": {"pod": {"grase": 1}}}, "scenario: pod.grase"),
        (REPAIR | {"scenario": {}}, "already solved"),
        (REPAIR | {"solution": {"service": {"drain_deadline": "20s"}}}, "solution: does not solve"),
        (REPAIR | {"solution": {"service.drain_deadline": "26s"}}, "allows 1s .. 25s"),
        (REPAIR | {"solution": {"pod.grace": "60s"}}, "solution: 'pod.grace' is not known"),
        (REPAIR | {"goals": [{"when": "request.lost < 3"}]}, "goals: .* did you mean 'requests.lost'"),
        (REPAIR | {"goals": [{"when": "few lost"}]}, "goals.1.when.1: expected a claim"),
        (REPAIR | {"goals": [{"when": "checks.jobs-safe > fail"}]}, "only = or !="),
        (REPAIR | {"goals": [{"when": []}]}, "when: is missing"),
        (REPAIR | {"knobs": REPAIR["knobs"] * 2}, "knobs.3: is given twice"),
        (knob(min="1s"), "knobs.1: max: is missing"),
        (knob(min="9s", max="1s"), "from `min` up to `max`"),
        (knob(min="1s", max="1h", step="1ms"), "at most 1,000 steps"),
        (knob(choices=["8s"], min="1s"), "either `choices`"),
        (stop(options=[{"when": "exit_code = 0"}]), "stops.1: options: exactly one .*: -"),
        (stop(options=[{"when": "exit_code > 0"}, {"when": "exit_at = 30"}]), "exactly one .*: 1, 2"),
        (stop(at="drained"), "at: the run has no event 'drained'"),
        (stop(at="20s", until="10s"), "until: must come after"),
        (LAB | {"stops": [STOP]}, "a `step` from 1 to 1"),
        (CASE | {"scenario": "interview"}, "suspects: exactly one"),
    ],
)
def test_a_faulty_level_is_refused_with_its_file_and_key(tmp_path, written, message):
    with pytest.raises(InputError, match=f"mine.toml: .*{message}"):
        opened(tmp_path, written)


def test_a_misspelled_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean 'drain-deadline'"):
        find_level("drain-dedline")


@given(st.text("abc.=<>! 019-_", max_size=12) | st.text(max_size=12))
def test_a_claim_is_refused_or_reads_back_the_same(written):
    with suppress(InputError):
        condition = WrittenCondition().read(written)
        assert WrittenCondition().read(str(condition)) == condition


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@given(st.data(), st.sampled_from([REPAIR, WALK]), st.sampled_from([0, -1, 1.5, True, "", "never", "x", [], {}, [[]]]))
def test_any_value_in_any_place_opens_or_is_an_input_error(tmp_path_factory, data, level, value):
    written = copy.deepcopy(level)
    node, key = data.draw(st.sampled_from(list(places(written))))
    node[key] = value
    try:
        assert opened(tmp_path_factory.getbasetemp(), written).level.name == "mine"
    except InputError as error:
        assert "mine.toml" in str(error)
