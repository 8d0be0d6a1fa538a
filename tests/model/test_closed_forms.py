"""Counts against theory, within four standard deviations."""

from math import exp, log, sqrt
from statistics import NormalDist, fmean

import pytest

from tests.benchmarks import plain_simpy
from tests.running import run, summary


def near(count, expected):
    return abs(count - expected) < 4 * sqrt(expected)


def test_refused_is_the_rate_times_the_gap():
    result = summary({"traffic.a.rate": 2000, "routing.propagation": 5, "service.keep_serving": 2})
    assert near(result["requests"]["refused"], 2000 * 3)


def test_each_proxy_adds_its_own_gap():
    trace = run({"traffic.a.rate": 4000, "routing.proxies": 4, "routing.propagation": {"min": 0, "max": 4}})
    gaps = [event.at / 1e6 for event in trace.events if event.kind == "proxy-caught-up"]
    assert near(len(trace.unserved), 1000 * sum(gaps))


@pytest.mark.parametrize(
    ("duration", "tail"),
    [
        ({"mean": 10}, exp(-2.5)),
        ({"min": 0, "max": 40}, 15 / 40),
        ({"median": 2, "p99": 40}, 1 - NormalDist(log(2), log(20) / 2.326348).cdf(log(25))),
    ],
)
def test_cancelled_is_the_tail_past_the_deadline(duration, tail):
    result = summary({"traffic.a.in_flight": 50_000, "traffic.a.duration": duration})
    assert near(result["requests"]["cancelled"], 50_000 * tail)


def test_one_worker_is_an_m_m_1_queue():
    traffic = {"rate": 50, "duration": {"mean": "10ms"}}
    trace = run(
        {"traffic.a": traffic, "service.concurrency": 1, "pod.grace": 1100, "pod.pre_stop": 1001}
        | {"routing.propagation": 1000}
    )
    assert fmean(each.ended_at - each.sent_at for each in trace.requests) == pytest.approx(1e6 / (100 - 50), rel=0.06)


def test_the_benchmarks_job_is_the_baselines_job():
    ours = summary(
        {"pod.pre_stop": 5, "routing.propagation": 6, "service.drain_deadline": 20}
        | {"traffic.a": {"in_flight": 8000, "rate": 2000, "duration": {"median": 2, "p99": 40}}}
    )["requests"]
    theirs = [state for _, _, state in plain_simpy.run(8000, 2000, 0)]
    for end in ("completed", "cancelled", "refused"):
        assert abs(ours[end] - theirs.count(end)) < 4 * sqrt(2 * ours[end])
