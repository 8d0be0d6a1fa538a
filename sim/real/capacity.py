"""Whether this machine can play a run in time. If it cannot, the run is refused, and the service is not blamed."""

from bisect import bisect_left

from sim.analysis.checks import failed_checks
from sim.analysis.compare import SAME_TIME_ON_THE_WALL
from sim.errors import InputError, Unsupported, located
from sim.message import Message
from sim.protocol.jobs import HEARTBEATS_PER_LEASE
from sim.scenario.distributions import average
from sim.trace.trace import Trace
from sim.units import SECOND, Micros, show_time

SLOWEST, FASTEST = 0.01, 100
MAX_CONNECTIONS = 10_000
MAX_CHILDREN = 100
MAX_A_SECOND = 2_000  # requests, jobs and heartbeats, in a second on the wall
MAX_WALL_SECONDS = 3600
_SPARE_FILES = 256


class Mistimed(Unsupported):
    """The run took place, but too late to judge the service by."""

    def __init__(self, trace: Trace, lateness: Micros) -> None:
        said = Message("error.real.late", late=show_time(lateness))
        super().__init__(said.key, **said.values)
        self.trace = trace


def check_speed(speed: float) -> None:
    if not SLOWEST <= speed <= FASTEST:
        with located("--speed"):
            raise InputError("error.real.bad-speed", least=SLOWEST, most=FASTEST)


def make_room(forecast: Trace, speed: float) -> None:
    """Refuse a run that is too large, and raise the limit on open files for one that is not.

    `forecast` is the model's run. It tells how large the real one will be, and no outcome is taken from it.
    """
    scenario = forecast.scenario
    if scenario.children.count > MAX_CHILDREN:
        raise Unsupported("error.real.too-many-children", limit=MAX_CHILDREN)
    if (seconds := forecast.end / SECOND / speed) > MAX_WALL_SECONDS:
        raise Unsupported("error.real.too-long", minutes=seconds / 60)
    if (rate := _work_a_second(forecast) * speed) > MAX_A_SECOND:
        raise Unsupported("error.real.too-fast", rate=rate, limit=MAX_A_SECOND)
    if (connections := _most_connections(forecast)) > MAX_CONNECTIONS:
        raise Unsupported("error.real.too-many-connections", count=connections, limit=MAX_CONNECTIONS)
    raise_file_limit(connections + connections // 4 + scenario.children.count + _SPARE_FILES)


def _work_a_second(forecast: Trace) -> float:
    scenario, jobs = forecast.scenario, forecast.scenario.jobs
    arriving = {request.traffic for request in forecast.requests if request.sent_at}
    each_consumer = 1 / max(1, average(jobs.duration) + jobs.ack_takes) + HEARTBEATS_PER_LEASE / jobs.lease
    return sum(scenario.traffic[name].rate for name in arriving) + jobs.consumers * each_consumer * SECOND


def _most_connections(forecast: Trace) -> int:
    scenario = forecast.scenario
    pooled = [each for each in scenario.traffic.values() if each.connection == "keep-alive"]
    idle = scenario.routing.proxies * sum(each.idle_connections for each in pooled)
    ends = sorted(request.ended_at for request in forecast.requests)
    open_then = (sent - bisect_left(ends, request.sent_at) for sent, request in enumerate(forecast.requests, 1))
    return idle + max(open_then, default=0)


def raise_file_limit(needed: int) -> None:
    """Allow `needed` open files, for this process and for those that it starts from now on."""
    import resource  # imported here because Windows does not have it

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= hard < needed:
        raise Unsupported("error.real.too-many-files", needed=needed, limit=hard)
    if 0 <= soft < needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def was_late(trace: Trace) -> bool:
    """Whether the run was later than the difference in time that a comparison tolerates."""
    taken = trace.measurement
    return taken is not None and taken.lateness > SAME_TIME_ON_THE_WALL * taken.speed


def refuse_if_mistimed(trace: Trace, forecast: Trace) -> None:
    """Refuse a run that was very late, or late with a failure that the model lacks: the machine may have caused it."""
    lateness = trace.measurement.lateness if trace.measurement else 0
    if lateness > SECOND or (was_late(trace) and set(failed_checks(trace)) - set(failed_checks(forecast))):
        raise Mistimed(trace, lateness)
