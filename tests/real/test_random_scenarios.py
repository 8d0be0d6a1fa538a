"""The random scenarios must put a shutdown to the test, or their agreement says little."""

import pytest

import sim
from sim.scenario.schema import Scenario
from sim.scenario.settings import settings
from tests.real.random_scenarios import LEAST_DRAINING, QUICK_SEEDS, drains, race_in, random_scenario


def test_most_of_them_drain_and_every_setting_varies():
    scenarios = [random_scenario(seed) for seed in range(100)]
    for seeds in (QUICK_SEEDS, range(30), range(100)):
        assert sum(drains(sim.simulate(scenarios[seed])) for seed in seeds) >= LEAST_DRAINING * len(seeds)
    first, *others = map(settings, scenarios)
    assert [key for key in first if all(each[key].held == first[key].held for each in others)] == []


@pytest.mark.parametrize(("handler_delay", "is_a_race"), [(0, False), (0.95, True), (0.5, False)])
def test_a_handler_is_a_race_only_if_it_is_set_up_just_as_the_signal_comes(handler_delay, is_a_race):
    changes = {"pod.pre_stop": 1 if handler_delay else 0, "service.handler_delay": handler_delay}
    assert bool(race_in(sim.change(Scenario(), changes))) is is_a_race
