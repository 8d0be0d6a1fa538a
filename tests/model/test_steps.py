"""The app's own steps, event by event: its threads, its shutdown, its jobs and its readiness."""

import pytest

import sim
from sim.trace.events import Kind
from tests.model.stories import story
from tests.running import run, summary

ENDLESS = {"traffic.a": {"in_flight": 1, "duration": "never"}}
CALLS = "call-entered call-returned call-interrupted call-restarted eintr-retried"
PATH = f"{CALLS} handler-ran wake-byte-lost thread-stuck lock-taken lock-released shutdown-began"


def path_of_the_signal(service):
    """The app's events from the signal to the shutdown. Times are left out, since all of them are 0."""
    lines = story(run({"service": service | {"drain_deadline": "never"}}), PATH, "app")
    return [line.removeprefix("0 ").replace(" app", "") for line in lines]


@pytest.mark.parametrize(
    ("service", "expected"),
    [
        (
            {"waits_in": "read"},
            "call-entered main poll, handler-ran main SIGTERM, call-interrupted main poll, shutdown-began, "
            "call-entered main poll",
        ),
        (
            {"waits_in": "select", "main_blocks_signal": True},
            "call-entered main select, handler-ran worker-1 SIGTERM, call-returned main select, shutdown-began, "
            "call-entered main select",
        ),
        (
            {"waits_in": "poll", "retries_eintr": True, "pipe_full": True},
            "call-entered main poll, handler-ran main SIGTERM, wake-byte-lost, call-interrupted main poll, "
            "eintr-retried main poll, call-entered main poll, call-returned main poll, shutdown-began, "
            "call-entered main poll",
        ),
        (
            {"waits_in": "poll", "pipe_full": True, "pipe_blocks": True},
            "call-entered main poll, handler-ran main SIGTERM, thread-stuck main pipe",
        ),
        (
            {"waits_in": "poll", "pipe_full": True, "pipe_blocks": True, "main_blocks_signal": True},
            "call-entered main poll, handler-ran worker-1 SIGTERM, call-returned main poll, shutdown-began, "
            "call-entered main poll",
        ),
        (
            {"handler": "flag", "waits_in": "read"},
            "call-entered main read, handler-ran main SIGTERM, call-restarted main read",
        ),
        (
            {"handler": "unsafe", "waits_in": "read", "lock_taken_at": 0},
            "call-entered main read, lock-taken main, handler-ran main SIGTERM, thread-stuck main lock",
        ),
        (
            {"handler": "unsafe", "waits_in": "read", "lock_taken_at": 0, "main_blocks_signal": True},
            "call-entered main read, lock-taken main, handler-ran worker-1 SIGTERM, 1 lock-released main, "
            "1 shutdown-began",
        ),
        (
            {"handler": "signalfd", "waits_in": "read"},
            "call-entered signals SIGTERM signalfd, call-entered main read, call-returned signals SIGTERM signalfd, "
            "shutdown-began, call-entered signals SIGTERM signalfd",
        ),
    ],
)
def test_each_styles_way_from_the_signal_to_the_shutdown(service, expected):
    assert path_of_the_signal(service) == expected.split(", ")


def test_a_loop_in_epoll_wait_can_watch_the_pipe_itself():
    assert path_of_the_signal({"waits_in": "epoll_wait"})[0] == "call-entered main epoll_wait"


def test_a_lock_that_was_released_is_no_danger():
    assert summary({"pod.pre_stop": 2, "service": {"handler": "unsafe", "lock_taken_at": 0}})["exit_at"] == 2


def test_a_full_pipe_is_emptied_by_the_first_wake_up():
    trace = run(ENDLESS | {"service.pipe_full": True, "signals": [{"at": 3}]})
    assert story(trace, "wake-byte-lost") == ["0 wake-byte-lost app"]


@pytest.mark.parametrize("handler", ["self-pipe", "flag", "unsafe", "sigwait"])
def test_a_childs_signal_is_not_taken_for_a_second_stop_signal(handler):
    trace = run({"service": {"handler": handler, "flush": 1}, "children.count": 1})
    assert story(trace, "signal-repeated") == []


@pytest.mark.parametrize("handler", ["self-pipe", "flag", "unsafe", "sigwait", "none"])
def test_the_fast_signal_ends_the_app_at_once_with_0(handler):
    changes = {"service": {"handler": handler, "fast_signal": "SIGQUIT"}, "pod.stop_signal": "SIGQUIT"}
    assert story(run(changes), "action-set")[0] == "0 action-set app SIGQUIT handler"
    assert story(run(ENDLESS | changes), "process-exited") == ["0 process-exited app 0"]


