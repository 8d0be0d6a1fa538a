"""A sweep's heat map. A cell opens its worst run."""

from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from sim.reading.names import printable
from sim.whatif.sweep import Sweep
from sim.whatif.sweep.cell import Cell
from tui.budget.cells import class_loss, heading, worst_classes
from tui.budget.figures import bounded, on_one_line, percent, seconds
from tui.budget.heat import METRICS, Heat
from tui.kit.canvas import Canvas
from tui.kit.cursor import Cursor
from tui.kit.help import HelpScreen
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lines import BAND, FAINT, MUTED, Line, Span, clip, fit, spread
from tui.kit.marks import BLUE, RED
from tui.replay.screen import open_replay
from tui.text import say
from tui.text.labels import losses_line

_LABEL = 17
KEYS = (("left right up down", "move"), ("enter", "open"), ("m", "metric"), ("q", "quit"), ("question_mark", "help"))
_AROUND_ROWS = 8  # The heading, the tabs, the map's own heads and its legend take this many rows.


class SweepScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,escape", "dismiss"),
    ]

    def __init__(self, result: Sweep, metric: str = "lost") -> None:
        super().__init__()
        self._result, self._metric = result, metric

    def compose(self) -> ComposeResult:
        yield HeatMap(self._result, self._metric)
        yield KeyHints(*worded("budget.key", KEYS))

    def action_help(self) -> None:
        self.app.push_screen(
            HelpScreen(say("budget.screen.title"), worded("budget.key", KEYS), say("budget.screen.about"))
        )


class HeatMap(Canvas, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "move(0, -1)"),
        Binding("right", "move(0, 1)"),
        Binding("up", "move(-1, 0)"),
        Binding("down", "move(1, 0)"),
        Binding("pageup", "move(-10, 0)"),
        Binding("pagedown", "move(10, 0)"),
        Binding("enter,space", "open"),
        Binding("m,tab", "next_metric"),
    ]

    def __init__(self, result: Sweep, metric: str) -> None:
        super().__init__()
        self._result, self._heat = result, Heat(result, metric)
        self._row, self._column = Cursor(len(self._heat.rows)), Cursor(len(self._heat.columns))

    @property
    def _place(self) -> int:
        return self._row.index * self._column.count + self._column.index

    def action_move(self, down: int, across: int) -> None:
        self._row.move(down)
        self._column.move(across)
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1, 0)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1, 0)

    def action_choose(self, place: int) -> None:
        """The first click shows a cell's figures, and the second opens it."""
        if place == self._place:
            self.action_open()
        else:
            row, column = divmod(place, self._column.count)
            self.action_move(row - self._row.index, column - self._column.index)

    def action_metric(self, name: str) -> None:
        self._heat = Heat(self._result, name)
        self.redraw()

    def action_next_metric(self) -> None:
        names = list(METRICS)
        self.action_metric(names[(names.index(self._heat.metric) + 1) % len(names)])

    def action_open(self) -> None:
        """Replay the selected cell's worst run. A sweep keeps only its seed, so the model runs it again."""
        open_replay(self, self._result.worst_scenario(self._result.cells[self._place]))

    def draw(self, width: int, height: int) -> list[Line]:
        heat, width = self._heat, width - 2
        details = list(self._details(self._result.cells[self._place], max(1, height // 12)))
        room = max(1, height - len(details) - _AROUND_ROWS)
        rows, tall = self._row.visible(room), max(1, min(3, room // self._row.count))
        top = [Span(self._result.scenario.name, "bold"), Span(heading(self._result), MUTED)]
        place = f"{self._row.index + 1}/{self._row.count}" if len(rows) < self._row.count else ""
        lines = [top, self._tabs(), [Span(say(f"budget.metric.{heat.metric}"), MUTED)]]
        lines += heat.draw(rows, self._column.visible(heat.columns_in(width)), self._place, width, tall)
        lines += [[], spread(heat.legend(), [Span(place, MUTED)], width), [Span("─" * width, FAINT)], *details]
        return [[Span(" "), *fit(line, width)] for line in lines]

    def _tabs(self) -> Line:
        styles = {name: f"bold {BLUE} underline {BAND}" if name == self._heat.metric else MUTED for name in METRICS}
        return [Span(f" {say(f'budget.tab.{name}')} ", style, f"metric({name!r})") for name, style in styles.items()]

    def _details(self, cell: Cell, classes: int) -> Iterator[Line]:
        settings = ", ".join(f"{key} = {on_one_line(value)}" for key, value in cell.set.items())
        yield [Span(printable(settings), "bold"), Span("   " + say("budget.sweep.bounds"), MUTED)]
        yield _line("lost", bounded(cell.lost_per_run))
        for name, loss in worst_classes(cell)[:classes]:
            share = say("budget.screen.class", lost=bounded(loss.lost_per_run), share=class_loss(loss))
            yield [Span(clip(f"  {name}", _LABEL - 1) + " ", MUTED), Span(share)]
        yield _line("all-runs", losses_line(cell.ways_lost, cell.sent))
        yield _line("killed", bounded(cell.kill_rate, percent), RED if cell.kill_rate.value else "")
        yield _line("exit-at", "  ".join(f"p{n} {bounded(cell.exit_at[n], seconds)}" for n in (50, 99)))
        yield _line("jobs-lost", bounded(cell.jobs_per_run["lost"]))
        if replicas := self._result.replicas:
            whole = cell.rollout(replicas)
            lost, kill = bounded(whole.lost), bounded(whole.any_kill, percent)
            yield _line("rollout", say("budget.screen.rollout", count=replicas, lost=lost, kill=kill))
        worst = say("budget.screen.worst", seed=cell.worst_seed, lost=cell.worst_lost)
        yield [*_line("worst", worst), Span("  " + say("budget.screen.open"), BLUE, "open")]


def _line(label: str, text: str, style: str = "") -> Line:
    return [Span(clip(say(f"budget.column.{label}"), _LABEL), MUTED), Span(text, style)]
