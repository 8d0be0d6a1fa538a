"""Runs a scenario on real processes, unless this machine cannot play it in time."""

from sim.callbacks import OnProgress
from sim.model.pod import simulate
from sim.protocol.runtimes import GO_EXIT_CODE, LAUNCHER_EXIT_CODE
from sim.real import capacity
from sim.real.namespace import NoNamespace, require_linux
from sim.scenario.schema import Scenario
from sim.scenario.settings import change
from sim.trace.events import Kind
from sim.trace.trace import Trace
from sim.units import SECOND


def run_real(scenario: Scenario, speed: float = 1, on_progress: OnProgress | None = None) -> Trace:
    """Play the scenario on real processes, `speed` times as fast as it is written.

    `on_progress(done, total)` gets scenario seconds, and may raise to cancel the run.

    On a host with no namespaces, the trace's scenario has `pod.share_pid_namespace` set, since that is what really ran.
    """
    capacity.check_speed(speed)
    require_linux()
    from sim.real.pod import play  # its imports need Linux

    forecast = simulate(scenario)
    capacity.make_room(forecast, speed)
    total = max(1, forecast.end) / SECOND
    try:
        trace = play(scenario, speed, lambda now: on_progress and on_progress(min(now / SECOND, total), total))
    except NoNamespace:
        if (on_the_host := _without_pid_1(forecast)) is None:
            raise
        return run_real(on_the_host, speed, on_progress)
    capacity.refuse_if_mistimed(trace, forecast)
    return trace


def _without_pid_1(forecast: Trace) -> Scenario | None:
    """The same pod with an entry point that is not PID 1, if no rule for PID 1 plays a part in the run."""
    by_pid_1 = [sent for sent in forecast.all(Kind.SIGNAL_SENT) if sent.detail == "kernel"]
    by_pid_1 += [dropped for dropped in forecast.all(Kind.SIGNAL_DROPPED) if dropped.detail == "pid-1"]
    # npm and Go send themselves a signal, which only PID 1 survives.
    by_pid_1 += [
        each for each in forecast.all(Kind.CONTAINER_EXITED) if each.value in (LAUNCHER_EXIT_CODE, GO_EXIT_CODE)
    ]
    return None if by_pid_1 else change(forecast.scenario, {"pod.share_pid_namespace": True})