@pytest.mark.parametrize(("delay", "exit_code"), [(1, 0), (2, 0), (2.000001, 137)])
def test_a_handler_must_be_there_when_the_signal_comes(delay, exit_code):
    assert summary({"pod.pre_stop": 2, "service.handler_delay": delay})["exit_code"] == exit_code


STEPS = "shutdown-began signal-repeated state-entered admission-closed deadline-reached drained flush-ended"


def test_a_restart_begins_every_step_again_and_voids_the_first_deadline():
    service = {"second_signal": "restart", "keep_serving": 1, "drain_deadline": 4}
    signals = [{"at": 0.5}, {"at": 2}]
    assert story(run(ENDLESS | {"service": service, "signals": signals}), STEPS) == [
        "0 shutdown-began app 4000000",
        "0 state-entered app QUIESCING",
        "0.5 signal-repeated app restart",
        "0.5 shutdown-began app 4500000",
        "0.5 state-entered app QUIESCING",
        "1.5 state-entered app DRAINING",
        "1.5 admission-closed app close",
        "2 signal-repeated app restart",
        "2 shutdown-began app 6000000",
        "2 state-entered app QUIESCING",
        "3 state-entered app DRAINING",
        "3 admission-closed app close",
        "6 deadline-reached app",
        "6 drained app",
        "6 state-entered app FINALIZING",
        "6 flush-ended app done",
        "6 state-entered app EXITED",
    ]


def test_a_deadline_that_comes_while_the_app_still_serves_closes_admission_too():
    trace = run({"service": {"keep_serving": 10, "drain_deadline": 3}})
    assert story(trace, "deadline-reached admission-closed") == [
        "3 deadline-reached app",
        "3 admission-closed app close",
    ]


@pytest.mark.parametrize(("when", "at"), [("first", 0), ("last", 25)])
def test_dependencies_are_closed_once(when, at):
    trace = run(ENDLESS | {"service.close_dependencies": when})
    assert story(trace, "dependencies-closed") == [f"{at} dependencies-closed app"]


@pytest.mark.parametrize(("children", "exit_at"), [(0, 1), (1, 4)])
def test_the_app_exits_at_the_flushs_limit_even_after_children_that_hung(children, exit_at):
    result = summary({"service.flush": "never", "children": {"count": children, "exit_takes": "never"}})
    assert (result["flush"], result["exit_code"], result["exit_at"]) == ("timed-out", 0, exit_at)


def test_a_flush_hangs_once_telemetry_is_down():
    changes = {"service": {"flush": 0.5, "flush_limit": 2}, "faults": [{"at": 0.25, "kind": "telemetry-down"}]}
    assert story(run(changes), "fault flush-started flush-ended") == [
        "0 flush-started app",
        "0.25 fault app telemetry-down",
        "2 flush-ended app timed-out",
    ]


JOBS = (
    "job-fetched job-effect job-effect-skipped job-acked job-released job-dropped heartbeat-stopped lease-expired "
    "job-redelivered job-lost"
)
KILLED_AT = {at: {"signals": [{"at": at, "signal": "SIGKILL"}]} for at in (2, 4.5)}


@pytest.mark.parametrize(
    ("jobs", "changes", "expected"),
    [
        ({}, {}, "0 fetched 1, 4 effect here, 5 acked here"),
        ({"ack": "before"}, {}, "0 fetched 1, 0 acked here, 4 effect here"),
        ({"ack": "before"}, {"service.drain_deadline": 4}, "0 fetched 1, 0 acked here, 4 effect here"),
        (
            {},
            {"service.drain_deadline": 4.5},
            "0 fetched 1, 0 released, 0 redelivered, 4 effect elsewhere, 5 acked elsewhere",
        ),
        (
            {"on_stop": "requeue"},
            {"service.drain_deadline": 4.5},
            "0 fetched 1, 4 effect here, 5 acked here",
        ),
        (
            {"on_stop": "abandon"},
            {"pod.pre_stop": 3},
            "0 fetched 1, 3 dropped abandoned, 8 lease-expired, 8 redelivered, 12 effect elsewhere, 13 acked elsewhere",
        ),
        ({"ack": "before"}, KILLED_AT[2], "0 fetched 1, 0 acked here, 2 dropped died, 2 lost"),
        (
            {},
            KILLED_AT[4.5],
            "0 fetched 1, 4 effect here, 4.5 dropped died, 10 lease-expired, 10 redelivered, "
            "14 effect-skipped elsewhere, 15 acked elsewhere",
        ),
        ({"heartbeat": "until-stop"}, {}, "0 fetched 1, 0 heartbeat-stopped, 4 effect here, 5 acked here"),
        ({"heartbeat": "until-stop", "ack": "before"}, {}, "0 fetched 1, 0 acked here, 4 effect here"),
        ({"heartbeat": "never", "lease": 5}, {}, "0 fetched 1, 4 effect here, 5 acked here"),
        (
            {"heartbeat": "never", "lease": 1, "on_stop": "requeue"},
            {"service.drain_deadline": 2},
            "0 fetched 1, 1 lease-expired, 1 redelivered, 2 released, 5 effect elsewhere, 6 acked elsewhere",
        ),
        (
            {"heartbeat": "never", "lease": 3},
            KILLED_AT[2],
            "0 fetched 1, 2 dropped died, 3 lease-expired, 3 redelivered, 7 effect elsewhere, 8 acked elsewhere",
        ),
    ],
)
def test_the_life_of_a_job(jobs, changes, expected):
    trace = run({"jobs": {"consumers": 1, "duration": 4, "ack_takes": 1, "lease": 6, **jobs}} | changes)
    assert [line.replace(" job-1", "").replace("job-", "") for line in story(trace, JOBS)] == expected.split(", ")


