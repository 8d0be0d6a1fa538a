"""The screen of a walkthrough: predict, then watch."""

from textual.widget import Widget

from sim.course.walkthrough import Prediction, Walkthrough
from sim.trace.trace import Trace
from tui.course.choosing import ChoosingScreen
from tui.course.level_screen import PathPosition, Remark
from tui.course.run_panes import pane_for
from tui.course.words import claim_text, prose
from tui.kit.lines import glyph
from tui.text import say


class WalkthroughScreen(ChoosingScreen):
    def __init__(self, walkthrough: Walkthrough, position: PathPosition) -> None:
        super().__init__(walkthrough.level, position)
        self._run, self._predictions = walkthrough.run, walkthrough.predictions
        self._pane = pane_for(self._run, self.level)
        self._results: list[bool] = []

    def parts(self) -> tuple[Widget, Widget]:
        return self._pane, self.choices

    def trace_to_replay(self) -> Trace | None:
        """There is no replay until every prediction is made, since it would give the answers away."""
        return self._run.trace if len(self._results) == len(self._predictions) else None

    def on_mount(self) -> None:
        self._put_question()

    @property
    def _prediction(self) -> Prediction:
        return self._predictions[len(self._results)]

    def _put_question(self) -> None:
        stop, start, _, right = self._prediction
        self._pane.show(self._run, start, asking=True)
        self.ask(prose(stop.ask), [claim_text(option) for option in stop.options], right, stop.hints)
        self.tell()

    def answer(self, chosen: int) -> None:
        stop, _, end, right = self._prediction
        self._results.append(chosen == right)
        self.waiting = False
        self.choices.reveal(right, chosen)
        self._pane.show(self._run, end)
        verdict = say(f"course.predicted.{'right' if chosen == right else 'wrong'}", why=prose(stop.because))
        self.tell(Remark(glyph("pass" if chosen == right else "fail"), verdict))
        self.offer("go-on", "replay")
        if len(self._results) == len(self._predictions):
            # A wrong prediction costs nothing: the level is solved once all are made.
            self.record(solved=True)

    def action_go_on(self) -> None:
        if self.finished:
            super().action_go_on()
        elif len(self._results) == len(self._predictions):
            self._sum_up()
        elif not self.waiting:
            self._put_question()

    def _sum_up(self) -> None:
        right, count = sum(self._results), len(self._results)
        tally = say(f"course.predicted.{'all' if right == count else 'some'}", count=count, right=right, total=count)
        self.finish(Remark(glyph("pass"), tally))
