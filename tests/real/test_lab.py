import sys
import time

import psutil
import pytest

from sim import linux
from sim.errors import InputError, Unsupported
from sim.lab import built_in_labs
from sim.model.kernel import sending
from sim.real.lab import bench
from sim.real.lab.agreement import compare_lab
from sim.real.lab.bench import run_on_threads
from tests.lab.linux_facts import FACTS
from tests.lab.notation import brief, lab
from tests.lab.random_labs import random_lab

pytestmark = [pytest.mark.real, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]


def compare(lab):
    try:
        return compare_lab(lab)
    except Unsupported as error:
        if "namespace" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("fact", FACTS)
def test_real_threads_do_what_the_table_says(fact):
    steps, expected = FACTS[fact]
    comparison = compare(lab(steps))
    assert brief(comparison.result()) == expected
    assert set(comparison.verdicts) == {"same"}


@pytest.mark.parametrize(
    "each", [*built_in_labs(), *map(random_lab, range(10))], ids=lambda each: each.name or "random"
)
def test_labs_agree_at_every_step(each):
    assert set(compare(each).verdicts) == {"same"}


def test_a_model_whose_signals_do_not_merge_is_reported(monkeypatch, gracelab):
    monkeypatch.setitem(linux.REAL_TIME, "SIGTERM", 15)
    printed = gracelab("lab", "merge", "--real")
    assert printed.status == 1 and "differ at step 8" in printed.out and "TERM ×5" in printed.out
    result = gracelab("lab", "merge", "--real", "--json").json
    assert (result["agree"], len(result["handled"]), len(result["model"]["handled"])) == (False, 1, 5)


def test_a_model_that_picks_the_youngest_thread_is_reported(monkeypatch):
    monkeypatch.setattr(sending, "choose_thread", lambda process, signal: (process.threads[-1], "next"))
    assert compare(lab("action TERM handler; spawn a; send TERM")).verdicts == ["same", "same", "differs"]


def test_the_real_run_ends_at_a_step_that_only_a_wrong_model_can_take(monkeypatch):
    monkeypatch.setitem(linux.CALLS, "read", "always")
    comparison = compare(lab("action TERM handler true; call main read; send TERM; spawn a"))
    assert (comparison.verdicts[2:], len(comparison.real)) == (["differs", "not-compared"], 3)


def test_a_race_is_no_disagreement():
    comparison = compare(lab("action TERM handler; spawn w; block w TERM; call w signalfd TERM; send TERM"))
    assert comparison.agree
    assert brief(comparison.result()) in ("5 main:TERM", "5 w:signalfd=TERM")


def test_a_sleep_that_ends_before_its_wake_is_tried_again_for_longer(monkeypatch):
    monkeypatch.setattr(bench, "_MILLISECONDS_A_STEP", (1, 200))
    seen = run_on_threads(lab("call main nanosleep; send CHLD; wake main"), lambda *_: time.sleep(0.02))
    assert [len(each.returned) for each in seen] == [0, 0, 1]


def test_nothing_is_left_after_an_interruption():
    me, started = psutil.Process(), []
    before, files = set(me.children(recursive=True)), me.num_fds()

    def interrupt(done, total):
        if done == total:
            started.extend(set(me.children(recursive=True)) - before)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_on_threads(lab("spawn a; call a waitpid; send STOP"), interrupt)
    assert started and not any(each.is_running() for each in started)
    assert me.num_fds() == files


def test_a_lab_that_is_too_long_for_real_threads_is_refused():
    with pytest.raises(InputError, match="at most 5,000 steps"):
        run_on_threads(lab("send CHLD;" * 5001))
