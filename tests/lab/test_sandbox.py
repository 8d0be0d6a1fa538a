import pytest

from sim.errors import InputError
from sim.lab import Step, load_lab
from sim.lab.sandbox import Sandbox
from tests.lab.notation import lab
from tests.lab.random_labs import random_lab


def test_a_new_step_replaces_later_ones_and_undo_brings_them_back():
    sandbox = Sandbox(load_lab("merge"))
    sandbox.go(1)
    sandbox.add(Step("send", signal="SIGTERM"))
    assert (len(sandbox.lab.steps), sandbox.state().threads["main"].handled, sandbox.unsaved) == (2, 1, True)
    sandbox.undo()
    assert (sandbox.lab, sandbox.at, sandbox.unsaved) == (load_lab("merge"), 1, False)


def test_a_change_that_makes_a_later_step_impossible_is_refused_whole():
    sandbox = Sandbox(before := lab("call main read; send TERM; spawn a"))
    with pytest.raises(InputError, match="step 3"):
        sandbox.toggle_pid1()
    assert sandbox.lab == before


def test_the_state_shown_is_the_kernel_models_own():
    for seed in range(40):
        sandbox = Sandbox(random_lab(seed))
        sandbox.go(100)
        shown, process = sandbox.state(), sandbox.run.process
        assert {name: (set(each.pending), each.mask, each.call) for name, each in shown.threads.items()} == {
            each.name: (set(each.pending), each.mask, each.call.name if each.call else "") for each in process.threads
        } or not process.alive
        assert set(shown.pending) == set(process.pending)


def test_a_long_lab_can_be_seen_at_any_step_but_not_changed():
    sandbox = Sandbox(lab("block main RTMIN;" + "send RTMIN;" * 2500))
    for at in (2501, 999, 1000, 1001, 2000):
        sandbox.go(at)
        assert sandbox.state().pending["SIGRTMIN"] == at - 1
    with pytest.raises(InputError, match="only in its file"):
        sandbox.undo()
