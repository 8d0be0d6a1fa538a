"""`gracelab probe` as a user meets it: its reports, its refusals, and what it leaves behind."""

import signal
import socket
import subprocess
import sys
import time
import tracemalloc
from xml.etree import ElementTree

import psutil
import pytest

import sim
from sim.errors import InputError
from sim.probe.run import run_trials
from sim.probe.server import Server, filled
from sim.scenario.schema import Children, Jobs, Service
from tests.guides import DOCS, follow
from tests.probe.helpers import BIN, REAL, faulty, free_port, words_for

pytestmark = REAL


def python(code):
    return ["--", sys.executable, "-S", "-c", code]


def until(condition):
    give_up = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.01)
    return result


def test_the_guide_works_as_written(tmp_path):
    (tmp_path / "docs").symlink_to(DOCS)
    follow("operator/test-your-server.md", tmp_path)


def test_trials_give_json_junit_traces_and_an_exit_status(gracelab, tmp_path):
    junit = tmp_path / "report.xml"
    files = ["--junit", junit, "--save", tmp_path / "run.jsonl"]
    result = gracelab("probe", "--json", "--grace", "2s", *files, *words_for(faulty("quits")))
    trials = {trial["name"]: trial["verdict"] for trial in result.json["trials"]}
    assert (result.status, result.json["verdict"], len(trials)) == (1, "fail", 8)
    assert (trials["control"], trials["short-requests"], trials["second-signal"]) == ("pass", "fail", "untested")
    assert result.json["checks"]["requests-settled"]["trial"] == "short-requests"
    finding = result.json["findings"][0]
    assert (finding["name"], finding["level"]) == ("instant-death", "wrong-word")

    suite = ElementTree.parse(junit).getroot()[0]
    outcomes = {case.get("name"): "".join(each.tag for each in case) for case in suite}
    assert outcomes == {name: {"pass": "", "fail": "failure", "untested": "skipped"}[v] for name, v in trials.items()}
    assert int(suite.get("failures")) == list(trials.values()).count("fail")
    saved = sim.load_trace(tmp_path / "run-short-requests.jsonl")
    assert sim.summarize(saved) == result.json["trials"][1]["summary"]


def test_a_scenario_gives_the_summary_of_any_run_and_a_trace_that_exports(gracelab, tmp_path):
    small = [
        "traffic.api.in_flight=20",
        "traffic.api.duration=0.2",
        "routing.propagation=0.2",
        "routing.retry=idempotent",
    ]
    options = [word for change in small for word in ("--set", change)]
    trace, junit = tmp_path / "run.jsonl", tmp_path / "report.xml"
    result = gracelab("probe", "sigkill", *options, "--json", "--save", trace, "--junit", junit, *words_for(faulty()))
    model = gracelab("run", "sigkill", *options, "--json").json
    assert (result.status, result.json["source"], result.json["findings"]) == (0, "probe", [])
    assert model.keys() <= result.json.keys()
    assert result.json["requests"]["total"] == model["requests"]["total"]
    assert result.json["checks"]["jobs-safe"]["verdict"] == "untested"
    assert ElementTree.parse(junit).find(".//testcase[@name='jobs-safe']/skipped") is not None

    kept = sim.load_trace(trace).scenario
    assert (kept.service, kept.jobs, kept.children, kept.fix) == (Service(), Jobs(), Children(), {})
    for suffix in (".html", ".svg", ".json"):
        assert gracelab("export", trace, "-o", tmp_path / f"out{suffix}").status == 0
    assert "your server" in (tmp_path / "out.html").read_text()


def test_a_scenario_is_printed_with_its_checks_and_findings(gracelab, tmp_path):
    (scenario := tmp_path / "mine.toml").write_text('traffic.api = { in_flight = 4, duration = "0.2s" }')
    result = gracelab("probe", scenario, *words_for(faulty("dependencies-first")))
    assert result.status == 1
    assert "– jobs-safe" in result.out and "gracelab learn dependencies-last" in result.out
    assert result.out.endswith("1 finding; no check fails; of 4 requests, 0 cut off, 4 failed\n")


def test_a_path_with_no_ms_works_and_says_what_it_leaves_untested(gracelab):
    result = gracelab("probe", "--trial", "short-requests,long-requests", "--json", *words_for(faulty(path="/")))
    assert [trial["verdict"] for trial in result.json["trials"]] == ["pass", "untested", "untested"]
    assert (result.status, result.json["verdict"]) == (0, "untested")
    assert any("no {ms}" in note for note in result.json["untested"])


