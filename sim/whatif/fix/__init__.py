"""A fix is offered only after the model has run with it, on the same traffic."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sim.analysis.causes import Subject, resolve, why
from sim.analysis.checks import CHECKS, failed_checks
from sim.analysis.outcomes import child_ends, job_outcomes
from sim.analysis.vantage import vantage_of
from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError
from sim.model.pod import simulate
from sim.scenario.limits import check_whole
from sim.scenario.settings import change
from sim.trace.requests import Request
from sim.trace.trace import Trace
from sim.whatif.fix.remedies import Changes, remedies

MOST_STEPS = 5


class Fix(NamedTuple):
    changes: Changes  # The keys are dotted, as `--set` takes them.
    trace: Trace  # This is the model's run with those changes.
    still_fails: list[str]

    def only_buys_time(self, before: Trace) -> bool:
        """No check fails with or without this fix, so it mends no fault and only gives the work longer."""
        return not (self.still_fails or failed_checks(before))


def find_fix(trace: Trace, subject: Subject, on_progress: OnProgress = ignore_progress) -> Fix | None:
    """Return a fix, or None if none is needed or none works. A probe gets none, as the model cannot run its server.

    `on_progress(done, total)` is called before each step, and may raise to stop the search.
    """
    subject = resolve(trace, subject)
    if not vantage_of(trace).model_applies or not is_harmed(trace, subject):
        return None
    before = trace if trace.source == "model" else simulate(check_whole(trace.scenario))
    failing = failed_checks(before)
    attempt, best = Fix({}, before, failing), None
    problem: Subject | None = subject
    # One fault can hide another, so go on until the subject is well and nothing new fails.
    for step in range(MOST_STEPS):
        on_progress(step, MOST_STEPS)
        if problem is None or (better := _improve(attempt, problem)) is None:
            break
        attempt = better
        if is_harmed(attempt.trace, subject):
            problem = subject
        else:
            best = attempt if best is None or len(attempt.still_fails) < len(best.still_fails) else best
            problem = next((name for name in attempt.still_fails if name not in failing), None)
    return best


def find_fixes(trace: Trace) -> dict[str, Fix | None]:
    """Find a fix for each failed check. One fix often serves several checks, and is then run only once."""
    fixes: dict[str, Fix | None] = {}
    for name in failed_checks(trace):
        known = (fix for fix in fixes.values() if fix and name not in fix.still_fails)
        fixes[name] = next(known, None) or find_fix(trace, name)
    return fixes


def is_harmed(trace: Trace, subject: Subject) -> bool:
    if isinstance(subject, Request):
        # For a request that was cut off, a defined answer at the deadline is repair enough.
        tolerated = None if subject.end == "cancelled" else "cancelled"
        return any(each.lost and each.end != tolerated for each in _same_request(trace, subject))
    if subject in CHECKS:
        return CHECKS[subject](trace).verdict == "fail"
    if job := job_outcomes(trace).get(subject):
        return job.lost or job.duplicated > 0
    return child_ends(trace).get(subject, "reaped") != "reaped"


def _same_request(trace: Trace, request: Request) -> list[Request]:
    return [each for each in trace.unserved if each.number == request.number and each.traffic == request.traffic]


def _improve(current: Fix, problem: Subject) -> Fix | None:
    """Return the first remedy that ends the problem, or else the first after which it has other causes."""
    causes, moved = _settings_behind(current.trace, problem), None
    for attempt in _attempts(current, causes):
        if not is_harmed(attempt.trace, problem):
            return attempt
        if moved is None and _settings_behind(attempt.trace, problem) != causes:
            moved = attempt
    return moved


def _settings_behind(trace: Trace, problem: Subject) -> list[str]:
    """Return the settings that the problem's causes name, with the root cause first."""
    if isinstance(problem, Request):
        problem = next(iter(_same_request(trace, problem)), problem)
    return list(dict.fromkeys(link.setting for link in reversed(why(trace, problem)) if link.setting))


def _attempts(current: Fix, causes: list[str]) -> Iterator[Fix]:
    scenario = current.trace.scenario
    named = [scenario.fix] if scenario.fix else []
    for changes in [*named, *remedies(current.trace, causes)]:
        with suppress(InputError):  # A remedy may lie outside a key's bounds, and is then skipped.
            if (changed := change(scenario, changes)) != scenario:
                trace = simulate(changed)
                yield Fix(current.changes | changes, trace, failed_checks(trace))
