import pytest

from sim.errors import InputError
from sim.lab import LabRun, Step, built_in_labs, make_lab, run_lab
from sim.lab.schema import MAX_THREADS
from tests.lab.linux_facts import FACTS
from tests.lab.notation import brief, lab
from tests.lab.random_labs import random_lab
from tui import text
from tui.lab.words import describe_seen, describe_step


@pytest.mark.parametrize("fact", FACTS)
def test_the_model_does_what_linux_does(fact):
    steps, expected = FACTS[fact]
    assert brief(run_lab(lab(steps)).result()) == expected


BUILT_IN = {
    "merge": "8 main:TERM",
    "real-time": ", ".join(["8 main:RTMIN"] * 5),
    "which-thread": "4 main:TERM, 6 worker-1:TERM, 7 worker-1:TERM, 9 worker-2:TERM, 11 worker-2:TERM",
    "two-slots": "7 main:TERM, 7 main:TERM",
    "inherited-mask": "5 early:TERM, 8 late:TERM",
    "eintr": "3 main:TERM, 3 main:read=EINTR",
    "sa-restart": "3 main:TERM, 4 main:read=ok",
    "sigwait": "6 waiter:sigwait=TERM, 8 waiter:sigwait=TERM",
    "forgot-to-block": "killed TERM",
    "hidden-bug": "6 waiter:sigwait=TERM, killed TERM",
    "ignored-and-blocked": "6 main:TERM",
    "eintr-without-handler": "5 worker:epoll_wait=EINTR",
    "delivery-order": "8 main:TERM, 8 main:INT, 8 main:HUP",
    "pid1": "3 main:TERM, killed KILL",
    "pid1-lost": "",
    "sigkill": "killed KILL",
}


def test_built_in_labs_show_what_their_titles_say():
    results = {each.name: brief(run_lab(each).result()) for each in built_in_labs()}
    assert {name: results[name] for name in BUILT_IN} == BUILT_IN


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ("spawn worker; block wroker TERM", "step 2: thread: 'wroker' is not known; did you mean 'worker'?"),
        ("send TERM ghost", "step 1: thread: 'ghost' is not known"),
        ("send KILL; block ghost TERM", "step 2: thread: 'ghost' is not known"),
        ("call main read; block main TERM", "step 2: 'main' is inside read"),
        ("call main read; action TERM ignore", "step 2: 'main' is inside read"),
        ("send STOP; spawn a", "step 2: the process is stopped"),
        ("wake main", "step 1: 'main' is in no call"),
        ("call main sigwait TERM; wake main", "step 2: 'main' waits for a signal"),
        ("spawn a; spawn A", "step 2: the name 'A' is taken"),
        ("spawn process", "step 1: the name 'process' is taken"),
        ("call main sigwait", "step 1: signal: is missing"),
        ("call main read TERM", "step 1: signal: has no meaning"),
        ("".join(f"spawn t{n};" for n in range(MAX_THREADS)), f"step {MAX_THREADS}: a lab has at most 100 threads"),
    ],
)
def test_an_impossible_step_is_refused_with_its_number(steps, problem):
    with pytest.raises(InputError) as refused:
        run_lab(lab(steps))
    assert str(refused.value).startswith(problem)


def test_a_refused_step_changes_nothing():
    run = run_lab(lab("call main read"))
    with pytest.raises(InputError):
        run.take(Step("spawn", name="a"))
    run.take(Step("wake"))
    run.take(Step("spawn", name="a"))
    assert brief(run.result()) == "2 main:read=ok"


def test_steps_after_death_do_nothing():
    run = run_lab(lab("block main INT; send INT; call main read; send TERM; spawn a; block a TERM; send KILL"))
    assert run.result() == {
        "handled": [],
        "returned": [],
        "pending": {"process": [], "main": []},
        "killed_by": "SIGTERM",
    }
    assert run.outcomes[-1].rule.key == "lab.rule.dead"


def test_a_lab_with_no_steps_has_a_result():
    assert brief(LabRun(make_lab([])).result()) == ""


@pytest.mark.parametrize(
    ("steps", "rule", "habit"),
    [
        ("block main TERM; send TERM", "Every thread blocks SIGTERM", None),
        ("block main TERM; send TERM; send TERM", "merges with the first", "merge"),
        ("block main RTMIN; send RTMIN; send RTMIN", "2 of SIGRTMIN now wait", None),
        ("action TERM handler; spawn a; send TERM", "Linux tries it first", "choice"),
        ("action TERM handler; spawn a; block main TERM; send TERM", "the handler runs once, on a", None),
        ("action TERM handler; call main read; send TERM", "as SA_RESTART is not set", None),
        ("action TERM handler true; call main read; send TERM", "sends main back into read", None),
        ("action TERM handler true; call main poll; send TERM", "in spite of SA_RESTART", "restart"),
        ("action TERM ignore; block main TERM; send TERM", "ignored but also blocked", "ignored"),
        ("call main epoll_wait; send STOP; send CONT", "though no handler ran", "eintr"),
        ("action INT handler; action HUP handler; send STOP; send INT; send HUP; send CONT", "2 handlers", "order"),
        ("pid1; send TERM", "PID 1 has no handler", "pid-1"),
        ("action KILL handler", "EINVAL", None),
    ],
)
def test_a_step_names_its_rule_and_whether_posix_promises_it(steps, rule, habit):
    last = run_lab(lab(steps)).outcomes[-1]
    assert rule in text.say(last.rule)
    assert (last.habit and last.habit.key) == (habit and f"lab.habit.{habit}")


@pytest.mark.parametrize(
    ("steps", "race"),
    [
        ("action TERM handler; spawn w; block w TERM; call w signalfd TERM; send TERM", "signalfd"),
        ("spawn w; block w TERM; call w signalfd TERM; send TERM", None),
        ("spawn a; block main TERM; call a epoll_wait; call main sigwait TERM; send TERM", "sigwait"),
        ("spawn a; block main TERM; call a poll; call main sigwait TERM; send TERM", None),
        ("action TERM handler; spawn a; send STOP; send TERM; send CONT", "continue"),
        ("action TERM handler; spawn a; block a TERM; send STOP; send TERM; send CONT", None),
    ],
)
def test_a_race_is_named(steps, race):
    last = run_lab(lab(steps)).outcomes[-1]
    assert (last.race and last.race.key) == (race and f"lab.race.{race}")


@pytest.mark.parametrize("language", text.LANGUAGES)
def test_every_step_of_random_labs_can_be_put_in_words(language):
    text.set_language(language)
    for seed in range(100):
        for outcome in run_lab(random_lab(seed)).outcomes:
            words = [describe_step(outcome.step), *describe_seen(outcome.seen)]
            words += [text.say(message) for message in (outcome.rule, outcome.habit) if message]
            assert all(words) and outcome.race is None
