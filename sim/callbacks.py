"""How long work tells its caller how far it has come."""

from collections.abc import Callable

# This is called with the work done so far and the total. It may raise an exception to cancel the work.
OnProgress = Callable[[float, float], object]


def ignore_progress(done: float, total: float) -> None:
    """Stand in where nobody watches the work."""
