"""Answers are checked against closed forms, and against sweeps on seeds that `tune` never saw."""

from math import exp, log
from statistics import NormalDist

import pytest

import sim
from sim.scenario.schema import Scenario
from sim.units import SECOND, show_time
from sim.whatif.sweep import sweep
from sim.whatif.tune import tune
from sim.whatif.tune.search import LONGEST_THINNING, Search
from sim.whatif.tune.trials import SEEDS_APART, Trials
from tests.whatif import brute_force
from tui.budget import headline

SMALL = {"traffic.api.in_flight": 20, "traffic.api.rate": 10, "traffic.api.duration": "4s", "children.count": 0}
SMALL |= {"jobs.consumers": 0}
CUT = {"service.at_deadline": "cut"}
SLOW_TO_NOTICE = {"routing.notices_close": "5s"}


def tuned(name, changes=None, max_loss="10%", **options):
    return tune(sim.load(name, changes), max_loss, runs=20, **options)


def rerun(tuning, changes=None):
    return sweep(sim.change(tuning.given, tuning.set | {"seed": 555_000} | (changes or {})), {}, 30).cells[0]


def cautions(tuning):
    return [each.key.rpartition(".")[2] for each in tuning.answer.cautions]


def test_each_figure_is_the_smallest_that_is_safe():
    tuning = tuned("routing-lag", SMALL, "2%")
    assert tuning.set == {"pod.pre_stop": "3s", "service.drain_deadline": "4s", "pod.grace": "9s"}
    assert tuning.verdict == "pass" and tuning.answer.least_grace == 8 * SECOND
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
    export = tuning.answer.confirmation.classes["export"]
    assert export.own_runs and not export.is_pessimistic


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
        ({"sidecar.kind": "native"}, "11s"),
        ({"jobs.consumers": 1, "jobs.on_stop": "finish", "jobs.duration": {"min": 1, "max": 50}}, "52s"),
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
    ],
)
def test_where_no_budget_helps_the_cause_is_named(name, root):
    tuning = tuned(name, SMALL, "5%")
    assert (tuning.set, tuning.verdict) == (None, "fail") and tuning.causes[-1].setting == root


def test_an_app_that_dies_at_the_signal_fails_and_gets_a_sleep_as_a_stopgap():
    tuning = tuned("runtime-exits", SMALL)
    assert (tuning.verdict, tuning.causes[-1].setting) == ("fail", "service.handler")
    assert rerun(tuning).classes["api"].lost_share.value < 0.1 < rerun(tuning, {"pod.pre_stop": 0}).loss_rate.value


def test_a_fault_that_the_budget_leaves_is_reported():
    tuning = tuned("forgotten-children", SMALL | {"children.count": 2})
    assert "still-fails" in cautions(tuning)
    assert (tuning.verdict, tuning.answer.confirmation.totals.failed_checks) == ("lossy", {"children-reaped": 20})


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
    rare = {"service.concurrency": 5, "traffic.export.rate": 1e-6}
    tuning = tuned("interview", SMALL | rare, hold=["service.drain_deadline"])
    assert (tuning.set, tuning.verdict, tuning.obstacle.key) == (None, "inconclusive", "budget.obstacle.too-rare")


def test_confirmation_turns_down_a_search_that_was_wrong(monkeypatch):
    monkeypatch.setattr(Search, "_known_wait", lambda *_: 0)
    monkeypatch.setattr(Trials, "against_wait", lambda *_: None)
    tuning = tuned("routing-lag", SMALL | {"traffic.api.in_flight": 300}, "20%")
    assert tuning.set["pod.pre_stop"] == "3s"
    assert tuning.answer.confirmation.seeds.start > 2 * SEEDS_APART


def test_an_app_that_serves_on_for_too_long_is_told_a_shorter_time():
    tuning = tuned("routing-lag", SMALL | {"service.keep_serving": 20})
    assert (tuning.set["service.keep_serving"], tuning.set["pod.pre_stop"]) == ("3s", "0s")


