import pytest

import sim
from sim.analysis.budget import budget_of
from sim.units import NEVER, SECOND

EVERYTHING_HANGS = {"traffic.api.duration": "never", "children.exit_takes": "never", "service.flush": "never"}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"service.keep_serving": "4s"},
        {"service.keep_serving": "40s"},
        {"pod.pre_stop": "1s"},
        {"pod.pre_stop": "9s", "pod.pre_stop_fails_after": "500ms"},
        {"children.count": 0, "pod.pre_stop": "3s"},
        {"children.forward": False},
        {"service.drain_deadline": "27s"},
    ],
)
def test_the_budget_is_what_the_model_spends_when_everything_hangs(changes):
    scenario = sim.load("interview", EVERYTHING_HANGS | changes)
    budget, summary = budget_of(scenario), sim.summarize(sim.simulate(scenario))
    assert summary["exit_at"] * SECOND == min(budget.spent, budget.grace)
    assert (summary["exit_code"] == 137) == (budget.left <= 0)


def test_a_step_with_no_limit_overdraws_any_grace():
    assert budget_of(sim.load("sigkill", {"service.keep_serving": "1s"})).spent == NEVER


def test_a_hook_that_varies_counts_at_its_longest():
    assert budget_of(sim.load("interview", {"pod.pre_stop": {"min": "1s", "max": "4s"}})).parts["hook"] == 4 * SECOND
