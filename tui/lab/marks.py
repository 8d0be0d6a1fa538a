"""The glyphs that show what a step did."""

from sim.lab import StepResult
from sim.lab.results import Returned
from sim.trace.events import Kind
from tui.kit.marks import AMBER, GREEN, GREY, PURPLE, RED, Mark
from tui.text import say

HABIT = Mark("≈", PURPLE)
RACE = Mark("⇄", AMBER)

# The catalogue names each of these as `lab.mark.<kind>`.
EVENT_MARKS = {
    Kind.SIGNAL_PENDING: Mark("●", AMBER),
    Kind.SIGNAL_MERGED: Mark("=", AMBER),
    Kind.SIGNAL_DROPPED: Mark("∅", GREY),
    Kind.HANDLER_RAN: Mark("◆", GREEN),
    Kind.CALL_RETURNED: Mark("✓", GREEN),
    Kind.CALL_RESTARTED: Mark("↻", AMBER),
    Kind.CALL_INTERRUPTED: Mark("!", RED),
    Kind.PROCESS_STOPPED: Mark("‖", AMBER),
    Kind.PROCESS_EXITED: Mark("✕", RED),
}


def marks_of(outcome: StepResult) -> list[Mark]:
    # SIGCONT does its work as it is sent, so it would mislead to call it dropped.
    events = [each for each in outcome.events if (each.kind, each.signal) != (Kind.SIGNAL_DROPPED, "SIGCONT")]
    kinds = {Kind.SIGNAL_DROPPED if each.kind is Kind.SIGNAL_DISCARDED else each.kind for each in events}
    if kinds & {Kind.SIGNAL_TAKEN, Kind.PROCESS_EXITED}:
        # The signal was pending only for an instant.
        kinds.discard(Kind.SIGNAL_PENDING)
    return [mark for kind, mark in EVENT_MARKS.items() if kind in kinds]


def caveats_of(outcome: StepResult) -> list[tuple[Mark, str]]:
    return [(mark, say(caveat)) for mark, caveat in ((RACE, outcome.race), (HABIT, outcome.habit)) if caveat]


def mark_of_return(returned: Returned) -> Mark:
    return EVENT_MARKS[Kind.CALL_INTERRUPTED if returned.result == "EINTR" else Kind.CALL_RETURNED]
