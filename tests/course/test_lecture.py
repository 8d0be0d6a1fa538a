import pytest

import sim
from sim.analysis.narration import key_moments
from sim.course.lecture import questions_after
from sim.trace.state import Tally


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("init-script", {"signal": "process-exited"}),
        ("shell-pid1", {"signal": "signal-dropped", "in-flight": "sigkill-sent"}),
        (
            "interview",
            {
                "signal": "handler-ran",
                "first-step": "readiness-failed",
                "in-flight": "deadline-reached",
                "last-steps": "handler-ran",
            },
        ),
    ],
)
def test_each_question_comes_just_before_what_decides_it(name, expected):
    trace = sim.simulate(sim.load(name))
    events = key_moments(trace)
    following = {event.id: events[index + 1].kind for index, event in enumerate(events[:-1])}
    asked = questions_after(events, Tally(trace))
    assert {question.key.rpartition(".")[2]: following[after] for after, question in asked.items()} == expected
