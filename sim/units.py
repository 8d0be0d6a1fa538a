"""Time is kept in whole microseconds, so that two things at one instant tie exactly."""

Micros = int

MILLISECOND: Micros = 1_000
SECOND: Micros = 1_000_000
# This is later than anything can happen (31 years), and still exact as a JSON number. Test for it with `>= NEVER`,
# because a sum that includes it goes past it.
NEVER: Micros = 10**15


def to_seconds(time: Micros | None) -> float | None:
    return None if time is None else time / SECOND


def show_time(time: Micros) -> str:
    """Write a time for people to read: "25.6 s", or "0.004 s" where a tenth would hide it."""
    if time >= NEVER:
        return "∞"
    digits = 3 if 0 < abs(time) < 100 * MILLISECOND else 1
    return f"{time / SECOND:.{digits}f} s"