def written(changes, max_loss="10%", **options):
    return tune(sim.change(Scenario(), changes), max_loss, runs=20, **options)


def untested(tuning):
    assert tuning.verdict == "inconclusive"
    return [each.key.rpartition(".")[2] for each in tuning.answer.untested]


RATE_ONLY = {"routing.propagation": "2s", "traffic.api": {"rate": 20, "duration": {"median": "300ms", "p99": "20s"}}}


def test_a_pod_with_a_rate_has_requests_in_flight():
    tuning = written(RATE_ONLY, "1%")
    assert 135 <= tuning.answer.scenario.service.drain_deadline / SECOND <= 170
    assert tuning.verdict == "lossy"


def test_a_rate_with_nothing_in_flight_does_not_make_a_short_deadline_safe():
    assert untested(written(RATE_ONLY | {"traffic.api.in_flight": 0})) == ["steady"]
    assert untested(written({"traffic.api": {"rate": 5, "in_flight": 0, "duration": "20s"}})) == ["class", "steady"]


def test_with_nothing_to_lose_nothing_is_shown():
    assert untested(written({})) == ["no-work"]
    assert untested(written({"traffic.api": {"rate": 0}})) == ["class"]
    assert untested(written({"traffic.api": {"rate": 5, "duration": 0}})) == ["class"]
    assert written({"jobs.consumers": 1}).verdict == "pass"


@pytest.mark.parametrize("duration", ["100s", "never"])
def test_a_class_whose_rate_was_forgotten_is_named_as_untested(duration):
    tuning = written({"traffic.api.rate": 20, "traffic.export.duration": duration})
    assert untested(tuning) == ["class"] and tuning.answer.untested[0].values["names"] == "export"