def test_a_server_that_does_not_take_its_time_is_untested_and_not_passed():
    report = run_trials(faulty("hasty no-root"), only=["long-requests"])
    assert (report.verdict, report.control.takes_its_time, report.control.ready_path) == (
        "untested",
        False,
        "/work?ms=0",
    )


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("where", ["on=0.0.0.0", "on=127.0.0.2", "on=::1", "on=::", "on=:: dual"])
def test_it_finds_the_server_on_any_loopback_or_wildcard_address(where):
    if "::" in where and not has_ipv6():
        pytest.skip("no IPv6 here")
    assert run_trials(faulty(where), only=["control"]).control.answered == 3


def test_a_port_in_use_gets_no_traffic_and_nothing_is_started(gracelab, tmp_path):
    with socket.create_server(("127.0.0.1", port := free_port())) as other:
        result = gracelab("probe", "--port", port, "--", "touch", tmp_path / "started")
        assert (result.status, result.out) == (2, "")
        assert f"port {port} is in use" in result.err
        assert_never_called(other)
    assert not (tmp_path / "started").exists()


def test_a_port_that_another_process_takes_in_mid_run_gets_no_traffic():
    server, others = faulty(), []

    def take_it_once_it_is_free(trial, done, _total):
        if trial == "long-requests" and done > 1 and not others:
            try:
                others.append(socket.create_server(("127.0.0.1", server.port)))
            except OSError:
                return

    with pytest.raises(InputError, match="gracelab did not start"):
        run_trials(server, only=["long-requests"], on_progress=take_it_once_it_is_free)
    with others[0] as other:
        assert_never_called(other)


def assert_never_called(listener):
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name the server's command after --"),
        (["interview"], "name the server's command after --"),
        (["--", "no-such-program-here"], "cannot start no-such-program-here"),
        (["--trial", "short-reqests", "--", "true"], "did you mean 'short-requests'"),
        (["interview", "--trial", "control", "--", "true"], "one or the other"),
        (["--set", "service.drain_deadline=1s", "--", "true"], "describes the model's app"),
        (["interview", "--set", "jobs.consumers=5", "--", "true"], "describes the model's app"),
        (["--set", "traffic.api.rate=5", "--", "true"], "brings its own traffic"),
        (["interview", "--set", "traffic.api.in_flight=50000", "--", "true"], "at most 10,000"),
        (["--junit", "/no/such/folder/report.xml", "--", "true"], "folder is missing"),
        (["--", "true"], "must stay in the foreground"),
        (python("print('no database \\x1b[2J'); raise SystemExit(7)"), "| no database \ufffd[2J"),
        (["--wait", "0.3", *python("import time; print('loading', flush=True); time.sleep(99)")], "| loading"),
    ],
)
def test_what_cannot_be_probed_gets_a_message_and_no_verdict(gracelab, words, message):
    result = gracelab("probe", "--port", free_port(), *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_an_open_port_that_never_answers_is_not_ready(gracelab):
    listens = f"import socket, time; s = socket.create_server(('127.0.0.1', {(port := free_port())})); time.sleep(99)"
    assert (
        "its port is open, but / gets no answer"
        in gracelab("probe", "--port", port, "--wait", 0.7, *python(listens)).err
    )


def test_a_failed_control_run_gives_no_verdict_and_replaces_an_old_report(gracelab, tmp_path):
    result = gracelab("probe", "--junit", tmp_path / "report.xml", *words_for(faulty("broken")))
    assert (result.status, result.out) == (2, "")
    assert "the control run failed" in result.err and "500" in result.err
    assert "500" in ElementTree.parse(tmp_path / "report.xml").find(".//error").text


def test_a_server_that_writes_without_end_does_not_fill_memory():
    server = Server(("yes", "<b>&\ufffe"), free_port(), wait=300_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="not ready") as refusal:
            run_trials(server)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()
    assert len(str(refusal.value)) < 1000


@pytest.mark.parametrize(
    "path", ["http://127.0.0.1:1/", "//host/", "work", "", "/a b", "/a\r\nX: y", "/a#b", "/?ms={MS}"]
)
def test_a_path_cannot_point_elsewhere_or_add_headers(path):
    for option in ("path", "ready"):
        with pytest.raises(InputError, match=f"--{option}"):
            Server(("true",), 1, **{option: path})


def test_a_path_is_sent_as_a_browser_would_send_it():
    assert filled("/é?q={a}%20&ms={ms}", 1_500_000) == "/%C3%A9?q=%7Ba%7D%20&ms=1500"


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_nothing_is_left_running_when_gracelab_is_stopped(ending, status):
    words = [BIN / "gracelab", "probe", "--trial", "long-requests", *words_for(faulty("ignores child"))]
    with subprocess.Popen(map(str, words), stderr=subprocess.PIPE, text=True) as probe:

        def busy_family():
            family = psutil.Process(probe.pid).children(recursive=True)
            return len(family) == 3 and family

        family = until(busy_family)
        probe.send_signal(ending)
        assert (probe.wait(10), probe.stderr.read().strip()) == (status, "")
    until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
