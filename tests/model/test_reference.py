"""The model's fast request path, held equal to a plain server with one SimPy process for each request."""

from collections import Counter

import sim
from tests.model.reference import pod
from tests.model.reference.compare import events, rows
from tests.model.reference.scenarios import choices, scenario
from tests.model.reference.situations import situations
from tests.running import run

SEEDS = range(1000)
LEAST_RUNS = 5

SITUATIONS = [
    "waited in the backlog",
    "waited on an open connection",
    "moved up after a cut",
    *[f"{end} in the backlog" for end in ("reset", "refused", "rejected")],
    *[f"{end} while waiting for a worker" for end in ("cancelled", "reset", "completed")],
    "a pool ran dry",
    "met a closed connection",
    "came on an open connection after its proxy knew",
    *[f"a pool was used after a {end} request" for end in ("completed", "cancelled", "failed", "rejected")],
    "completed by streams-ended",
    "a begun stream was reset",
    "a waiting stream was reset",
    "a stream outlived the end of streams",
    *[f"{end} by deadline-reached" for end in ("cancelled", "reset")],
    *[f"failed by {cause}" for cause in ("dependencies-closed", "container-exited")],
    *[f"refused by {cause}" for cause in ("admission-closed", "process-exited")],
    *[f"reset by {cause}" for cause in ("admission-closed", "idle-connections-closed", "process-exited")],
    "the drain ended with its last piece of work",
    *[
        f"{one} tied with {other}"
        for one in ("an arrival", "a completion")
        for other in ("admission-closed", "idle-connections-closed", "deadline-reached")
    ],
    "an arrival tied with a completion",
    "an arrival tied with the exit",
    "a completion tied with SIGKILL",
    *[f"arrivals in the drain with admission = {mode}" for mode in choices("service.admission")],
    *[f"arrivals in the drain with removed_by = {mode}" for mode in choices("routing.removed_by")],
    *[f"an open connection used in the drain with keep_alive = {mode}" for mode in choices("service.keep_alive")],
    *[f"second_signal = {policy}" for policy in choices("service.second_signal")],
    *[
        f"{kind} {end} under retry = {policy}"
        for kind in ("idempotent", "other")
        for end in ("refused", "reset", "rejected", "cancelled", "failed")
        for policy in choices("routing.retry")
    ],
]


def test_every_request_and_event_is_the_same_as_with_the_reference_server():
    for seed in SEEDS:
        played = scenario(seed)
        model, reference = sim.simulate(played), pod.simulate(played)
        assert rows(model) == rows(reference), f"seed {seed}"
        assert events(model) == events(reference), f"seed {seed}"


def test_the_sample_goes_through_every_situation_several_times():
    runs = Counter(situation for seed in SEEDS for situation in situations(pod.simulate(scenario(seed))))
    assert {situation: runs[situation] for situation in SITUATIONS if runs[situation] < LEAST_RUNS} == {}


def test_connections_are_left_stale_when_one_instants_sigkills_end_the_sidecar_and_then_the_app():
    # The sidecar's death fails the request, and that answer frees its connection. The app's death then closes it.
    changes = {
        "pod.grace": 2,
        "routing": {"propagation": 3, "notices_close": "never"},
        "traffic.a": {"connection": "keep-alive", "in_flight": 1, "idle_connections": 0, "rate": 5, "duration": 60},
        "service": {"handler": "none"},
        "sidecar": {"kind": "ordinary", "exit_takes": "never"},
    }
    model = run(changes)
    assert next(request for request in model.requests if request.sent_at > 2e6).end == "reset"
    assert rows(model) == rows(pod.simulate(model.scenario))