def test_consumers_fetch_until_admission_closes_and_each_job_counts_from_its_own_fetch():
    jobs = {"consumers": 2, "duration": 4, "ack_takes": 1, "lease": 6, "on_stop": "abandon"}
    assert story(run({"jobs": jobs, "pod.pre_stop": 8}), "job-fetched lease-expired") == [
        "0 job-fetched job-1 1",
        "0 job-fetched job-2 2",
        "5 job-fetched job-3 1",
        "5 job-fetched job-4 2",
        "13 lease-expired job-3",
        "13 lease-expired job-4",
    ]


@pytest.mark.parametrize(("deadline", "exit_at"), [(4, 10), (3.9, 6)])
def test_a_later_job_is_finished_only_if_it_fits_the_deadline(deadline, exit_at):
    jobs = {"consumers": 1, "duration": 4, "ack_takes": 1}
    assert summary({"jobs": jobs, "pod.pre_stop": 6, "service.drain_deadline": deadline})["exit_at"] == exit_at


def test_heartbeats_count_from_the_fetch_and_fall_on_whole_microseconds():
    jobs = {"consumers": 1, "duration": 4, "ack_takes": 1, "lease": 10, "on_stop": "abandon"}
    assert run({"jobs": jobs, "pod.pre_stop": 8.5}).time_of(Kind.LEASE_EXPIRED) == 5_000_000 + 3_333_333 + 10_000_000


def test_heartbeats_stop_once_however_often_the_cleanup_begins():
    changes = {"jobs": {"consumers": 1, "heartbeat": "until-stop"}, "service.second_signal": "restart"}
    assert story(run(changes | {"signals": [{"at": 1}]}), "heartbeat-stopped") == ["0 heartbeat-stopped job-1"]


def test_a_job_fetched_after_heartbeats_stopped_has_none():
    jobs = {"consumers": 1, "duration": 4, "ack_takes": 1, "lease": 3, "heartbeat": "until-stop"}
    trace = run({"jobs": jobs, "service.keep_serving": 6})
    assert story(trace, "lease-expired") == ["3 lease-expired job-1", "8 lease-expired job-2"]


BY_PROBE = {"routing": {"removed_by": "readiness", "probe_period": 2, "proxies": 2, "propagation": 1}}
ROUTING = "probe-failed endpoint-removed proxy-caught-up"


def test_three_failed_probes_remove_the_pod_and_then_the_probing_stops():
    trace = run(BY_PROBE | {"service.keep_serving": 20})
    first = trace.time_of(Kind.PROBE_FAILED) / 1e6
    assert 0 < first <= 2
    assert story(trace, ROUTING) == [
        f"{first:g} probe-failed pod 1",
        f"{first + 2:g} probe-failed pod 2",
        f"{first + 4:g} probe-failed pod 3",
        f"{first + 4:g} endpoint-removed pod readiness",
        f"{first + 5:g} proxy-caught-up proxy-1",
        f"{first + 5:g} proxy-caught-up proxy-2",
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"service.fail_readiness": False},
        {"pod.pre_stop": 20, "service.keep_serving": 0},
        {"routing.removed_by": "exit"},
    ],
)
def test_a_pod_that_fails_no_probe_is_removed_at_its_exit(changes):
    trace = sim.simulate(sim.change(run(BY_PROBE | {"service.keep_serving": 20}).scenario, changes))
    assert story(trace, "probe-failed endpoint-removed") == ["20 endpoint-removed pod exit"]


def test_a_trace_names_its_source_and_its_seed():
    assert run({}).source == "model"
    assert run({"seed": 1}, seed=7).scenario.seed == 7
    assert run({"seed": 5}).scenario.seed == 5
