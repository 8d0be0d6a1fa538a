"""Each answer is checked by a formula that sees only what the question states, so the question must state enough."""

from collections import Counter
from functools import cache
from math import floor
from random import Random
from types import SimpleNamespace

import pytest

from sim.course.drill.families import FAMILIES, make_question

CASES = 200


@cache
def questions(family):
    return [make_question(family, Random(seed)) for seed in range(CASES)]


class Given:
    """`given["hook"].hook` is a stated figure, and `given.kind("ack")` is "after" if `ack.after` is stated."""

    def __init__(self, question):
        self._facts = {fact.key.removeprefix("drill.given."): SimpleNamespace(**fact.values) for fact in question.given}

    def __contains__(self, fact):
        return fact in self._facts

    def __getitem__(self, fact):
        return self._facts[fact]

    def any(self, *facts):
        return next(self[fact] for fact in facts if fact in self)

    def kind(self, of):
        return next(fact.partition(".")[2] for fact in self._facts if fact.startswith(f"{of}."))


def answer_of(question):
    option = question.options[question.answer]
    return option.values.get("count", option.key.rpartition(".")[2])


def handler_runs(given):
    before = given["sent-unblocked"].count if "sent-unblocked" in given else 0
    blocked = given.any("sent-blocked", "sent-blocked-both")
    if given["one-thread-handles"].signal == "SIGRTMIN":
        return before + blocked.count + blocked.thread
    return before + 1 + ("sent-blocked-both" in given)


def which_thread(given):
    blocking = given["these-block"].threads.split(", ") if "these-block" in given else []
    every = ["main", "worker-1", "worker-2", "worker-3"]
    candidates = [given["sent-to-thread"].thread] if "sent-to-thread" in given else every
    return next((thread for thread in candidates if thread not in blocking), "nobody")


def interrupted_call(given):
    if "main-blocks" in given:
        return "untouched"
    resumable = given["main-waits"].call in ("read()", "recv()", "accept()", "waitpid()")
    return "restarts" if resumable and "sa-restart" in given else "eintr"


def signal_fate(given):
    if given["kubelet-sends"].signal == "SIGKILL":
        return "dies"
    if "asks-to-block" in given:
        return "pending"
    default = "dropped" if "lone-pid-1" in given else "dies"
    return {"handler": "handled", "ignore": "dropped", "default": default}[given.kind("action")]


def waiting_thread(given):
    if "all-block" in given or given["all-block-but"].thread == "worker-2":
        return "received"
    return "lost" if "is-pid-1" in given else "dies"


def entry_point(given):
    cut = dict.fromkeys(["init-script", "launcher", "trap-wait"], "cut")
    return (cut | {"script": "hangs", "shell-dash": "hangs"}).get(given.kind("entrypoint"), "drains")


def exit_code(given):
    for runtime, as_pid_1 in {"plain": "137", "go": "2", "jvm": "143"}.items():
        if f"no-signal-code.{runtime}" in given:
            return as_pid_1 if given.kind("place") == "pid-1" else "143"
    return "137" if "drains-without-deadline" in given and given["one-request"].left > given["grace"].grace else "0"


def wake_up(given):
    if "no-handler" in given:
        return "dies"
    restarted = "sa-restart" in given and given["idle-behind-init"].call in ("read", "accept")
    unseen = restarted or "retries-eintr" in given or "main-blocks" in given
    return "sleeps" if unseen and "handler.flag" in given else "wakes"


def handler_safety(given):
    if "handler.self-pipe" in given:
        return "never" if "pipe-blocks" in given and "runs-on-main" in given else "at-once"
    if not given["lock-held"].taken < given["signal-at"].at < given["lock-held"].released:
        return "at-once"
    return "never" if "runs-on-main" in given else "later"


def kill_time(grace, hook):
    return min(hook, grace) + max(2, grace - floor(min(hook, grace)))


