"""Each finding fires on a server with that fault, and not on its nearest sound neighbour in the same trial."""

import gc

import pytest

import sim
from sim.analysis.causes import why
from sim.analysis.checks import failed_checks, run_checks
from sim.analysis.outcomes import child_ends
from sim.analysis.probe.findings import FAULTS, findings_of
from sim.analysis.probe.observations import Observations
from sim.probe.stop import stop_once
from sim.probe.trials import TRIALS, base_of, scenario_of
from sim.real import proc
from sim.trace.events import Kind
from tests.probe.helpers import REAL, all_at_once, faulty
from tui import text
from tui.probe.words import explained, level_of

pytestmark = REAL

SHELL = ("sh", "-c", '"$@"; true', "sh")
EXEC = ("sh", "-c", 'exec "$@"', "sh")
TRAP = ("sh", "-c", '"$@" & trap "kill $!" TERM; wait', "sh")
TRAP_TWICE = ("sh", "-c", '"$@" & trap "kill $!" TERM; wait; wait', "sh")
SWALLOW = ("sh", "-c", '"$@" & trap : TERM; wait; wait', "sh")
NOT_PID_1 = {"pod.share_pid_namespace": True}
KILLED = "forced-kill"

# A case lists the server's switches, the trial and every expected finding. A wrapper and settings may follow.
CASES = {
    "ignores": ("ignores", "short-requests", f"signal-ignored {KILLED}"),
    "no-handler": ("no-handler", "short-requests", f"signal-ignored {KILLED}"),
    "deaf": ("deaf", "short-requests", f"signal-ignored {KILLED}"),
    "shell": ("", "short-requests", f"signal-not-forwarded {KILLED}", SHELL),
    "swallow": ("", "short-requests", f"signal-not-forwarded {KILLED}", SWALLOW),
    "hangs": ("hangs", "short-requests", KILLED),
    "no-deadline": ("no-deadline", "long-requests", f"no-drain-deadline {KILLED}"),
    "waits-for-idle": ("waits-for-idle", "idle-keep-alive", f"keep-alive-holds-drain {KILLED}"),
    "serves-old": ("waits-for-idle no-announcement", "busy-keep-alive", f"keep-alive-holds-drain {KILLED}"),
    "waits-for-silent": ("waits-for-silent", "silent-connection", f"silent-connection-holds-drain {KILLED}"),
    "short": ("", "short-requests", ""),
    "long": ("", "long-requests", ""),
    "idle": ("", "idle-keep-alive", ""),
    "busy": ("", "busy-keep-alive", ""),
    "silent": ("", "silent-connection", ""),
    "twice": ("", "second-signal", ""),
    "exec": ("", "short-requests", "", EXEC),
    "trap-twice": ("", "short-requests", "", TRAP_TWICE),
    "trap": ("", "short-requests", "wrapper-exits-first", TRAP),
    "quits": ("quits", "short-requests", "instant-death exit-zero-with-losses"),
    "dies": ("no-handler", "short-requests", "instant-death", (), NOT_PID_1),
    "cuts": ("cuts", "long-requests", "exits-before-drained"),
    "exits-137": ("exits-137", "short-requests", ""),
    "closes": ("", "routing-lag", "closes-before-routing"),
    "rejects": ("rejects", "routing-lag", "closes-before-routing"),
    "serves-on": ("serves-on", "routing-lag", ""),
    "hook": ("", "routing-lag", "", (), {"pod.pre_stop": "0.6s"}),
    "retried": ("", "routing-lag", "", (), {"routing.retry": "idempotent"}),
    "stops-accepting": ("stops-accepting", "long-requests", "left-in-backlog"),
    "admits": ("admits", "long-requests", "admits-without-end"),
    "no-announcement": ("no-announcement", "busy-keep-alive", "keep-alive-closes-silently"),
    "unknown-readiness": ("serves-on no-root", "routing-lag", ""),
    "serves-on-and-fails": ("serves-on dependencies-first", "routing-lag", "errors-while-draining"),
    "green": ("green", "routing-lag", "readiness-stays-green"),
    "once": ("once", "second-signal", "second-signal-cuts-drain"),
    "dependencies-first": ("dependencies-first", "short-requests", "errors-while-draining"),
    "cancels": ("cancels", "short-requests", "errors-while-draining"),
    "child": ("child", "short-requests", ""),
    "forgets-child": ("forgets-child", "short-requests", "children-killed"),
    "never-reaps": ("never-reaps", "short-requests", "zombies"),
    "late": ("", "short-requests", "exits-too-late", (), {"pod.grace": "1s", "pod.pre_stop": "0.7s"}),
}

# Each finding has a case that gives it every chance to fire, and in which it must not.
SOUND = {
    "signal-ignored": "hangs",
    "signal-not-forwarded": "exec",
    "wrapper-exits-first": "trap-twice",
    "instant-death": "short",
    "second-signal-cuts-drain": "twice",
    "no-drain-deadline": "long",
    "admits-without-end": "long",
    "keep-alive-holds-drain": "idle",
    "silent-connection-holds-drain": "silent",
    "keep-alive-closes-silently": "busy",
    "left-in-backlog": "long",
    "closes-before-routing": "serves-on",
    "errors-while-draining": "long",
    "exits-before-drained": "long",
    "exit-zero-with-losses": "short",
    "readiness-stays-green": "serves-on",
    "children-killed": "child",
    "zombies": "child",
    "forced-kill": "exits-137",
    "exits-too-late": "hook",
}


