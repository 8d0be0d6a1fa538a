"""The rules that the model and the real processes share, each by itself. A real run cannot check these."""

import pytest

import sim
from sim.protocol.jobs import at_the_deadline, when_fetching_stops
from sim.protocol.kubelet import run_hook
from sim.protocol.shutdown import Command, Input, Shutdown, Step
from sim.scenario.schema import Jobs, Scenario
from sim.units import NEVER, SECOND


@pytest.mark.parametrize(
    ("takes", "fails_after", "ends_at", "result"),
    [
        (5, None, 5, "done"),
        (30, None, 30, "done"),
        (31, None, 30, "overran"),
        (5, 6, 5, "done"),
        (5, 5, 5, "failed"),
        (40, 2, 2, "failed"),
        (40, 35, 30, "overran"),
    ],
)
def test_how_a_hook_ends_in_30_seconds_of_grace(takes, fails_after, ends_at, result):
    hook = run_hook(30 * SECOND, takes * SECOND, fails_after * SECOND if fails_after else NEVER)
    assert hook == (ends_at * SECOND, result)


@pytest.mark.parametrize(
    ("on_stop", "ack", "if_it_fits", "if_it_does_not", "at_deadline"),
    [
        ("finish-or-release", "after", "carry-on", "release", "release"),
        ("finish-or-release", "before", "carry-on", "abandon", "abandon"),
        ("finish", "after", "carry-on", "carry-on", "carry-on"),
        ("requeue", "before", "carry-on", "carry-on", "release"),
        ("abandon", "before", "abandon", "abandon", "abandon"),
    ],
)
def test_what_a_consumer_decides(on_stop, ack, if_it_fits, if_it_does_not, at_deadline):
    jobs = Jobs(on_stop=on_stop, ack=ack)
    assert when_fetching_stops(jobs, done_at=10, deadline=10) == if_it_fits
    assert when_fetching_stops(jobs, done_at=11, deadline=10) == if_it_does_not
    assert at_the_deadline(jobs) == at_deadline


def commands(changes):
    shutdown = Shutdown(sim.change(Scenario(), changes))
    inputs = (Input.SIGNAL, Input.SERVED_ENOUGH, Input.DRAINED, Input.CHILDREN_GONE, Input.FLUSHED)
    return [command for happened in inputs for command in shutdown.on(happened).commands]


POOLED, STREAM = {"traffic.a.connection": "keep-alive"}, {"traffic.a.connection": "stream"}


@pytest.mark.parametrize(
    ("changes", "gained", "lost"),
    [
        ({"service.fail_readiness": False}, [], [Command.FAIL_READINESS]),
        (POOLED, [Command.ANNOUNCE_CLOSE, Command.CLOSE_IDLE_CONNECTIONS], []),
        (POOLED | {"service.keep_alive": "silent"}, [Command.CLOSE_IDLE_CONNECTIONS], []),
        (POOLED | {"service.keep_alive": "keep"}, [], []),
        (STREAM, [Command.END_STREAMS], []),
        (STREAM | {"service.end_streams": False}, [], []),
        ({"jobs.heartbeat": "until-stop"}, [Command.STOP_HEARTBEATS], []),
        ({"service.admission": "open"}, [], [Command.CLOSE_ADMISSION]),
        ({"service.close_dependencies": "first"}, [Command.CLOSE_DEPENDENCIES_EARLY], [Command.CLOSE_DEPENDENCIES]),
        ({"children.forward": False}, [], [Command.SIGNAL_CHILDREN]),
    ],
)
def test_a_service_has_only_the_commands_that_its_settings_give_it(changes, gained, lost):
    plain, changed = commands({}), commands(changes)
    assert [each for each in changed if each not in plain] == gained
    assert [each for each in plain if each not in changed] == lost


def test_a_deadline_that_comes_after_the_drain_changes_nothing():
    shutdown = Shutdown(Scenario())
    for happened in (Input.SIGNAL, Input.SERVED_ENOUGH, Input.DRAINED):
        shutdown.on(happened)
    assert shutdown.on(Input.DEADLINE) is None
    assert shutdown.step is Step.REAPING
