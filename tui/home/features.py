"""Where the home screen leads. Each feature is imported when it is asked for, so the first frame waits for none."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textual.screen import Screen

from sim.trace.trace import Trace

if TYPE_CHECKING:
    from sim.course.progress import ProgressFile


class Features:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.screens: dict[str, Callable[[], Screen[Any]]] = {
            "watch": self._replay,
            "learn": self._course,
            "drill": self._drill,
            "interview": self._interview,
            "lab": self._lab,
        }

    @staticmethod
    def load() -> None:
        for name in ("replay.screen", "course.map", "course.drill.screen", "course.interview.start"):
            import_module(f"tui.{name}")
        import_module("sim.course.catalogue").levels("all")

    @cached_property
    def _progress(self) -> "ProgressFile":
        from tui.course.progress import open_progress

        return open_progress()

    def _replay(self) -> Screen[Any]:
        from tui.replay.screen import ReplayScreen

        return ReplayScreen(self._trace)

    def _course(self) -> Screen[Any]:
        from tui.course.map import MapScreen

        return MapScreen(self._progress, "cram" if self._progress.progress.is_cramming else "all")

    def _drill(self) -> Screen[Any]:
        from sim.course.drill.families import FAMILIES, Drill
        from tui.course.drill.screen import DrillScreen
        from tui.course.drill.seeds import seed_or_new

        return DrillScreen(Drill(seed_or_new(None), self._progress, list(FAMILIES)))

    def _interview(self) -> Screen[Any]:
        from sim.course.interview.interview import USUAL_MINUTES, Interview
        from tui.course.drill.seeds import seed_or_new
        from tui.course.interview.start import open_interview

        return open_interview(Interview(seed_or_new(None), USUAL_MINUTES), self._progress)

    def _lab(self) -> Screen[Any]:
        from sim.lab import Lab
        from tui.lab.screen import LabScreen

        return LabScreen(Lab(()))
