"""Levels and homework that the first release found sound stay so."""

import pytest
import tomli_w

from sim.course.level import read_level
from sim.course.marking import mark
from sim.course.opening import open_level
from sim.errors import InputError
from tui.course.printing import starter_file

REPAIR = {"kind": "repair", "title": "t", "task": "t"}
DEADLINE = {
    "knobs": [{"key": "service.drain_deadline", "min": 1, "max": 40}],
    "solution": {"service.drain_deadline": 5},
}
CANCELS_HALF = REPAIR | DEADLINE
CANCELS_HALF["scenario"] = {
    "service": {"drain_deadline": 40},
    "traffic": {"api": {"in_flight": 5}, "export": {"in_flight": 5, "duration": 60}},
}
NONE_IN_FLIGHT = REPAIR | {
    "scenario": {"routing": {"propagation": 2}, "traffic": {"api": {"rate": 9, "duration": 60}}},
    "goals": [{"when": "requests.lost = 0"}],
    "knobs": [{"key": "routing.retry", "choices": ["none", "connect"]}],
    "solution": {"routing": {"retry": "connect"}},
}
RETRIES_A_POST = REPAIR | {
    "scenario": {
        "routing": {"propagation": 2},
        "service": {"admission": "reject"},
        "traffic": {"api": {"rate": 9, "in_flight": 1, "duration": 3, "idempotent": False}},
    },
    "knobs": [{"key": "routing.retry", "choices": ["none", "status"]}],
    "solution": {"routing.retry": "status"},
}
NPM = {
    "kind": "walkthrough",
    "title": "t",
    "task": "t",
    "scenario": "npm-launcher",
    "stops": [
        {"at": "stop-signal-sent", "ask": "?", "options": [{"when": "exit_code = 143"}, {"when": "exit_code = 137"}]}
    ],
}


def opened(folder, written):
    (path := folder / "mine.toml").write_text(tomli_w.dumps(written), encoding="utf-8")
    return open_level(read_level(path))


@pytest.mark.parametrize(
    ("written", "restored"),
    [
        (CANCELS_HALF, {"checks.max_cancelled": "100%"}),
        (NONE_IN_FLIGHT, {"traffic.api.in_flight": 0}),
        (RETRIES_A_POST, {}),
    ],
)
def test_a_level_stays_solvable_with_as_little_restored_as_will_do(tmp_path, written, restored):
    challenge = opened(tmp_path, written)
    assert challenge.judge(challenge.solution).solved and not challenge.as_shipped.solved
    assert challenge.level.restored == restored


def test_a_question_keeps_its_answer(tmp_path):
    assert opened(tmp_path, NPM).predictions[0].right == 0


def test_a_level_that_is_sound_today_is_read_by_todays_rules(tmp_path):
    steady = NONE_IN_FLIGHT | {"scenario": {"routing": {"propagation": 2}, "traffic": {"api": {"rate": 9}}}}
    assert opened(tmp_path, steady).as_shipped.run.trace.requests[0].sent_at == 0


def test_a_level_that_was_never_sound_is_still_refused(tmp_path):
    with pytest.raises(InputError, match="does not solve"):
        opened(tmp_path, CANCELS_HALF | {"solution": {"service.drain_deadline": 35}})


def test_homework_from_an_earlier_release_is_still_marked(tmp_path):
    steady = NONE_IN_FLIGHT | {"scenario": {"routing": {"propagation": 2}, "traffic": {"api": {"rate": 9}}}}
    (work := tmp_path / "ada.toml").write_text(
        'routing = { propagation = 2, retry = "connect" }\ntraffic.api = { rate = 9, in_flight = 0 }'
    )
    assert mark(opened(tmp_path, steady), work).result == "solved"
    challenge = opened(tmp_path, CANCELS_HALF)
    todays = starter_file(challenge).replace('"40s"', '"5s"')
    for text in (todays, todays.replace('checks.max_cancelled = "100%"', "")):
        work.write_text(text)
        assert mark(challenge, work).result == "solved"