def test_the_grace_outlasts_a_child_and_a_flush_that_hang():
    tuning = tuned("interview", SMALL | {"children.count": 2, "sidecar.kind": "native"})
    hanging = {"children.exit_takes": "never", "service.flush": "never", "traffic.api.duration": "60s"}
    for grace, killed in ((tuning.set["pod.grace"], 0), (tuning.answer.least_grace // SECOND, 1)):
        cell = rerun(tuning, hanging | {"pod.grace": grace, "sidecar.pre_stop": 0})
        assert max(cell.kill_rate.value, cell.sidecar_kill_rate.value) == killed


def test_no_pod_is_priced_or_proposed_whose_sleep_the_api_refuses():
    with_sidecar = SMALL | {"traffic.api.duration": "20s", "sidecar.exit_takes": "1s"}
    rows = tuned("sidecar-first", with_sidecar).answer.smaller
    priced = [sim.change(Scenario(), cell.set) for _, *cells in rows for cell in cells if cell]
    assert len(priced) >= 3 and any(row.same_deadline is None for row in rows)
    assert all(each.sidecar.pre_stop <= each.pod.grace for each in priced)
    endless = with_sidecar | {"sidecar.pre_stop": "60s", "sidecar.exit_takes": "never"}
    assert tuned("sidecar-first", endless, hold=["sidecar.pre_stop"]).set["pod.grace"] == "60s"
    refused = tuned("sidecar-first", endless, hold=["sidecar.pre_stop", "pod.grace"])
    assert refused.obstacle.values["what"].key == "budget.obstacle.refused"


POOLED = {"traffic.api": {"rate": 20, "duration": "50ms", "connection": "keep-alive"}}


def test_serving_on_empties_the_keep_alive_pools():
    tuning = written(POOLED, "1%")
    assert tuning.set["service.keep_serving"] == "1s" and "wait-pools" in cautions(tuning)
    assert rerun(tuning).lost_per_run.value == 0


def test_keep_alive_with_removal_by_readiness_has_an_answer():
    routing = {"routing.removed_by": "readiness", "routing.retry": "connect"}
    tuning = written(routing | {"traffic.api": {"rate": 5, "connection": "keep-alive"}}, "1%")
    assert tuning.verdict in ("pass", "lossy") and tuning.answer.confirmation.classes["api"].sent > 500


def test_a_pool_that_can_run_out_is_not_measured_at_a_higher_rate():
    # Twenty times the traffic would empty twenty times the pool almost surely in 3 s. This traffic often does not.
    api = {"rate": 5, "duration": "10ms", "connection": "keep-alive"}
    tuning = written({"traffic.api": api, "traffic.slow": {"in_flight": 1, "duration": "9s"}} | SLOW_TO_NOTICE, "1%")
    cell = sweep(sim.change(tuning.given, tuning.set), {}, 500).cells[0]
    assert tuning.set["service.keep_serving"] == "4s" and cell.classes["api"].lost_share.high < 0.01


def test_stale_connections_at_a_higher_rate_neither_lengthen_the_wait_nor_pass_for_the_true_share():
    silent = {"routing.propagation": "2s", "routing.notices_close": "10ms", "service.keep_alive": "silent"}
    api = {"rate": 0.02, "duration": "1s", "connection": "keep-alive"}
    tuning = written(silent | {"traffic.api": api}, "3%")
    assert tuning.set["pod.pre_stop"] == "2s" and tuning.answer.confirmation.classes["api"].is_pessimistic
    assert any("pessimistic bound" in line.text for line in headline.lines(tuning))


def test_a_wait_that_only_thins_the_losses_out_is_called_so():
    tuning = written({"traffic.peer": {"rate": 20, "duration": "200ms", "connection": "direct"}})
    assert tuning.verdict == "lossy" and "wait-thins" in cautions(tuning)
    assert tuning.answer.confirmation.totals.failed_checks["routing-covered"] > 10


def test_the_app_serves_on_for_as_long_as_large_pools_need_to_empty():
    api = {"rate": 0.2, "duration": "30s", "connection": "keep-alive", "idle_connections": 40}
    tuning = written({"traffic.api": api, "service.close_dependencies": "first"}, "5%")
    assert tuning.answer.scenario.service.keep_serving > LONGEST_THINNING * SECOND and "wait-pools" in cautions(tuning)
    assert rerun(tuning).classes["api"].lost_share.low < 0.05


DIRECT = {"traffic.api": {"rate": 5, "duration": "4s", "connection": "direct"}}


def test_a_search_that_stops_at_its_longest_wait_says_so_and_quotes_its_best_try():
    tuning = written(DIRECT, "1%")
    assert (tuning.verdict, tuning.obstacle.key) == ("inconclusive", "budget.obstacle.gave-up")
    assert tuning.obstacle.values["wait"] == show_time(LONGEST_THINNING * SECOND)
    assert 0.01 < tuning.obstacle.values["what"].values["share"] < 0.05
    assert written(DIRECT | {"pod.pre_stop": "900s"}, "1%", hold=["pod.pre_stop"]).verdict == "lossy"


def test_a_class_that_a_longer_wait_would_save_is_not_declared_hopeless():
    batch = {"traffic.batch": {"in_flight": 5, "duration": "150s"}, "service.close_dependencies": "first"}
    assert (
        written(batch | {"traffic.peer": {"rate": 0.5, "duration": "200s", "connection": "direct"}}).verdict
        == "inconclusive"
    )


def test_no_budget_is_certain_where_no_longer_wait_could_help():
    assert written(DIRECT, "1%", hold=["pod.grace"]).verdict == "fail"
    endless = written(DIRECT | {"traffic.feed": {"in_flight": 5, "duration": "never"}}, "1%")
    assert (endless.verdict, endless.causes[-1].setting) == ("fail", "traffic.feed.duration")


def test_the_wait_is_shortened_again_once_the_drain_is_short():
    # A long drain turns many direct clients away, and takes a longer wait to thin that out.
    api = {"rate": 5, "duration": {"median": "100ms", "p99": "3s"}, "connection": "direct"}
    tuning = written({"traffic.api": api})
    assert rerun(tuning).classes["api"].lost_share.low < 0.1 and tuning.answer.scenario.pod.pre_stop <= 7 * SECOND


@pytest.mark.parametrize("setup", brute_force.KEEP_ALIVE[::53] + brute_force.OTHERS[1:80:24])
def test_where_the_grid_has_a_safe_cell_there_is_a_safe_answer(setup):
    assert brute_force.judge(setup, 0.1, runs=30, confirming=20) == (True, "a safe answer")


def test_a_rare_class_waits_for_the_workers_that_others_hold():
    busy = {"service.concurrency": 4, "traffic.batch": {"in_flight": 4, "duration": "20s"}}
    tuning = written(busy | {"traffic.rare": {"rate": 1e-5, "duration": "10s"}}, "5%")
    assert tuning.set["service.drain_deadline"] == "30s" and tuning.answer.confirmation.classes["rare"].own_runs


def test_a_rare_class_behind_a_queue_is_confirmed_by_plain_runs():
    api = {"rate": 6, "duration": {"mean": "500ms"}}
    tuning = written({"service.concurrency": 4, "traffic.api": api, "traffic.rare": {"rate": 0.02, "duration": "5s"}})
    rare = sweep(sim.change(tuning.given, tuning.set), {}, 800).cells[0].classes["rare"]
    assert tuning.answer.confirmation.classes["rare"].own_runs and rare.lost_share.high < 0.1


@pytest.mark.parametrize("retry", [{"routing.retry": "status"}, {"routing.retry": "idempotent", **CUT}])
def test_retries_do_not_excuse_a_deadline_that_gives_up_most_work(retry):
    tuning = tuned("interview", SMALL | retry)
    assert (tuning.set["service.drain_deadline"], tuning.verdict) == ("4s", "pass")


def test_a_busy_open_listener_is_not_measured_at_a_rate_that_would_let_it_fall_idle():
    # The proxies send for 40 s, and each request takes 2 s.
    assert tuned("readiness-only", max_loss="5%").set["service.drain_deadline"] in ("41s", "42s")


def test_a_search_that_runs_out_of_tries_does_not_claim_that_no_budget_exists(monkeypatch):
    monkeypatch.setattr(Trials, "against_losses", lambda *_, **__: None)
    monkeypatch.setattr(Trials, "against_cancelling", lambda *_: None)
    tuning = tuned("interview", SMALL | {"traffic.api.duration": "20s"})
    assert (tuning.set, tuning.verdict) == (None, "inconclusive")


def test_a_deadline_that_cuts_is_not_counted_as_one_that_answers():
    totals = written(RATE_ONLY | CUT, "30%").answer.confirmation.totals
    assert totals.ways_lost()["cut_off"] == totals.requests.lost > 0 and totals.failed_checks["requests-settled"]


def test_a_rare_loss_in_an_eviction_is_found_without_a_search_for_a_longer_wait():
    evicted = {"routing.removed_by": "exit", "routing.retry": "connect", "service.admission": "stop-accepting"}
    runs = []
    tuning = written(evicted | {"traffic.api.rate": 0.1}, "1%", on_progress=lambda done, _: runs.append(done))
    assert (tuning.verdict, tuning.obstacle.key) == ("fail", "budget.obstacle.evicted") and runs[-1] < 10_000


def test_no_wait_helps_in_an_eviction_and_a_retry_does():
    evicted = {"routing.removed_by": "exit", "routing.propagation": "1s", "traffic.api.rate": 10}
    tuning = written(evicted)
    assert (tuning.verdict, tuning.obstacle.key) == ("fail", "budget.obstacle.evicted")
    assert written(evicted | {"routing.retry": "connect"}).set["pod.pre_stop"] == "0s"
