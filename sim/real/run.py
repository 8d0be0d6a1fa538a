"""A scenario on real processes."""

from collections.abc import Callable

from sim.model.pod import simulate
from sim.real import capacity
from sim.real.namespace import require_linux
from sim.scenario.schema import Scenario
from sim.trace.trace import Trace
from sim.units import SECOND


def run_real(
    scenario: Scenario, speed: float = 1, on_progress: Callable[[float, float], object] | None = None
) -> Trace:
    """`speed` scales every duration. `on_progress(done, total)` is in scenario seconds, and may raise to cancel."""
    capacity.check_speed(speed)
    require_linux()
    from sim.real.pod import play  # its imports need Linux

    forecast = simulate(scenario)
    capacity.make_room(forecast, speed)
    total = max(1, forecast.end) / SECOND
    trace = play(scenario, speed, lambda now: on_progress and on_progress(min(now / SECOND, total), total))
    capacity.refuse_if_mistimed(trace, forecast)
    return trace