def stop(switches, trial, _found="", wrapper=(), changes=None):
    scenario = scenario_of(trial, base_of({"pod.grace": "2s"} | (changes or {})))
    return stop_once(faulty(switches, wrapper), scenario, lambda _: None, silent=TRIALS[trial].silent)


@pytest.fixture(scope="module")
def traces():
    futures = all_at_once(stop, CASES)
    gc.enable()  # each run turns the collector off and restores it, and overlapping runs can leave it off
    return lambda name: futures[name].result()


def found(trace):
    return [finding.name for finding in findings_of(trace)]


@pytest.mark.parametrize("case", CASES)
def test_a_server_gets_the_findings_for_its_faults_and_no_others(traces, case):
    assert found(traces(case)) == CASES[case][2].split()


@pytest.mark.parametrize("name", FAULTS)
def test_each_finding_has_a_case_in_which_it_fires_and_a_real_test_in_which_it_does_not(traces, name):
    assert any(name in case[2].split() for case in CASES.values())
    trace, trial = traces(SOUND[name]), CASES[SOUND[name]][1]
    assert TRIALS[trial].lacks(Observations(trace)) is None
    assert name not in found(trace)


@pytest.mark.parametrize(
    ("case", "failing"),
    [
        ("no-handler", "signal-delivered readiness-failed admission-closed exit-in-time"),
        ("quits", "signal-delivered requests-settled"),
        ("no-deadline", "requests-settled exit-in-time"),
        ("closes", "routing-covered"),
        ("admits", "admission-closed"),
        ("green", "readiness-failed"),
        ("once", "requests-settled cleanup-once"),
        ("never-reaps", "children-reaped"),
        ("late", "exit-in-time"),
    ],
)
def test_the_checks_that_fail_are_those_that_the_fault_breaks(traces, case, failing):
    assert failed_checks(traces(case)) == failing.split()


def test_a_failed_check_always_has_a_finding_at_the_end_of_its_chain(traces):
    for case in CASES:
        trace = traces(case)
        causes = [finding.words("cause") for finding in findings_of(trace)]
        for check in failed_checks(trace):
            assert why(trace, check)[-1].text in causes, (case, check)


def test_no_chain_blames_a_setting_of_the_models_app(traces):
    for case in CASES:
        trace = traces(case)
        links = [link for subject in [*trace.requests[:5], *child_ends(trace)] for link in why(trace, subject)]
        assert all(text.say(link.text) and link.setting is None for link in links)


def test_jobs_and_dependencies_are_untested_even_when_requests_fail(traces):
    checks = run_checks(traces("dependencies-first"))
    assert checks["dependencies-last"].verdict == checks["jobs-safe"].verdict == "untested"


def test_the_exit_code_alone_decides_nothing(traces):
    odd, zero = sim.summarize(traces("exits-137")), sim.summarize(traces("quits"))
    assert (odd["exit_code"], failed_checks(traces("exits-137"))) == (137, [])
    assert (zero["exit_code"], zero["requests"]["lost"]) == (0, 3)


def test_a_503_is_a_rejection_at_the_door_and_a_cancellation_at_the_deadline(traces):
    assert {each.end for each in traces("rejects").unserved} == {"rejected"}
    assert [each.end for each in traces("long").requests if each.traffic == "long"] == ["cancelled"] * 2


@pytest.mark.parametrize(
    ("case", "way"), [("long", "close"), ("rejects", "reject"), ("stops-accepting", "stop-accepting")]
)
def test_the_three_ways_to_close_admission_are_told_apart(traces, case, way):
    assert traces(case).first(Kind.ADMISSION_CLOSED).detail == way


def test_the_app_is_the_process_that_listens_and_a_wrapper_keeps_its_name(traces):
    started = traces("shell").all(Kind.PROCESS_STARTED)
    assert [(each.subject, each.detail, each.value == 1) for each in started] == [
        ("sh", "", True),
        ("app", "sh", False),
    ]


def test_every_trace_can_be_saved_and_opened_again(traces, tmp_path):
    for case in CASES:
        sim.save_trace(traces(case), tmp_path / "trace.jsonl")
        again = sim.load_trace(tmp_path / "trace.jsonl")
        assert (sim.summarize(again), found(again)) == (sim.summarize(traces(case)), found(traces(case)))


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_finding_has_evidence_a_cause_a_fix_and_a_level(traces, language):
    text.set_language(language)
    findings = [finding for case in CASES for finding in findings_of(traces(case))]
    assert all(all(explained(each).values()) and text.say(each.words("title")) for each in findings)
    levels = {each.name: level_of(each).name for each in findings}
    assert (levels["left-in-backlog"], levels["keep-alive-holds-drain"]) == ("the-backlog", "old-connections")


def test_a_killed_child_is_found_on_a_kernel_that_keeps_no_exit_status(monkeypatch):
    monkeypatch.setattr(proc, "exit_of", lambda *_: None)
    assert found(stop("forgets-child", "short-requests")) == ["children-killed"]
