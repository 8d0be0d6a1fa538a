"""How the limits of a scenario spend its grace, and what is left or overdrawn."""

from math import ceil

from sim.analysis.budget import Budget, budget_of
from sim.scenario.durations import write_duration
from sim.scenario.schema import Scenario
from sim.units import NEVER, Micros, show_time
from tui.lanes.scale import LABEL, Scale
from tui.marks import AMBER, BLUE, GREEN, GREY, PURPLE, RED, Mark
from tui.text import say
from tui.widgets.canvas import Canvas
from tui.widgets.lines import FAINT, MUTED, Line, Run, clip, merged, width_of

PARTS = {
    "hook": Mark("▒", PURPLE),
    "keep-serving": Mark("▓", GREEN),
    "drain": Mark("█", BLUE),
    "children": Mark("▒", AMBER),
    "flush": Mark("▓", GREY),
}


class BudgetBar(Canvas):
    DEFAULT_CSS = "BudgetBar { height: 2; }"

    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self.show(scenario)

    def show(self, scenario: Scenario) -> None:
        self._budget = budget_of(scenario)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        budget = self._budget
        # A part with no limit runs off the end of the bar.
        scale = Scale.across(
            (0, budget.grace * 6 // 5 if budget.spent >= NEVER else max(budget.grace, budget.spent)), width
        )
        legend = _legend(budget)
        indent = LABEL if width_of(legend) + LABEL <= width else 1
        name = Run(clip(" " + say("whatif.budget.name"), LABEL), MUTED)
        return [[name, *_bar(budget, scale), Run("  "), _balance(budget)], [Run(" " * indent), *legend]]


def _bar(budget: Budget, scale: Scale) -> Line:
    cells: list[tuple[str, str]] = []
    spent = 0
    for name, time in budget.parts.items():
        spent = min(spent + time, scale.end)
        if time:
            cells += [PARTS[name]] * max(1, ceil(spent * (scale.columns - 1) / scale.end) - len(cells))
    cells = (cells + [("·", FAINT)] * scale.columns)[: scale.columns]
    limit = scale.column(budget.grace)
    cells[limit:] = [("│", RED), *((glyph, RED) for glyph, _ in cells[limit + 1 :])]
    return merged(cells)


def _balance(budget: Budget) -> Run:
    if budget.spent >= NEVER:
        return Run("✕ " + say("whatif.budget.unbounded"), f"bold {RED}")
    if budget.left > 0:
        return Run("✓ " + say("whatif.budget.left", time=show_time(budget.left)), f"bold {GREEN}")
    wording = say("whatif.budget.over", time=show_time(-budget.left)) if budget.left else say("whatif.budget.none-left")
    return Run(f"✕ {wording}", f"bold {RED}")


def _legend(budget: Budget) -> Line:
    line: Line = []
    for name, time in budget.parts.items():
        if time:
            line += [Run(*PARTS[name]), Run(f" {say(f'whatif.budget.{name}')} ", MUTED), Run(f"{_short(time)}  ")]
    return [*line, Run(say("whatif.budget.total", spent=_short(budget.spent), grace=_short(budget.grace)), MUTED)]


def _short(time: Micros) -> str:
    return "∞" if time >= NEVER else write_duration(round(time, -3))
