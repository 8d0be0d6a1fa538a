import asyncio
import csv
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import yaml

import sim
from sim.whatif.sweep import sweep
from sim.whatif.sweep.confidence import Estimate
from tui.budget.figures import bounded, percent
from tui.budget.screen import HeatMap, SweepScreen
from tui.kit.app import GracelabApp
from tui.replay.screen import ReplayScreen

GRID = ["sweep", "routing-lag", "--vary", "pod.pre_stop=0s..4s:4s", "--vary", "pod.grace=20s,30s", "--runs", 4]
QUICK = ["--max-loss", "20%", "--runs", 20, "--jobs", 1]


def test_json_has_a_cell_for_each_combination_whatever_the_jobs(gracelab):
    alone, together = (gracelab(*GRID, "--jobs", jobs, "--replicas", 3, "--json").json for jobs in (1, 2))
    assert alone == together
    assert [cell["kill_rate"] for cell in alone["cells"]] == [1, 0, 1, 0]
    cell = alone["cells"][1]
    assert (cell["set"], cell["runs"]) == ({"pod.pre_stop": "0s", "pod.grace": "30s"}, 4)
    assert cell["kill_rate_high"] > 0.5 and cell["exit_p99_high"] is None
    assert cell["rollout"]["lost"] == 3 * cell["lost_per_run"] == 3 * cell["classes"]["api"]["lost_per_run"]


def test_two_keys_print_a_heat_map(gracelab):
    *_, first, second = [line for line in gracelab(*GRID, "--jobs", 1).out.splitlines() if line[:2] in ("0s", "4s")]
    assert first.count("██") == 2 and "░░" in second
    assert first.count("✕") == second.count("✕") == 1


def test_a_cell_with_no_request_does_not_look_like_one_that_lost_none(gracelab):
    grid = ["--vary", "seed=1", "--vary", "traffic.api.in_flight=0,5", "--set", "traffic.api.rate=0"]
    out = gracelab("sweep", "interview", *grid, "--set", "traffic.api.duration=1s", "--runs", 2, "--jobs", 1).out
    assert "?? 0" in out and "·· 0" in out and out.count("? untested") == 2


def test_csv_cells_never_become_formulas(gracelab):
    out = gracelab("sweep", "interview", "--vary", "title==1+1,@x,-y", "--runs", 1, "--jobs", 1, "--csv").out
    rows = list(csv.DictReader(out.splitlines()))
    assert [row["title"] for row in rows] == ["'=1+1", "'@x", "'-y"]
    assert float(rows[0]["classes.api.lost_per_run"]) == float(rows[0]["lost_per_run"])


def test_bounds_are_rounded_outward():
    assert bounded(Estimate(0.5, 0.12399, 0.98711), percent) == "50% (12.3–98.8%)"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["sweep", "--vary", "pod.grase=1s"], "did you mean 'grace'"),
        (["sweep", "--vary", "pod.grace=1s,1.5s"], "whole seconds"),
        (["sweep", "--vary", "pod.grace"], "KEY=VALUES"),
        (["sweep", "--vary", "pod.grace=,"], "one or more"),
        (["sweep", "--vary", "pod.grace=9s..1s"], "low to high"),
        (["sweep", "--vary", "pod.grace=1s", "--vary", "pod.Grace=2s"], "twice"),
        (["sweep", "--vary", "seed=1..1e15"], "10,000 cells"),
        (["sweep", "--vary", "seed=1..200", "--vary", "pod.grace=1..200"], "10,000 cells"),
        (["sweep", "--runs", 0], "runs"),
        (["sweep", "--replicas", 0], "replicas"),
        (["sweep", "--csv", "--json"], "choose one"),
        (["tune", "--max-loss", "1"], "such as 1%"),
        (["tune", "--max-loss", "0%"], "no number of runs"),
        (["tune", "--hold", "grace"], "pod.grace"),
    ],
)
def test_bad_input_is_named(gracelab, arguments, said):
    result = gracelab(*arguments, "interview", "--jobs", 1)
    assert result.status == 2 and said in result.err


def test_the_tuned_settings_pass_every_check_and_stand_in_the_yaml(gracelab):
    answer = gracelab("tune", "zero-downtime", *QUICK, "--json").json
    changes = [word for key, value in answer["set"].items() for word in ("--set", f"{key}={value}")]
    assert gracelab("run", "zero-downtime", *changes).status == 0
    pod = yaml.safe_load(answer["yaml"])["spec"]
    assert f"{pod['terminationGracePeriodSeconds']}s" == answer["set"]["pod.grace"]
    assert pod["containers"][0]["lifecycle"] == {"preStop": {"sleep": {"seconds": 3}}}


@pytest.mark.parametrize(("language", "title"), [("en", "smaller grace"), ("zh", "缩短宽限期")])
def test_the_report_keeps_a_users_text_as_text(gracelab, tmp_path, language, title):
    scenario, report = tmp_path / "<b>[x]|y.toml", tmp_path / "review.md"
    scenario.write_text('[traffic.api]\nin_flight = 5\nduration = "3s"')
    result = gracelab("tune", scenario, *QUICK, "--report", report, "--lang", language)
    page = report.read_text(encoding="utf-8")
    assert result.status == 0 and title in result.out and title in page
    assert r"\<b\>\[x\]\|y" in page.splitlines()[0] and "```yaml" in page


