"""What a strong candidate would say about one case, as a short answer and as a full one."""

from functools import lru_cache

from sim.analysis.outcomes import count_requests
from sim.course.interview.case import Case
from sim.message import Message
from sim.trace.events import POD, Kind
from sim.units import show_time

# The points that the 30-second answer should make. Only the candidate can tell whether they made them.
SPOKEN_POINTS = ("arrives", "handler", "admission", "drain", "jobs", "children", "budget", "proof")


def short_answer(case: Case) -> Message:
    deadline = case.model_design()["service.drain_deadline"]
    return Message("interview.answer.short", signal=case.stop_signal, deadline=deadline, grace=case.grace)


# This runs the model, and a screen asks for it again each time that it lays out the page.
@lru_cache(maxsize=1)
def full_answer(case: Case) -> dict[str, Message]:
    """A paragraph for each part of the exit. The last one quotes the model's run of the design."""
    design = case.model_design()
    serves, deadline = design["service.keep_serving"], design["service.drain_deadline"]
    limits = {"wait": design["children.wait_limit"], "flush": design["service.flush_limit"]}
    trace = case.model_run()
    counts = count_requests(trace)
    lateness = "retried" if case.retry != "none" else "lagging" if case.lag >= case.hook else "covered"
    values: dict[str, dict[str, object]] = {
        "delivery": {"signal": case.stop_signal},
        "handler": {"runtime": _part(f"runtime.{case.runtime}")},
        "admission": {
            "routing": _part(f"routing.{lateness}", lag=case.lag, hook=case.hook),
            "closing": _part("closing.later" if serves else "closing.at-once", serves=serves),
            "connections": _part(f"connections.{case.connections}"),
        },
        "drain": {"deadline": deadline, "upload": case.upload},
        "jobs": {"job": case.job},
        "finalizing": limits,
        "budget": {"hook": case.hook, "deadline": deadline, "grace": case.grace, **limits},
        "evidence": {
            "exit": show_time(trace.all(Kind.CONTAINER_EXITED, POD)[0].at),
            "losses": _part("losses.some" if counts["lost"] else "losses.none", **counts),
        },
    }
    return {part: _part(f"full.{part}", **figures) for part, figures in values.items()}


def _part(key: str, /, **values: object) -> Message:
    return Message(f"interview.answer.{key}", **values)
