import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from math import inf
from multiprocessing import get_context
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sim
from sim.units import SECOND
from sim.whatif.sweep import sweep
from sim.whatif.sweep.batches import worker_pool
from sim.whatif.sweep.grid import parse_axes
from sim.whatif.sweep.totals import Totals, total_of
from tests.whatif.interval_coverage import CASES, scenario_of, true_mean


def test_a_cell_is_the_sum_of_its_single_runs():
    scenario = sim.load("sigkill", {"pod.grace": "121s", "traffic.export.duration": {"min": "100s", "max": "130s"}})
    result = sweep(scenario, {}, 20)
    runs, [cell] = [sim.summarize(sim.simulate(scenario, seed)) for seed in range(1, 21)], result.cells
    assert cell.lost_per_run.value == sum(run["requests"]["lost"] for run in runs) / 20
    assert 0 < cell.kill_rate.value == sum(run["exit_code"] == 137 for run in runs) / 20 < 1
    assert cell.exit_at[50].value / SECOND == pytest.approx(sorted(run["exit_at"] for run in runs)[9], abs=0.1)
    assert sum(each.lost_per_run.value for each in cell.classes.values()) == pytest.approx(cell.lost_per_run.value)
    assert cell.classes["export"].sent == 60
    worst = sim.summarize(sim.simulate(result.worst_scenario(cell)))
    assert worst["exit_code"] == 137
    assert worst["requests"]["lost"] == max(run["requests"]["lost"] for run in runs if run["exit_code"] == 137)


def test_job_losses_and_a_rollout():
    [cell] = sweep(sim.load("early-ack"), {}, 10).cells
    whole = cell.rollout(6)
    assert (cell.jobs_per_run["lost"].value, whole.jobs_lost.value) == (1, 6)
    assert whole.lost.high == 6 * cell.lost_per_run.high
    assert whole.any_kill == pytest.approx((0, 0, 1 - 0.025 ** (6 / 10)))


def test_losses_to_a_slow_proxy_are_known_to_come_in_bursts():
    lagging, covered = sweep(sim.load("routing-lag"), {"pod.pre_stop": ["2s", "3s"]}, 60).cells
    assert lagging.clumping > 3 > 1.5 > covered.clumping
    assert lagging.lag_rate.value > 0.5 and covered.lag_rate.value == 0


def lag_case(title, changes):
    scenario = scenario_of(*next(case for name, case in CASES.items() if name.startswith(title)))
    return sweep(sim.change(scenario, changes), {}).cells[0], true_mean(scenario, 20_000)


def test_a_few_bursts_from_a_lag_with_no_maximum_give_no_upper_bound():
    cell, truth = lag_case("log-normal, 1.6%", {"seed": 109_201})
    assert truth == pytest.approx(0.89, abs=0.01) and cell.lost_per_run.value == 0.035
    assert cell.lost_per_run.high == cell.classes["api"].lost_share.high == cell.rollout(3).lost.high == inf
    assert cell.loss_rate.high < 0.05
    retried, _ = lag_case("log-normal, 1.6%", {"routing.retry": "connect"})
    assert retried.lost_per_run.high < 0.02


def test_small_losses_in_every_run_do_not_hide_a_burst_that_was_not_drawn():
    slow = {"in_flight": 1, "duration": {"min": "0s", "max": "33s"}}
    cell, truth = lag_case("log-normal, 1.6%", {"seed": 109_201, "traffic.slow": slow})
    assert cell.lost_per_run.value < truth + 1 / 11 < cell.lost_per_run.high < inf


def test_a_lag_with_a_maximum_keeps_its_upper_bound_which_allows_for_that_maximum():
    cell, truth = lag_case("samples", {"seed": 201})
    assert cell.lost_per_run.value == 0 and truth < cell.lost_per_run.high < 5 * truth


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    sizes = []
    monkeypatch.setattr("sim.whatif.sweep.batches.ProcessPoolExecutor", lambda n, **_: sizes.append(n) or Mock())
    for platform in ("win32", "linux"):
        monkeypatch.setattr("sim.whatif.sweep.batches.sys", Mock(platform=platform))
        with worker_pool(100):
            pass
    assert sizes == [61, 100]


@pytest.mark.parametrize(
    "pool",
    [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(2, get_context("spawn"))],
    ids=["threads", "spawn"],
)
def test_any_executor_gives_the_same_result(pool):
    arguments = sim.load("routing-lag"), {"pod.grace": ["20s", "30s"]}, 70
    with pool() as executor:
        assert sweep(*arguments, executor=executor) == sweep(*arguments)


def test_work_is_submitted_only_a_little_ahead_and_stops_on_an_interrupt():
    submitted = []

    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            submitted.append(super().submit(*arguments))
            return submitted[-1]

    def interrupt(done, total):
        raise KeyboardInterrupt

    with Counting(1) as executor, pytest.raises(KeyboardInterrupt):
        sweep(sim.load("interview"), {}, 1_000_000, executor=executor, on_progress=interrupt)
    assert len(submitted) < 2000
    assert any(future.cancelled() for future in submitted)


def test_totals_keep_nothing_of_a_run():
    scenario = sim.load("interview", {"traffic.api": False})
    few, many = (len(pickle.dumps(total_of(scenario, range(runs), Totals))) for runs in (100, 400))
    assert many < 1.2 * few


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("0s..10s:4s", ["0s", "4s", "8s"]),
        ("30s, 1m,", ["30s", "1m"]),
        ("500ms .. 1.5s : 500ms,never", ["500ms", "1s", "1.5s", "never"]),
        ("0..2s", ["0s", "1s", "2s"]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("true,false", [True, False]),
        ('{min="1s",max="2s"},3s', [{"min": "1s", "max": "2s"}, "3s"]),
    ],
)
def test_values_as_people_type_them(typed, values):
    assert parse_axes([f"key={typed}"]) == {"key": values}


@given(st.lists(st.sampled_from([*"019.:,{}[]s- ", "..", "1e400", "1e300", "nan", "ms"]), max_size=9).map("".join))
def test_any_values_are_read_or_refused(typed):
    with suppress(sim.InputError):
        assert len(parse_axes([f"key={typed}"])["key"]) <= 10_000
