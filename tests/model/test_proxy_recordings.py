"""The model's retry rule against what a real nginx and a real HAProxy sent to another backend.

The model and real runs share that rule, so neither can check it in the other. For each recorded row, a whole run makes
a pod fail in the same way, and every request that meets the failure must be retried just as the real one was.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import pytest

from sim.trace.requests import Request
from tests.model.recordings import STORED, read_recording
from tests.running import run

# The value of `routing.retry` for each recorded set-up.
RETRY = {
    "nginx-default": "idempotent",
    "nginx-http_503": "status",
    "nginx-http_503-non_idempotent": "any-method",
    "haproxy-default": "none",
    "haproxy-redispatch": "connect",
    "haproxy-retry-all": "any-method",
}
IDEMPOTENT = {"GET": True, "PUT": True, "POST": False}


class Failure(NamedTuple):
    settings: dict
    met_by: Callable[[Request], bool]


# Requests keep coming after the signal, and the flush keeps the app alive to meet them.
LATE_ARRIVALS = {
    "traffic.api": {"in_flight": 0, "rate": 20, "duration": "10ms"},
    "routing.propagation": 1,
    "service.flush": 0.5,
}
KILLED_AT_WORK = {"traffic.api": {"in_flight": 3, "duration": 60}, "service.handler": "none"}
CUT_OFF = Failure(KILLED_AT_WORK, lambda request: request.end == "reset" and request.started_at is not None)

FAILURES = {
    "refused": Failure(LATE_ARRIVALS | {"service.admission": "close"}, lambda request: request.end == "refused"),
    "backlog-reset": Failure(
        LATE_ARRIVALS | {"service.admission": "stop-accepting"},
        lambda request: request.end == "reset" and request.accepted_at is None,
    ),
    "reset": CUT_OFF,
    "closed": CUT_OFF,  # the model does not tell FIN from RST, and these rows show that the proxies do not either
    "503": Failure(LATE_ARRIVALS | {"service.admission": "reject"}, lambda request: request.end == "rejected"),
    "half-answer": Failure(KILLED_AT_WORK | {"traffic.api.connection": "stream"}, CUT_OFF.met_by),
    "stale-keep-alive": Failure(
        LATE_ARRIVALS
        | {"traffic.api.connection": "keep-alive", "service.keep_alive": "silent", "routing.notices_close": 1},
        lambda request: request.end == "reset" and request.reused and request.accepted_at is None,
    ),
}


@cache
def model_retries(retry, failure, idempotent):
    """The set of answers, over all the requests of a run that met the failure. It is empty if none did."""
    settings, met_by = FAILURES[failure]
    trace = run(settings | {"routing.retry": retry, "traffic.api.idempotent": idempotent})
    return {request.retried for request in trace.requests if met_by(request)}


def retry_for(row):
    """A scenario has no late bodies. HAProxy keeps no copy of such a request, so it retries only a refusal."""
    if row["config"] == "haproxy-retry-all" and row["body"] == "late":
        return "connect"
    return RETRY[row["config"]]


def recorded_rows():
    return read_recording("proxy", "retries")["rows"]


@pytest.mark.parametrize(("config", "failure"), list(product(RETRY, FAILURES)))
def test_the_model_retries_what_the_proxy_did(config, failure):
    rows = [row for row in recorded_rows() if (row["config"], row["failure"]) == (config, failure)]
    assert {row["method"] for row in rows} == set(IDEMPOTENT)
    for row in rows:
        really_retried = row["seen_by_healthy"] > 0
        assert model_retries(retry_for(row), failure, IDEMPOTENT[row["method"]]) == {really_retried}, row


def test_a_client_that_splits_its_requests_got_the_rule_in_between():
    """Whether HAProxy had the whole request was a race in this recording. `all-errors` is how that race went."""
    rows = read_recording("proxy", "split-requests", STORED)["rows"]
    assert {row["failure"] for row in rows} == set(FAILURES)
    for row in rows:
        really_retried = row["seen_by_healthy"] > 0
        assert model_retries("all-errors", row["failure"], IDEMPOTENT[row["method"]]) == {really_retried}, row


def test_every_row_is_accounted_for():
    assert {(row["config"], row["failure"]) for row in recorded_rows()} == set(product(RETRY, FAILURES))


def test_a_request_is_lost_to_its_client_exactly_when_it_is_not_retried():
    """The model counts losses in this way. A 200 from the failing backend would mean that a trial tested nothing."""
    assert [row for row in recorded_rows() if (row["status"] == 200) != (row["seen_by_healthy"] > 0)] == []