def sigkill_time(given):
    return kill_time(given["grace"].grace, given.any("hook", "hook-fails").hook)


def exit_time(given):
    hook, children, flush = given["grace-and-hook"].hook, given["then-children"], given["then-flush"]
    drained = min(max(hook, given["one-request"].left), hook + given["deadline"].deadline)
    return drained + min(children.takes, children.limit) + min(flush.takes, flush.limit)


def time_to_drain(given):
    pod, worst = given["grace-and-hook"], given["worst-case"]
    return pod.grace - pod.hook - worst.wait - worst.flush - 1


def second_signal(given):
    again, deadline = given["signalled-twice"].again, given["deadline-then-exit"].deadline
    cut = {"ignore": deadline, "shorten": again, "restart": again + deadline}[given.kind("second")]
    return min(cut, given["one-request"].left)


def sidecar_signal(given):
    if "sidecar.ordinary" in given:
        return given["sidecar.ordinary"].hook
    return max(given["sidecar.native"].hook, given["grace-and-hook"].hook + given["app-needs"].takes)


def routing_stops(given):
    probe = given["probe"]
    unready, exits = probe.first + (probe.threshold - 1) * probe.period, given["unready-and-serving"].serves
    removed = {"deletion": 0, "readiness": unready, "exit": exits}[given.kind("removed-by")]
    return round(removed + given["lag"].lag, 1)


def how_many_lost(given):
    pod = given["grace-and-hook"]
    cut = min(pod.hook + given["deadline"].deadline, kill_time(pod.grace, pod.hook))
    return sum(group.values["many"] for group in vars(given["in-flight"]).values() if group.values["left"] > cut)


def late_request(given):
    admission = given.kind("admission")
    if given.any("direct-get", "proxied-get").at < given[f"admission.{admission}"].at:
        return "completed"
    end = {"close": "refused", "reject": "rejected", "stop-accepting": "reset"}[admission]
    retries = "retry.status" in given or ("retry.connect" in given and end == "refused")
    return "retried" if retries and "proxied-get" in given else end


def job_fate(given):
    takes, kill, policy = given["job"].takes, given["killed-at"].at, given.kind("on-stop")
    leased = "ack.after" in given
    too_long = policy == "finish-or-release" and takes + leased > given[f"on-stop.{policy}"].deadline
    if policy == "abandon" or too_long or kill < takes:
        return "redelivered" if leased else "lost"
    if leased and kill < takes + 1:
        return "redelivered" if "keyed" in given else "duplicated"
    return "completed"


def child_fate(given):
    if "forgets" in given:
        return "by-kernel"
    if "mask-kept" in given or given["one-child"].takes > given["forwards"].limit:
        return "by-app"
    return "reaped" if "reaps" in given else "zombie"


def forced_kill(given):
    if "usual-log" in given:
        return "no-signal"
    comes_next = {"shutdown-began": "slow-drain", "drained": "stuck-child", "flush-started": "blocked-flush"}
    return comes_next[given["last-log"].line.key.rpartition(".")[2]]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_answer_follows_from_what_the_question_says(family):
    closed_form = globals()[family.replace("-", "_")]
    for question in questions(family):
        assert answer_of(question) == closed_form(Given(question)), question.given


@pytest.mark.parametrize("family", FAMILIES)
def test_no_fixed_guess_is_right_more_than_half_of_the_time(family):
    for guess in (answer_of, lambda each: each.answer, lambda each: len(each.options) - each.answer):
        assert max(Counter(map(guess, questions(family))).values()) <= CASES / 2


@pytest.mark.parametrize("family", FAMILIES)
def test_the_options_differ_and_every_place_is_right_at_times(family):
    for question in questions(family):
        assert len(set(map(repr, question.options))) == len(question.options) >= 3
    most = max(len(question.options) for question in questions(family))
    assert {question.answer for question in questions(family)} == set(range(most))
