"""How the limits of a scenario spend its grace, and what is left or overdrawn."""

from sim.analysis.budget import Budget, budget_of
from sim.scenario.durations import write_duration
from sim.scenario.schema import Scenario
from sim.units import NEVER, Micros, show_time
from tui.kit.canvas import Canvas
from tui.kit.lanes.scale import LABEL, Scale
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, merged, width_of
from tui.kit.marks import AMBER, BLUE, GREEN, GREY, PURPLE, RED, Mark
from tui.text import say

OVERHANG = 4  # An overdrawn bar may reach this many cells past the axis.
PARTS = {  # Each part has a glyph of its own, for a terminal without colour.
    "hook": Mark("░", PURPLE),
    "keep-serving": Mark("▄", GREEN),
    "drain": Mark("█", BLUE),
    "children": Mark("▒", AMBER),
    "flush": Mark("▓", GREY),
}


class BudgetBar(Canvas):
    DEFAULT_CSS = "BudgetBar { height: 2; }"

    def __init__(self, scenario: Scenario, axis: Micros = 0) -> None:
        super().__init__()
        self.show(scenario, axis)

    def show(self, scenario: Scenario, axis: Micros = 0) -> None:
        """If `axis` is the time at which the lanes' axis ends, the bar lines up with the lanes."""
        self._budget, self._axis = budget_of(scenario), axis
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        budget = self._budget
        scale = Scale.across((0, max(budget.grace, self._axis)), width)
        legend = _legend(budget)
        indent = LABEL if width_of(legend) + LABEL <= width else 1
        name = Span(clip(" " + say("whatif.budget.name"), LABEL), MUTED)
        return [[name, *_bar(budget, scale), _balance(budget)], [Span(" " * indent), *legend]]


def _bar(budget: Budget, scale: Scale) -> Line:
    cells: list[tuple[str, str]] = []
    spent, longest = 0, scale.columns + OVERHANG
    for name, time in budget.parts.items():
        spent += time
        if time:
            cells += [PARTS[name]] * max(1, min(scale.column(spent), longest) - len(cells))
    limit = scale.column(budget.grace)
    within = (cells + [("·", FAINT)] * limit)[:limit]
    beyond = [(glyph, RED) for glyph, _ in cells[limit : longest - 1]] if budget.left < 0 else []
    bar = merged([*within, ("│", RED), *beyond])
    return [*bar, Span(" " * max(1, scale.columns + 2 - width_of(bar)))]


def _balance(budget: Budget) -> Span:
    if budget.spent >= NEVER:
        return Span("✕ " + say("whatif.budget.unbounded"), f"bold {RED}")
    if budget.fits:
        return Span("✓ " + say("whatif.budget.left", time=show_time(budget.left)), f"bold {GREEN}")
    wording = say("whatif.budget.over", time=show_time(-budget.left)) if budget.left else say("whatif.budget.none-left")
    return Span(f"✕ {wording}", f"bold {RED}")


def _legend(budget: Budget) -> Line:
    line: Line = []
    for name, time in budget.parts.items():
        if time:
            line += [
                Span(*PARTS[name]),
                Span(f" {say(f'whatif.budget.{name}')} ", MUTED),
                Span(f"{_short(time)}  "),
            ]
    return [*line, Span(say("whatif.budget.total", spent=_short(budget.spent), grace=_short(budget.grace)), MUTED)]


def _short(time: Micros) -> str:
    return "∞" if time >= NEVER else write_duration(round(time, -3))
