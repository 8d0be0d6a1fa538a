"""What can be seen of a lab from outside. The model and real threads report in the same terms."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sim import linux
from sim.linux import Signal


class Handled(NamedTuple):
    thread: str
    signal: Signal


class Returned(NamedTuple):
    thread: str
    call: str
    result: str  # ok, EINTR, or the signal that sigwait or a signalfd gave


class Seen(NamedTuple):
    """What can be seen once a step has settled.

    Real threads run side by side, so `handled` and `returned` are sorted by thread name and not by time.
    """

    handled: tuple[Handled, ...]
    returned: tuple[Returned, ...]
    pending: dict[str, list[Signal]]  # for the process and each thread, where it is not empty
    stopped: bool
    killed_by: Signal | None


def in_order(signals: Iterable[Signal]) -> list[Signal]:
    return sorted(signals, key=linux.NUMBERS.__getitem__)


def result_of(steps: Sequence[Seen], owners: Iterable[str]) -> dict[str, Any]:
    """The JSON result of a lab. `owners` names everything that has a pending set: the process and each thread."""
    numbered = list(enumerate(steps, 1))
    pending = steps[-1].pending if steps else {}
    return {
        "handled": [{"step": number, **each._asdict()} for number, seen in numbered for each in seen.handled],
        "returned": [{"step": number, **each._asdict()} for number, seen in numbered for each in seen.returned],
        "pending": {owner: pending.get(owner, []) for owner in owners},
        "killed_by": steps[-1].killed_by if steps else None,
    }
