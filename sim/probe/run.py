"""Probing a server, with one scenario or with the named trials.

server = Server(("python", "server.py"), port=8000, path="/work?ms={ms}")
report = run_trials(server, {"pod.grace": "3s"})
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from sim.analysis.probe.observations import Observations
from sim.errors import located
from sim.message import Message
from sim.probe import trials
from sim.probe.control import Control, run_control
from sim.probe.limits import make_room
from sim.probe.report import Report, Result
from sim.probe.server import Server
from sim.probe.trials import CONTROL, NAMES, TRIALS
from sim.reading.names import choose
from sim.real.namespace import require_linux
from sim.scenario.schema import Scenario
from sim.trace.trace import Trace

# This is called with the name of the running trial, the number of trials done, and the total.
OnTrialProgress = Callable[[str, float, float], object]


def run_scenario(server: Server, scenario: Scenario, on_progress: OnTrialProgress = lambda *_: None) -> Report:
    """Make a control run, and then play the scenario's pod, routing, traffic and signals against the server."""
    scenario = trials.around_the_app(scenario)
    control = _begin(server, [scenario], lambda: on_progress(CONTROL, 0, 1))
    trace = _stop(server, scenario, lambda share: on_progress(scenario.name, share, 1))
    seen = Observations(trace)
    tested = seen.running_at(seen.signalled_at) or any(each.sent_at > seen.signalled_at for each in trace.requests)
    lack = None if tested else Message("evidence.requests.none-in-flight")
    return Report(server, scenario, control, [Result(scenario.name, trace, lack)])


def run_trials(
    server: Server,
    changes: Mapping[str, Any] | None = None,
    only: Sequence[str] = (),
    on_progress: OnTrialProgress = lambda *_: None,
) -> Report:
    """Run the trials one after the other, since they share a port.

    The control always runs. A trial is left out if an earlier failure makes it pointless, unless `only` names it.
    """
    with located("--trial"):
        chosen = [choose(name.strip(), NAMES) for name in only]
    base = trials.base_of(changes or {})
    scenarios = {name: trials.scenario_of(name, base) for name in TRIALS if name in chosen or not chosen}
    total = 1 + len(scenarios)
    control = _begin(server, [base, *scenarios.values()], lambda: on_progress(CONTROL, 0, total))
    results: dict[str, Result] = {}

    def advance(share: float) -> None:
        on_progress(list(scenarios)[len(results)], 1 + len(results) + share, total)

    for name, scenario in scenarios.items():
        if reason := _reason_to_skip(name, server, {} if chosen else results):
            results[name] = Result(name, None, reason)
        else:
            advance(0)
            trace = _stop(server, scenario, advance, TRIALS[name].silent)
            results[name] = Result(name, trace, TRIALS[name].lacks(Observations(trace)))
    return Report(server, base, control, list(results.values()))


def _begin(server: Server, scenarios: list[Scenario], announce: Callable[[], object]) -> Control:
    require_linux()
    in_flight = max(make_room(each) for each in scenarios)
    announce()
    return run_control(server, in_flight, pid1=not scenarios[0].pod.share_pid_namespace)


def _stop(server: Server, scenario: Scenario, advance: Callable[[float], object], silent: bool = False) -> Trace:
    from sim.probe.stop import stop_once  # imported late, because it needs Linux

    return stop_once(server, replace(scenario, title=server.program), advance, silent=silent)


def _reason_to_skip(name: str, server: Server, earlier: dict[str, Result]) -> Message | None:
    if TRIALS[name].needs_duration and not server.sets_duration:
        return Message("evidence.trial.no-gap", gap="{ms}")
    for trial, check in TRIALS[name].pointless_after:
        if trial in earlier and check in earlier[trial].failures:
            return Message("evidence.trial.pointless", trial=trial, check=check)
    return None
