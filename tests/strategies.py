"""Random scenarios, in which any mistakes may meet."""

from hypothesis import strategies as st

import sim
from sim.scenario.schema import Scenario
from sim.scenario.settings import settings

_BASE = sim.change(Scenario(), {"traffic.a.rate": 1, "traffic.b.rate": 1})
# Whole and half seconds, so that ties are common.
times = st.integers(0, 24).map(lambda halves: halves / 2)
limits = times | st.just("never")
drawn = times | st.sampled_from([{"mean": 2}, {"min": 0, "max": 3}, {"median": 1, "p99": 15}])

_FIGURES = {
    "seed": st.integers(0, 1000),
    "pod.grace": st.integers(0, 15),
    "pod.pre_stop": limits,
    "pod.pre_stop_fails_after": limits,
    "routing.proxies": st.integers(1, 3),
    "routing.propagation": drawn,
    "routing.notices_close": limits,
    "service.handler_delay": times,
    "service.lock_taken_at": times,
    "service.keep_serving": limits,
    "service.concurrency": st.integers(0, 4),
    "service.backlog": st.integers(0, 4),
    "service.drain_deadline": limits,
    "service.flush": limits,
    "service.flush_limit": limits,
    "service.fast_signal": st.just("SIGHUP"),
    "service.graceful_signal": st.sampled_from(["SIGTERM", "SIGQUIT"]),
    "jobs.consumers": st.integers(0, 2),
    "jobs.duration": st.integers(1, 9),
    "jobs.lease": st.integers(1, 9),
    "jobs.ack_takes": times,
    "children.exit_takes": limits | drawn,
    "children.wait_limit": limits,
    "sidecar.pre_stop": limits,
    "sidecar.exit_takes": limits,
    "signals": st.lists(
        st.fixed_dictionaries({"at": times, "signal": st.sampled_from(["SIGTERM", "SIGTERM", "SIGHUP", "SIGKILL"])}),
        max_size=2,
    ),
    "faults": st.lists(
        st.fixed_dictionaries({"at": times, "kind": st.sampled_from(["child-hangs", "telemetry-down"])}), max_size=2
    ),
}
_CHOICES = {key: st.sampled_from(each.kind.choices) for key, each in settings(_BASE).items() if each.kind.choices}
_OPTIONS = _CHOICES | _FIGURES
_ALWAYS = {"children.count": st.integers(1, 2), "pod.grace": _FIGURES["pod.grace"], "jobs.consumers": st.integers(0, 2)}
for _name in "ab":
    _ALWAYS |= {
        f"traffic.{_name}.in_flight": st.integers(0, 6),
        f"traffic.{_name}.rate": st.integers(0, 6),
        f"traffic.{_name}.duration": drawn | st.just("never"),
        f"traffic.{_name}.idle_connections": st.integers(0, 2),
        f"traffic.{_name}.connection": _CHOICES[f"traffic.{_name}.connection"],
    }


@st.composite
def scenarios(draw):
    """Only a few keys leave their defaults. With all of them wrong, no shutdown would ever begin."""
    keys = draw(st.lists(st.sampled_from(sorted(_OPTIONS)), max_size=12, unique=True))
    return sim.change(_BASE, draw(st.fixed_dictionaries(_ALWAYS | {key: _OPTIONS[key] for key in keys})))
