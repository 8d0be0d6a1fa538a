"""Answers are checked against closed forms, and against sweeps on seeds that `tune` never saw."""

from math import exp, log
from statistics import NormalDist

import pytest

import sim
from sim.units import SECOND
from sim.whatif.sweep import sweep
from sim.whatif.tune import tune
from sim.whatif.tune.search import Search
from sim.whatif.tune.trials import SEEDS_APART, Trials

SMALL = {"traffic.api.in_flight": 20, "traffic.api.rate": 10, "traffic.api.duration": "4s", "children.count": 0}
SMALL |= {"jobs.consumers": 0}


def tuned(name, changes=None, max_loss="10%", **options):
    return tune(sim.load(name, changes), max_loss, runs=20, **options)


def rerun(tuning, changes=None):
    return sweep(sim.change(tuning.given, tuning.set | {"seed": 555_000} | (changes or {})), {}, 30).cells[0]


def cautions(tuning):
    return [each.key.rpartition(".")[2] for each in tuning.answer.cautions]


def test_each_figure_is_the_smallest_that_is_safe():
    tuning = tuned("routing-lag", SMALL, "2%")
    assert tuning.set == {"pod.pre_stop": "3s", "service.drain_deadline": "4s", "pod.grace": "8s"}
    safe = rerun(tuning)
    assert (safe.kill_rate.value, safe.lost_per_run.value) == (0, 0)
    assert rerun(tuning, {"pod.pre_stop": "2s"}).lag_rate.value > 0
    assert rerun(tuning, {"service.drain_deadline": "3s"}).classes["api"].lost_share.low > 0.02
    assert rerun(tuning, {"pod.grace": "6s"}).kill_rate.value > 0
    assert tuning.answer.spending == {"hook": 3 * SECOND, "drain": 4 * SECOND, "flush": SECOND // 10}
    halved = tuning.answer.smaller[-1]
    assert halved.grace == 4 * SECOND and halved.same_deadline.kill_rate.value == 1


def test_a_rare_slow_class_does_not_hide_behind_a_busy_one():
    export = {"rate": 0.0001, "in_flight": "steady", "duration": {"mean": "20s"}}
    tuning = tuned("interview", SMALL | {"routing.propagation": 0, "traffic.export": export}, "5%")
    # What is left of an exponential time is exponential again.
    drain = tuning.answer.scenario.service.drain_deadline / SECOND
    assert 0.035 < exp(-drain / 20) < 0.05
    assert tuning.answer.proof.classes["export"].own_runs


def test_an_endless_tail_of_routing_lag_is_covered_to_stated_odds():
    tuning = tuned("routing-lag", SMALL | {"routing.propagation": {"median": "1s", "p99": "4s"}})
    lag, wait = NormalDist(0, log(4) / 2.326), tuning.answer.scenario.pod.pre_stop / SECOND
    assert 1 - lag.cdf(log(wait)) ** 3 < 1e-4 < 1 - lag.cdf(log(wait - 2)) ** 3
    assert "budget.assumed.tail" in [each.key for each in tuning.assumptions]


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("hook-fails", "service.keep_serving", "3s"),
        ("late-handler", "pod.pre_stop", "3s"),
        ("early-ack", "service.drain_deadline", "40s"),
        ("sidecar-first", "sidecar.pre_stop", "4s"),
    ],
)
def test_the_budget_follows_the_mechanism(name, key, value):
    tuning = tuned(name, SMALL | {"sidecar.exit_takes": "1s", "jobs.consumers": int(name == "early-ack")})
    cell = rerun(tuning)
    assert tuning.set[key] == value
    assert (cell.kill_rate.value, cell.lag_rate.value, cell.jobs_per_run["lost"].value) == (0, 0, 0)
    assert cell.classes["api"].lost_share.value < 0.1


@pytest.mark.parametrize(
    ("changes", "grace"),
    [
        ({"sidecar.kind": "native"}, "10s"),
        ({"jobs.consumers": 1, "jobs.on_stop": "finish", "jobs.duration": {"min": 1, "max": 50}}, "51s"),
    ],
)
def test_the_grace_covers_what_comes_after_the_deadline(changes, grace):
    assert tuned("interview", SMALL | changes).set["pod.grace"] == grace


@pytest.mark.parametrize(
    ("name", "root"),
    [
        ("shell-pid1", "pod.entrypoint"),
        ("unsafe-handler", "service.handler"),
        ("flush-hangs", "service.flush_limit"),
        ("streams", "service.end_streams"),
        ("direct-clients", "traffic.peer.connection"),
    ],
)
def test_where_no_budget_helps_the_cause_is_named(name, root):
    tuning = tuned(name, SMALL, "5%")
    assert tuning.set is None and tuning.causes[-1].setting == root


def test_a_fault_that_the_budget_leaves_is_reported():
    assert "still-fails" in cautions(tuned("forgotten-children", SMALL | {"children.count": 2}))


def test_held_keys_keep_their_values():
    in_the_app = tuned("routing-lag", SMALL, hold=["pod.preStop"]).set
    assert (in_the_app["pod.pre_stop"], in_the_app["service.keep_serving"]) == ("0s", "3s")
    assert tuned("routing-lag", SMALL, hold=["pod.grace"]).set["pod.grace"] == "30s"
    too_short = tuned("routing-lag", SMALL | {"pod.grace": "5s"}, hold=["pod.grace"])
    assert too_short.set is None and too_short.obstacle.values["grace"] > 5
    by_waiting = tuned("routing-lag", SMALL | {"service.drain_deadline": "1s"}, "2%", hold=["service.drain_deadline"])
    assert by_waiting.set["service.drain_deadline"] == "1s" and "wait-drains" in cautions(by_waiting)


def test_a_setting_that_goes_back_to_0_is_part_of_the_answer():
    tuning = tuned("interview", SMALL | {"service.keep_serving": "9s"}, hold=["pod.pre_stop"])
    assert sim.change(tuning.given, tuning.set) == tuning.answer.scenario


def test_sparse_traffic_does_not_shorten_the_wait():
    sparse = {"traffic.api.rate": 0.001, "service.concurrency": 99}
    assert tuned("slow-probe", SMALL | sparse).set["service.keep_serving"] == "33s"


def test_a_class_that_cannot_be_measured_is_never_passed():
    tuning = tuned("interview", SMALL | {"service.concurrency": 99, "traffic.export.rate": 1e-6})
    assert tuning.set is None and tuning.obstacle.key == "budget.obstacle.too-rare"


def test_confirmation_turns_down_a_search_that_was_wrong(monkeypatch):
    monkeypatch.setattr(Search, "_wait_for_routing", lambda *_: 0)
    monkeypatch.setattr(Trials, "against_wait", lambda *_: None)
    tuning = tuned("routing-lag", SMALL | {"traffic.api.in_flight": 300}, "20%")
    assert tuning.set["pod.pre_stop"] == "3s"
    assert tuning.answer.proof.seeds.start > 2 * SEEDS_APART


def test_a_rate_with_nothing_in_flight_does_not_make_any_deadline_safe():
    tuning = tuned("interview", SMALL | {"traffic.api.in_flight": 0, "traffic.api.duration": "20s"}, "1%")
    assert tuning.set["service.drain_deadline"] == "20s"
    assert tuning.assumptions[0].key == "budget.assumed.steady"


def test_an_app_that_serves_on_for_too_long_is_told_a_shorter_time():
    tuning = tuned("routing-lag", SMALL | {"service.keep_serving": 20})
    assert (tuning.set["service.keep_serving"], tuning.set["pod.pre_stop"]) == ("3s", "0s")