@pytest.mark.parametrize("command", [["tune", *QUICK], ["sweep", "--runs", 2, "--jobs", 1, "--vary", "seed=1"]])
def test_escape_codes_reach_neither_the_terminal_nor_the_report(gracelab, tmp_path, command):
    scenario, report = tmp_path / "a\x1b[2Jb.toml", tmp_path / "review.md"
    scenario.write_text('[traffic."c\\u001b[31m.d"]\nin_flight = 5\n[traffic.e]\nin_flight = 1')
    more = ["--report", report] if command[0] == "tune" else ["--vary", "traffic.f\x9b1m.rate=1"]
    result = gracelab(*command, scenario, "--set", "title=\x1b]0;x\x07", *more)
    shown = result.out + result.err + (report.read_text(encoding="utf-8") if report.exists() else "")
    assert result.status == 0 and "a\ufffd[2Jb" in shown and "c\ufffd[31m.d" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize("command", [["tune", *QUICK], ["sweep", "--runs", 2, "--jobs", 1]])
def test_with_no_traffic_the_headline_and_the_status_are_inconclusive(gracelab, tmp_path, command):
    (scenario := tmp_path / "empty.toml").write_text("")
    result = gracelab(*command, scenario)
    assert result.status == gracelab(*command, scenario, "--json").status == 4
    assert result.out.splitlines()[1].startswith("? Inconclusive") and "✓" not in result.out


def test_the_headline_says_how_requests_are_lost_and_which_checks_fail(gracelab, tmp_path):
    (scenario := tmp_path / "tail.toml").write_text('[traffic.api]\nin_flight = 50\nduration = { mean = "5s" }')
    answered, cut = (
        gracelab("tune", scenario, *QUICK, "--set", f"service.at_deadline={way}").out.partition("\n\n")[0]
        for way in ("answer", "cut")
    )
    assert "\n△ " in answered and " 0 cut off" in answered and "cancelled with an answer" in answered
    assert "\n△ " in cut and "cancelled" not in cut and "✕ The check requests-settled still fails" in cut


def test_a_bound_that_is_withheld_is_null_and_is_explained(gracelab):
    tail = ["sweep", "zero-downtime", "--set", 'routing.propagation={mean="100ms"}', "--runs", 3, "--jobs", 1]
    assert gracelab(*tail, "--json").json["cells"][0]["lost_per_run_high"] is None
    assert "–?)" in (printed := gracelab(*tail).out) and "no upper bound" in printed


def test_with_no_budget_it_says_why_and_exits_1(gracelab):
    printed, as_json = gracelab("tune", "shell-pid1", *QUICK), gracelab("tune", "shell-pid1", *QUICK, "--json")
    assert (printed.status, as_json.status, as_json.json["set"]) == (1, 1, None)
    assert "PID 1" in printed.out


@pytest.mark.parametrize("opening", ["keys", "mouse"])
def test_a_cell_opens_its_worst_run(opening):
    result = sweep(sim.load("routing-lag"), {"pod.pre_stop": ["0s", "2s"], "pod.grace": ["20s", "30s"]}, 3)
    opened = []

    async def use():
        app = GracelabApp(SweepScreen(result))
        async with app.run_test(size=(80, 24)) as pilot:
            heat = app.screen.query_one(HeatMap)
            await pilot.press("m", "m")
            assert any("end in SIGKILL" in line[1].text for line in heat.lines)
            if opening == "keys":
                await pilot.press("down", "right", "enter")
            else:
                y = next(y for y, line in enumerate(heat.lines) if line[1].text.startswith("2s"))
                await pilot.click(heat, (40, y))
                await pilot.click(heat, (40, y))
            await pilot.pause()
            assert isinstance(app.screen, ReplayScreen)
            opened.append(app.screen.trace)

    asyncio.run(use())
    assert [trace.scenario for trace in opened] == [result.worst_scenario(result.cells[3])]


@pytest.mark.real
@pytest.mark.parametrize(("method", "sent"), [("fork", "SIGINT"), ("spawn", "SIGINT"), ("fork", "SIGKILL")])
def test_no_worker_outlives_an_interrupted_sweep(method, sent):
    start = f"import multiprocessing as m, tui.cli.main as c; m.set_start_method({method!r}); c.main()"
    command = [sys.executable, "-c", start, "sweep", "interview", "--runs", "1000000", "--jobs", "2"]
    with psutil.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            give_up = time.monotonic() + 30
            while sum(sum(each.cpu_times()[:2]) > 0.1 for each in process.children()) < 2:
                assert time.monotonic() < give_up
                time.sleep(0.02)
            # A terminal sends Ctrl-C to every process of the job.
            for each in [process, *(process.children() if sent == "SIGINT" else [])]:
                os.kill(each.pid, getattr(signal, sent))
            # The pipe ends only when every worker has gone too.
            assert process.communicate(timeout=30)[1].strip() == b""
            assert process.returncode == (130 if sent == "SIGINT" else -9)
        finally:
            if process.poll() is None:
                process.kill()
