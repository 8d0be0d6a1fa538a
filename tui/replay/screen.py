"""The replay of a trace, with all the ways to ask "why?" and "what if?".

The dialogs and the form are imported once the first frame is up, so that it does not wait for them.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, ClassVar

from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.widget import Widget

import sim
from sim.analysis.vantage import vantage_of
from sim.errors import InputError
from sim.reading.files import write_whole
from sim.scenario.schema import Scenario
from sim.scenario.writing import to_toml
from sim.trace.state import Moment, moment_at
from sim.trace.trace import Trace
from sim.units import Micros, show_time
from sim.whatif import intervene
from tui.kit.key_hints import worded
from tui.kit.lines import Span, glyph
from tui.kit.marks import BLUE, RED
from tui.kit.playhead import Playhead, prepare
from tui.kit.work import preload, run_work, size_of
from tui.replay.experiment import Experiment, changes_in_words, common_first
from tui.replay.keys import FORM_HINTS, HINTS
from tui.replay.viewer import Viewer
from tui.text import language, say, say_error

if TYPE_CHECKING:
    from tui.kit.choice import Then, Way
    from tui.kit.settings_form import SettingsForm
    from tui.replay.why import Chosen

_NEED_A_FINISHED_RUN = ("signal", "hang", "telemetry", "undo", "pin", "compare", "pick", "why")
_NOTE, _PROBLEM = Span("»", f"bold {BLUE}"), Span("!", f"bold {RED}")


def _load_dialogs() -> None:
    for name in ("replay.why", "kit.settings_form", "kit.save", "compare.screen", "kit.choice"):
        import_module(f"tui.{name}")
    import_module("tui.replay.picker").library(language())


def open_replay(owner: Widget, run: Scenario | Trace, at: Micros | None = None) -> None:
    """Open a replay above the owner's screen, at the time `at` if one is given."""

    def prepared(playhead: Playhead) -> None:
        moment = None if at is None else moment_at(playhead.trace, min(at, playhead.trace.end))
        owner.app.push_screen(ReplayScreen(playhead, moment))

    run_work(owner, say("kit.running"), size_of(run), partial(prepare, run), prepared)


