"""The values that a level lets the learner give to one setting."""

from typing import Any

from sim.course.level import Knob
from sim.errors import InputError, located
from sim.reading.names import quote
from sim.reading.values import Number, Value, as_number
from sim.scenario.durations import Duration
from sim.scenario.settings import Setting
from sim.scenario.writing import as_typed

MAX_STEPS = 1000


class KnobLimits(Value):
    """A setting's kind of value, narrowed to a knob's choices or range. The starting value is always allowed."""

    def __init__(self, setting: Setting, knob: Knob) -> None:
        self.setting, self.knob = setting, knob
        self._range: tuple[float, float] | None = None
        if knob.choices and knob.min is None and knob.max is None:
            self.offered = [setting.kind.read(choice) for choice in knob.choices]
            self.bounds = " | ".join(map(self.show, self.offered))
        elif not knob.choices and isinstance(setting.kind, Duration | Number):
            self._range = least, most = self._figure("min"), self._figure("max")
            self.offered = _steps(least, most, self._figure("step"))
            self.bounds = f"{self.show(least)} .. {self.show(most)}"
        else:
            raise InputError("error.level.knob-without-limits")
        if setting.held not in self.offered:
            self.offered.append(setting.held)
        # The arrow keys step through these. If the knob has a range, any other value in it can be typed.
        self.choices = tuple(map(self.show, self.offered))

    def _figure(self, name: str) -> float:
        with located(name):
            if (written := getattr(self.knob, name)) is None:
                raise InputError("error.value.missing")
            if (figure := as_number(self.setting.kind.read(written))) is None:
                raise InputError("error.duration.not-fixed")
        return figure

    def show(self, held: Any) -> str:
        return as_typed(self.write(held))

    def write(self, value: Any) -> Any:
        return self.setting.kind.write(value)

    def read(self, written: Any) -> Any:
        return self.admit(self.setting.kind.read(written))

    def admit(self, held: Any) -> Any:
        """Return a held value unchanged, or raise an InputError if it lies outside the limits."""
        in_range = self._range and isinstance(held, int | float) and self._range[0] <= held <= self._range[1]
        if not (in_range or held in self.offered):
            raise InputError("error.level.outside-limits", bounds=self.bounds, value=quote(self.show(held)))
        return held


def _steps(least: float, most: float, step: float) -> list[float]:
    if most < least or step <= 0 or (most - least) / step > MAX_STEPS:
        raise InputError("error.level.bad-step", limit=MAX_STEPS)
    return [least + step * number for number in range(int((most - least) // step) + 1)]
