"""Levels and attempts in words, for the screens and for `mark`."""

from collections.abc import Mapping

from sim.analysis.budget import Budget, budget_of
from sim.analysis.checks import Check
from sim.analysis.outcomes import count_losses, exit_code
from sim.course.challenge import Attempt, Challenge, Goal
from sim.course.claims import Claim
from sim.course.knob_limits import KnobLimits
from sim.course.level import Level
from sim.course.progress import Progress
from sim.course.prose import Prose
from sim.trace.trace import Trace
from sim.units import NEVER, SECOND
from tui.text import catalogue, language, say
from tui.text.labels import loss_counts, losses_line

# A goal about one of these facts is shown with the run's own count beside it.
_COUNTED = ("requests.", "jobs.")


def prose(words: Prose) -> str:
    """A level's text in the current language. It is joined into one line, so a teacher may break it anywhere."""
    return " ".join((getattr(words, language()) or words.en or words.zh).split())


def heading(level: Level) -> str:
    return f"{level.number} {prose(level.title)}".strip()


def claim_text(claim: Claim) -> str:
    return prose(claim) or ", ".join(map(str, claim.when))


def knob_label(limits: KnobLimits) -> str:
    return prose(limits.knob) or limits.setting.key


def meaning_of(limits: KnobLimits, held: object) -> str:
    """What a choice such as `script-exec` stands for, if its name does not say."""
    return catalogue(language(), "choice").get(f"{limits.setting.key}.{limits.show(held)}", "")


def _sum_of(budget: Budget) -> str:
    def figure(time: int) -> str:
        return "∞" if time >= NEVER else f"{time / SECOND:g}"

    terms = " + ".join(figure(time) for time in budget.parts.values() if time)
    return say("course.goal.sum", terms=terms or 0, spent=figure(budget.spent), grace=figure(budget.grace))


def goal_text(goal: Goal, trace: Trace | None) -> str:
    fact = goal.claim.when[0].fact
    if fact == "budget.left" and trace:
        return say("course.goal.now", goal=claim_text(goal.claim), now=_sum_of(budget_of(trace.scenario)))
    if fact == "requests.lost" and goal.measured and trace:
        return say("course.goal.now", goal=claim_text(goal.claim), now=loss_counts(count_losses(trace), brief=True))
    if fact.startswith(_COUNTED):
        return say("course.goal.now", goal=claim_text(goal.claim), now=goal.measured)
    if fact == "exit_at" and isinstance(goal.measured, float):
        return say("course.goal.now", goal=claim_text(goal.claim), now=f"{goal.measured:.1f} s")
    return claim_text(goal.claim)


def checks_goal(level: Level) -> str:
    """The goal that a level sets for the checks, or an empty string if it sets none."""
    if level.checks:
        return say("course.goal.named-checks", count=len(level.checks), first=level.checks[0])
    return say("course.goal.checks") if level.kind == "repair" and level.lab is None else ""


def evidence_of(checks: Mapping[str, Check]) -> list[str]:
    return [f"{name}: {say(check.evidence)}" for name, check in checks.items()]


def shortfalls(attempt: Attempt) -> list[str]:
    return evidence_of(attempt.unmet_checks) + [
        say("course.goal.missed", goal=goal_text(each, attempt.run.trace)) for each in attempt.goals if not each.met
    ]


def ending_of(trace: Trace) -> str:
    return say("course.ending", code=exit_code(trace), losses=losses_line(count_losses(trace), len(trace.requests)))


def changes_text(challenge: Challenge, held: Mapping[str, object]) -> str:
    changes = [(challenge.limits[key], value) for key, value in held.items() if value != challenge.start[key]]
    return ", ".join(f"{knob_label(limits)} → {limits.show(value)}" for limits, value in changes)


def chapter_title(chapter: str) -> str:
    return f"{chapter} · {say(f'course.chapter.{chapter}')}"


def standing(level: Level, progress: Progress) -> str:
    """The key in MARKS for a level that is solved, tried or new."""
    return "pass" if progress.has_solved(level.place) else "waiting" if level.place in progress.levels else "unsent"
