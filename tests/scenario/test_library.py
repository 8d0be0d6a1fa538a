"""Every built-in scenario shows the failure that it is about, and its fix takes that failure away."""

import msgspec
import pytest

import sim
from sim.analysis.causes import why
from sim.scenario.loading import built_in
from sim.trace.events import Kind
from sim.whatif.fix import find_fix

SEEDS = range(20)

# The check that fails, the exit code, and a setting that the chain of causes must name.
FAILS = {
    "routing-lag": ("routing-covered", 0, "service.keep_serving"),
    "sigkill": ("exit-in-time", 137, "service.drain_deadline"),
    "shell-pid1": ("signal-delivered", 137, "pod.entrypoint"),
    "shell-form": ("signal-delivered", 137, "pod.entrypoint"),
    "init-script": ("requests-settled", 143, "pod.entrypoint"),
    "npm-launcher": ("requests-settled", 1, "pod.entrypoint"),
    "trap-wait": ("requests-settled", 143, "pod.entrypoint"),
    "no-handler": ("signal-delivered", 137, "service.handler"),
    "runtime-exits": ("requests-settled", 2, "service.handler"),
    "exit-zero": ("drain-sufficed", 0, "service.drain_deadline"),
    "cut-at-deadline": ("requests-settled", 0, "service.at_deadline"),
    "eviction": ("routing-covered", 0, "routing.retry"),
    "shared-pid": ("requests-settled", 143, "service.handler"),
    "wrong-stop-signal": ("requests-settled", 0, "pod.stop_signal"),
    "late-handler": ("signal-delivered", 137, "service.handler_delay"),
    "internal-hook-only": ("signal-delivered", 137, "service.graceful_signal"),
    "unsafe-handler": ("signal-delivered", 137, "service.handler"),
    "restarted-call": ("signal-delivered", 137, "service.handler"),
    "retried-eintr": ("signal-delivered", 137, "service.handler"),
    "full-pipe": ("signal-delivered", 137, "service.pipe_blocks"),
    "forgot-to-block": ("signal-delivered", 143, "service.forgot_to_block"),
    "flag-on-worker": ("signal-delivered", 137, "service.handler"),
    "cleanup-twice": ("cleanup-once", 137, "service.second_signal"),
    "second-signal-force": ("jobs-safe", 0, "service.second_signal"),
    "signals-as-commands": ("exit-in-time", 137, "service.drain_deadline"),
    "readiness-only": ("admission-closed", 0, "service.admission"),
    "slow-probe": ("routing-covered", 0, "routing.probe_period"),
    "reject-503": ("routing-covered", 0, "routing.retry"),
    "stop-accepting": ("routing-covered", 0, "service.admission"),
    "backlog": ("routing-covered", 0, "service.serve_backlog"),
    "keep-alive-work": ("exit-in-time", 137, "service.keep_alive"),
    "silent-close": ("routing-covered", 0, "service.keep_alive"),
    "direct-clients": ("routing-covered", 0, "traffic.peer.connection"),
    "dependencies-first": ("dependencies-last", 0, "service.close_dependencies"),
    "hook-eats-grace": ("exit-in-time", 137, "pod.pre_stop"),
    "hook-fails": ("routing-covered", 0, "pod.pre_stop_fails_after"),
    "hook-overruns": ("exit-in-time", 137, "pod.pre_stop"),
    "flush-hangs": ("exit-in-time", 137, "service.flush_limit"),
    "early-ack": ("jobs-safe", 0, "jobs.ack"),
    "heartbeats-stop": ("jobs-safe", 0, "jobs.heartbeat"),
    "kill-before-ack": ("jobs-safe", 137, "jobs.idempotent"),
    "late-requeue": ("jobs-safe", 137, "service.drain_deadline"),
    "forgotten-children": ("children-reaped", 0, "children.forward"),
    "stuck-child": ("exit-in-time", 137, "children.wait_limit"),
    "merged-sigchld": ("children-reaped", 0, "children.reap"),
    "inherited-mask": ("children-reaped", 0, "children.inherit_mask"),
    "sidecar-first": ("dependencies-last", 0, "sidecar.kind"),
}

# Harm that no check sees, as a test on the summary and the trace.
HIDDEN_HARM = {
    "streams": lambda summary, _: summary["exit_at"] > 10,
    "abandoned-lease": lambda _, trace: trace.time_of(Kind.JOB_REDELIVERED) == 30e6,
}

# Bugs that pass by luck, and the small change of circumstances that shows them.
LUCKY = {
    "never-restarts": {"service.waits_in": "read"},
    "hidden-mask-bug": {"service.handler": "signalfd"},
}


def runs(scenario):
    for seed in SEEDS:
        trace = sim.simulate(scenario, seed)
        yield sim.summarize(trace), trace


def failing(summary):
    return {name for name, check in summary["checks"].items() if check["verdict"] == "fail"}


def fixed(scenario):
    return sim.change(scenario, scenario.fix)


def test_no_scenario_is_left_out():
    assert {each.name for each in built_in()} == {"interview", "zero-downtime", *FAILS, *HIDDEN_HARM, *LUCKY}


@pytest.mark.parametrize("name", FAILS)
def test_it_fails_as_shipped_and_not_with_its_fix(name):
    check, code, cause = FAILS[name]
    for summary, trace in runs(sim.load(name)):
        assert check in failing(summary)
        assert summary["exit_code"] == code
        assert cause in [link.setting for link in why(trace, check)]
    # No code can keep a hung child or an outside SIGKILL from failing some checks.
    beyond_repair = name in ("stuck-child", "kill-before-ack")
    for summary, _ in runs(fixed(sim.load(name))):
        assert check not in failing(summary)
        assert beyond_repair or not failing(summary)


@pytest.mark.parametrize("name", FAILS)
def test_a_fix_is_found_without_the_one_that_the_file_names(name):
    scenario, check = msgspec.structs.replace(sim.load(name), fix={}), FAILS[name][0]
    fix = find_fix(sim.simulate(scenario), check)
    assert check not in failing(sim.summarize(sim.simulate(sim.change(scenario, fix.changes))))


@pytest.mark.parametrize("name", HIDDEN_HARM)
def test_harm_that_passes_every_check(name):
    assert all(HIDDEN_HARM[name](*run) and not failing(run[0]) for run in runs(sim.load(name)))
    assert not any(HIDDEN_HARM[name](*run) for run in runs(fixed(sim.load(name))))


@pytest.mark.parametrize("name", LUCKY)
def test_a_bug_that_passes_by_luck(name):
    unlucky = sim.load(name, LUCKY[name])
    assert not any(failing(summary) for summary, _ in runs(sim.load(name)))
    assert all("signal-delivered" in failing(summary) for summary, _ in runs(unlucky))
    assert not any(failing(summary) for summary, _ in runs(fixed(unlucky)))


def test_interview_passes_because_the_proxy_retries():
    for summary, _ in runs(sim.load("interview")):
        requests = summary["requests"]
        assert not failing(summary)
        assert summary["exit_code"] == 0
        assert 25 < summary["exit_at"] < 30
        assert 0 < requests["cancelled"] == requests["lost"] < 15
        assert requests["refused"] == requests["retried"] > 0


def test_routing_lag_fails_one_check_alone():
    assert all(failing(summary) == {"routing-covered"} for summary, _ in runs(sim.load("routing-lag")))


def test_zero_downtime_loses_nothing():
    for summary, _ in runs(sim.load("zero-downtime")):
        assert not failing(summary)
        assert summary["requests"]["completed"] == summary["requests"]["total"] > 200
