"""The first lines of a tuning. Whoever reads no further must not be misled, so nothing that went wrong is left out."""

from collections.abc import Iterator
from typing import NamedTuple

from sim.whatif.tune import Answer, Tuning
from sim.whatif.tune.trials import ConfirmedClass
from tui.budget.figures import at_most, percent, seconds
from tui.text import say
from tui.text.labels import loss_counts, losses_line


class MarkedLine(NamedTuple):
    outcome: str  # This is a key of MARKS, or empty for a line that explains the one before.
    text: str


def lines(tuning: Tuning) -> Iterator[MarkedLine]:
    answer = tuning.answer
    if answer is None:
        yield MarkedLine(tuning.verdict, _no_answer(tuning))
        return
    settings = ", ".join(f"{key} = {value}" for key, value in answer.set.items())
    if answer.untested:
        yield from (MarkedLine(tuning.verdict, say("budget.inconclusive", why=each)) for each in answer.untested)
        yield MarkedLine("", say("budget.unproven", settings=settings))
    elif tuning.obstacle:
        yield MarkedLine(tuning.verdict, say("budget.dies-at-once"))
        yield MarkedLine("", say("budget.stopgap", settings=settings))
    else:
        yield MarkedLine(tuning.verdict, settings)
    yield from _harm(answer)
    if answer.least_grace < answer.scenario.pod.grace:
        yield MarkedLine("", say("budget.least", grace=seconds(answer.least_grace)))


def _no_answer(tuning: Tuning) -> str:
    if tuning.verdict == "inconclusive":
        return say("budget.none-shown")
    return say("budget.none-held", keys=", ".join(tuning.held)) if tuning.held else say("budget.none")


def _harm(answer: Answer) -> Iterator[MarkedLine]:
    _, totals, classes = answer.confirmation
    if totals.requests.sent:
        losses = losses_line(totals.ways_lost(), totals.requests.sent)
        yield MarkedLine("", say("budget.in-runs", runs=totals.runs, losses=losses))
    elif totals.had_work:
        yield MarkedLine("", say("budget.only-jobs", runs=totals.runs))
    if losing := [name for name, each in classes.items() if each.lost]:
        worst = max(losing, key=lambda name: classes[name].share.value)
        yield MarkedLine("", _loses_most(worst, classes[worst]))
    for mishap in ("flush-lost", "sidecar-killed"):
        if count := totals.runs_with[mishap]:
            yield MarkedLine("", say(f"budget.still.{mishap}", count=count, runs=totals.runs))
    for check, count in totals.failed_checks.most_common():
        yield MarkedLine("fail", say("budget.still.check", check=check, count=count, runs=totals.runs))


def _loses_most(name: str, worst: ConfirmedClass) -> str:
    counts = loss_counts(worst.ways_lost)
    if worst.is_pessimistic:
        return say("budget.loses-at-most", name=name, share=at_most(worst.share), sent=worst.sent, counts=counts)
    key = "budget.loses-most-apart" if worst.own_runs else "budget.loses-most"
    return say(key, name=name, share=percent(worst.share.value), sent=worst.sent, counts=counts)