class ReplayScreen(Viewer):
    """Opens paused at `moment`, or at the deletion. Escape goes back to the screen below, if there is one."""

    # The dialogs' styles are listed here too, because each sheet that Textual reads later makes it parse all again.
    CSS_PATH: ClassVar[list[str | PurePath]] = [
        "screen.tcss",
        "why.tcss",
        "picker.tcss",
        "../kit/save.tcss",
        "../kit/choice.tcss",
    ]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "why"),
        Binding("o", "pick"),
        Binding("w", "form"),
        Binding("t", "signal('SIGTERM')"),
        Binding("k", "signal('SIGKILL')"),
        Binding("h", "hang"),
        Binding("f", "telemetry"),
        Binding("u", "undo"),
        Binding("s", "save"),
        Binding("p", "pin"),
        Binding("c", "compare"),
        Binding("escape", "back"),
        Binding("q", "leave"),
    ]

    def __init__(self, run: Trace | Playhead, moment: Moment | None = None) -> None:
        super().__init__(run, moment)
        self.experiment = Experiment(self.trace)
        self._form: SettingsForm | None = None
        self._pending: Scenario | None = None  # This changed scenario is still being run.

    def on_mount(self) -> None:
        preload(self, _load_dialogs)

    @property
    def trace(self) -> Trace:
        return self.playhead.trace

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a change is being run, ignore the keys that would drop it or act on the run before it."""
        return not (self._pending and action in _NEED_A_FINISHED_RUN)

    def action_back(self) -> None:
        if not self.has_class("what-if"):
            raise SkipAction
        self._close_form()

    def action_leave(self) -> None:
        self._drop_changes("leave", self.dismiss)

    def _drop_changes(self, way: "Way", then: "Then") -> None:
        from tui.kit.choice import ask_about_unsaved

        if self.experiment.is_kept(self._pending or self.trace.scenario):
            then()
        else:
            self.pause()
            ask_about_unsaved(self.app, say("replay.save.unsaved"), way, self.action_save, then)

    def _is_probe(self) -> bool:
        """Tell whether this is a probe's trace, and if so explain why it cannot be changed.

        The service in a probe's scenario holds only defaults. It does not describe the user's server.
        """
        if probe := not vantage_of(self.trace).model_applies:
            self.tell(_PROBLEM, say("whatif.probe"))
        return probe

    # Running again

    def _run(self, run: Scenario | Trace, then: Callable[[Playhead], None]) -> None:
        self.pause()
        run_work(self, say("kit.running"), size_of(run), partial(prepare, run), then, partial(self._expect, None))

    def _expect(self, pending: Scenario | None) -> None:
        """Note the scenario that is being run. The form shows it at once, so that further changes add to it."""
        self._pending = pending
        if self._form:
            shown = pending or self.trace.scenario
            self._form.show(common_first(shown), common_first(self.experiment.original.scenario))

    def _change(self, run: Scenario | Trace, what: str, time: Micros | None = None) -> None:
        def changed(playhead: Playhead) -> None:
            self.experiment.record(self.trace.scenario)
            self._adopt(playhead, what, time)

        self._expect(run.scenario if isinstance(run, Trace) else run)
        self._run(run, changed)

    def _adopt(self, playhead: Playhead, what: str, time: Micros | None = None) -> None:
        before, (outcome, verdict) = self.playhead, playhead.verdict
        playhead.follow(before)
        if time is not None:
            playhead.go_to_time(time)
        self._show_run(playhead, same_scenario=True)
        self.tell(glyph(outcome), say("whatif.result", what=what, now=verdict, before=before.verdict[1]))

    def _show_run(self, playhead: Playhead, *, same_scenario: bool) -> None:
        self.header.changed = self.experiment.changed
        self.show(playhead, same_scenario=same_scenario)
        self._expect(None)

    def action_undo(self) -> None:
        def undone(playhead: Playhead) -> None:
            self.experiment.forget_last()
            self._adopt(playhead, say("whatif.undone"))

        if self.experiment.changed:
            self._run(self.experiment.previous, undone)
        else:
            self.tell(_NOTE, say("whatif.nothing-to-undo"))

    def action_pick(self) -> None:
        from tui.replay.picker import PickerScreen

        def opened(playhead: Playhead) -> None:
            self.experiment = Experiment(playhead.trace, self.experiment.pinned)
            self._show_run(playhead, same_scenario=False)
            self.lanes.zoom(0)
            self.welcome()
            self.redraw()

        def picked(scenario: Scenario | None) -> None:
            if scenario:
                self._drop_changes("switch", lambda: self._run(scenario, opened))

        self.app.push_screen(PickerScreen(self.trace.scenario.name), picked)

    # Why?

    def action_why(self) -> None:
        from tui.replay.why import WhyScreen

        if (subject := self.tabs.current.selected) is not None:
            self.app.push_screen(WhyScreen(self.trace, subject, self.playhead.moment), self._answered)

    async def _answered(self, answer: "Chosen | None") -> None:
        if isinstance(answer, Moment):
            self.action_go(*answer)
        elif isinstance(answer, str):
            if not self._is_probe():
                (await self._open_form()).select(answer)
        elif answer:
            self._change(answer.trace, changes_in_words(answer.changes))

    # The form

    async def action_form(self) -> None:
        if self.has_class("what-if"):
            self._close_form()
        elif not self._is_probe():
            await self._open_form()
            self.tell(_NOTE, say("whatif.form" if self.trace.source == "model" else "whatif.form-on-real"))

    async def _open_form(self) -> "SettingsForm":
        from tui.kit.settings_form import SettingsForm

        self.add_class("what-if")
        if self._form is None:
            self._form = SettingsForm(common_first(self.experiment.original.scenario))
            self._expect(self._pending)
            await self.mount(self._form, after=self.tabs)
        self.set_focus(self._form)
        self.hints.show(*worded("replay", FORM_HINTS))
        return self._form

    def _close_form(self) -> None:
        self.set_focus(None)
        self.remove_class("what-if")
        self.hints.show(*worded("replay", HINTS))

    def action_tab(self, number: int) -> None:
        self._close_form()
        super().action_tab(number)

    def on_settings_form_changed(self, changed: "SettingsForm.Changed") -> None:
        changes = {changed.key: changed.written}
        try:
            self._change(sim.change(self._pending or self.trace.scenario, changes), changes_in_words(changes))
        except InputError as error:
            self.tell(_PROBLEM, say_error(error))

    # Interventions

    def action_signal(self, name: str) -> None:
        self._intervene(lambda trace, now: intervene.send_signal(trace, now, name), name)

    def action_hang(self) -> None:
        selected = self.tabs.current.selected
        child = selected if isinstance(selected, str) else ""
        self._intervene(lambda trace, now: intervene.hang_child(trace, now, child), say("whatif.hang"))

    def action_telemetry(self) -> None:
        self._intervene(intervene.take_telemetry_down, say("whatif.telemetry"))

    def _intervene(self, act: Callable[[Trace, Micros], Scenario], name: str) -> None:
        now = self.playhead.moment.at
        try:
            scenario = act(self.trace, now)
        except InputError as error:
            self.pause()
            self.tell(_PROBLEM, say_error(error))
        else:
            what = say("whatif.intervened", what=name, at=show_time(now))
            self._change(scenario, what, intervene.takes_effect(now))

    # Keeping and comparing

    def action_save(self, then: "Then | None" = None) -> None:
        from tui.kit.save import SaveScreen

        def saved(path: Path | None) -> None:
            if path:
                self.experiment.saved.append(scenario)
                self.tell(_NOTE, say("whatif.save.done", path=path))
                if then:
                    then()

        if self._is_probe():
            return
        scenario = self._pending or self.trace.scenario
        suggested = f"{Path(scenario.name).name or 'scenario'}-what-if.toml"
        dialog = SaveScreen(say("whatif.save.title"), suggested, lambda path: write_whole(path, to_toml(scenario)))
        self.app.push_screen(dialog, saved)

    def action_pin(self) -> None:
        self.experiment.pinned = self.trace
        self.tell(_NOTE, say("whatif.pinned"))

    def action_compare(self) -> None:
        from tui.compare.screen import open_comparison

        if (other := self.experiment.pinned or self.experiment.original) is self.trace:
            self.tell(_NOTE, say("whatif.nothing-to-compare"))
        else:
            open_comparison(self, other, self.trace, open_replay)
