"""Estimates as people read them. Bounds are rounded outward, so none claims more than was shown."""

from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from math import inf
from typing import Any

from sim.reading.names import printable
from sim.scenario.writing import as_typed
from sim.units import NEVER, SECOND
from sim.whatif.sweep.confidence import Estimate

Format = Callable[[float, str], str]


def amount(value: float, rounding: str = ROUND_HALF_UP) -> str:
    """Write three digits, or two for a number below 1, but always all that stand before the point."""
    exact = Decimal(f"{value:.7g}")
    last_digit = min(0, exact.adjusted() - (2 if value >= 1 else 1))
    return f"{exact.quantize(Decimal(1).scaleb(last_digit), rounding).normalize():,f}"


def percent(share: float, rounding: str = ROUND_HALF_UP) -> str:
    return amount(100 * share, rounding) + "%"


def seconds(time: float, rounding: str = ROUND_HALF_UP) -> str:
    return "∞" if time >= NEVER else amount(time / SECOND, rounding) + " s"


def at_most(estimate: Estimate, show: Format = percent) -> str:
    return "?" if estimate.high == inf else show(estimate.high, ROUND_CEILING)


def bounds(estimate: Estimate, show: Format = amount) -> str:
    low = show(estimate.low, ROUND_FLOOR).removesuffix("%").removesuffix(" s")
    return f"({low}–{at_most(estimate, show)})"


def bounded(estimate: Estimate, show: Format = amount) -> str:
    return f"{show(estimate.value, ROUND_HALF_UP)} {bounds(estimate, show)}"


def on_one_line(written: Any) -> str:
    """Write a setting's value on one line, as `--set` takes it."""
    return " ".join(printable(as_typed(written)).split())
