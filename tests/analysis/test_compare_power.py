"""No pair of runs whose checks or losses plainly differ may agree, whichever setting made them differ."""

from sim.scenario.settings import settings
from tests.analysis import power


def test_every_setting_is_put_to_the_test_and_no_plain_difference_agrees():
    """A new setting that is named here needs a scenario in `power.BASES` in which it matters."""
    plain = [trial for trial in power.trials(speeds=[10], seeds=[0]) if trial.is_plain]
    assert set(settings(power.base("queue"))) - {trial.key for trial in plain} == set()
    assert [trial for trial in plain if trial.verdict == "agree"] == []
    assert sum(trial.verdict == "differ" for trial in plain) > 0.95 * len(plain)
