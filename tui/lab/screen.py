"""The signal lab: step through a lab, or build one by key."""

from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.geometry import Region
from textual.screen import Screen

from sim import linux
from sim.errors import InputError
from sim.lab import Lab, Step, built_in_labs
from sim.lab.sandbox import Sandbox
from sim.lab.schema import MAIN, WAIT_FOR_A_SIGNAL, Do
from tui.kit.choice import ChoiceDialog, Then, Way, ask_about_unsaved
from tui.kit.help import HelpScreen
from tui.kit.key_hints import KeyHints, worded
from tui.kit.lines import clip
from tui.kit.marks import MARKS
from tui.kit.moving import move_keys
from tui.kit.save import SaveScreen
from tui.kit.work import preload
from tui.lab.keys import HELP, MOVING, ORDERS, legend
from tui.lab.panels import Explanation, Heading, StepList, notes_on_threads
from tui.lab.threads import ThreadsView
from tui.lab.words import call_name, lab_title, short
from tui.text import say

_FIRST_SIGNALS = ("SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1", "SIGCHLD", "SIGRTMIN", "SIGSTOP", "SIGCONT", "SIGKILL")


class LabScreen(Screen[None]):
    """Shows a lab, starting before its first step. Keys add steps for the picked thread and the picked signal."""

    CSS_PATH: ClassVar[list[str | PurePath]] = ["screen.tcss", "../kit/choice.tcss"]
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space,enter", "step(1)"),
        Binding("left", "step(-1)"),
        Binding("pagedown", "step(20)"),
        Binding("pageup", "step(-20)"),
        Binding("home", "go(0)"),
        Binding("end", "end"),
        *move_keys(),
        Binding("g", "pick_signal"),
        Binding("s", "send(False)"),
        Binding("t", "send(True)"),
        Binding("b", "mask('block')"),
        Binding("u", "mask('unblock')"),
        Binding("a", "disposition"),
        Binding("n", "spawn"),
        Binding("c", "call"),
        Binding("w", "wake"),
        Binding("p", "pid1"),
        Binding("z,backspace", "undo"),
        Binding("f", "save"),
        Binding("o", "open"),
        Binding("q,escape", "leave"),
    ]

    def __init__(self, lab: Lab | Sandbox) -> None:
        super().__init__()
        self.sandbox = sandbox = lab if isinstance(lab, Sandbox) else Sandbox(lab)
        self.thread, self.signal = MAIN, next((step.signal for step in sandbox.lab.steps if step.signal), "SIGTERM")
        self.heading, self.steps, self.explanation = Heading(sandbox), StepList(sandbox), Explanation(sandbox)
        self.threads, self.orders = ThreadsView(), KeyHints()
        self.scroller = VerticalScroll(self.threads, can_focus=False)
        self.orders.id = "orders"

    def compose(self) -> ComposeResult:
        yield from (self.heading, Horizontal(self.steps, self.scroller), self.explanation)
        yield from (self.orders, KeyHints(*worded("lab", MOVING)))

    def on_mount(self) -> None:
        preload(self, built_in_labs)
        self.redraw()

    def redraw(self, notice: str = "", verdict: str = "pass") -> None:
        state = self.sandbox.state()
        self._names = list(state.threads)
        self.thread = self.thread if self.thread in state.threads else MAIN
        self.threads.show(state, notes_on_threads(self.sandbox.outcome), self.thread)
        self.orders.show(*worded("lab", ORDERS, signal=short(self.signal)))
        self.explanation.notice = (MARKS[verdict], notice) if notice else None
        for panel in (self.heading, self.steps, self.explanation):
            panel.redraw()
        self.call_after_refresh(self._keep_thread_in_sight)

    def _keep_thread_in_sight(self) -> None:
        row = 0 if self.thread == MAIN else self.threads.rows.get(self.thread, 0)
        self.scroller.scroll_to_region(Region(0, row, 1, 3), animate=False)

    def _change(self, change: Callable[[], None]) -> None:
        try:
            change()
        except InputError as error:
            self.redraw(say(error.message), "fail")
        else:
            self.redraw()

    def _add(self, step: Step) -> None:
        self._change(lambda: self.sandbox.add(step))

    def _ask(self, title: str, choices: Mapping[str, str], then: Callable[[str], object]) -> None:
        def answered(answer: str | None) -> None:
            if answer:
                then(answer)

        self.app.push_screen(ChoiceDialog(title, choices), answered)

    def action_go(self, at: int) -> None:
        self.sandbox.go(at)
        # Pick the thread that the step was about.
        if outcome := self.sandbox.outcome:
            self.thread = next((event.thread for event in reversed(outcome.events) if event.thread), self.thread)
        self.redraw()

    def action_step(self, by: int) -> None:
        self.action_go(self.sandbox.at + by)

    def action_end(self) -> None:
        self.action_go(len(self.sandbox.lab.steps))

    def action_move(self, by: int) -> None:
        self.action_pick_thread(self._names.index(self.thread) + by)

    def action_pick_thread(self, index: int) -> None:
        self.thread = self._names[index % len(self._names)]
        self.redraw()

    def action_pick_signal(self) -> None:
        def picked(signal: str) -> None:
            self.signal = signal
            self.redraw()

        choices = {name: f"{linux.NUMBERS[name]:>2}  {name}" for name in (*_FIRST_SIGNALS, *linux.NUMBERS)}
        self._ask(say("lab.dialog.signal"), choices, picked)

    def action_send(self, to_thread: bool) -> None:
        self._add(Step("send", self.thread if to_thread else "", signal=self.signal))

    def action_mask(self, do: Do) -> None:
        self._add(Step(do, self.thread, signal=self.signal))

    def action_disposition(self) -> None:
        def picked(answer: str) -> None:
            kind, _, restart = answer.partition("-")
            self._add(Step("action", self.thread, signal=self.signal, set=kind, sa_restart=bool(restart)))

        kinds = {kind: say(f"lab.disposition.{kind}") for kind in ("handler", "handler-restart", "ignore", "default")}
        self._ask(say("lab.dialog.action", signal=self.signal), kinds, picked)

    def action_spawn(self) -> None:
        self._add(Step("spawn", self.thread, name=self.sandbox.free_name()))

    def action_call(self) -> None:
        awaited = {call: self.signal if call in WAIT_FOR_A_SIGNAL else "" for call in linux.CALLS}
        calls = {
            call: clip(call_name(call, awaited[call]), 20) + say(f"lab.interruption.{interruption}")
            for call, interruption in linux.CALLS.items()
        }
        title = say("lab.dialog.call", thread=self.thread)
        self._ask(title, calls, lambda call: self._add(Step("call", self.thread, call=call, signal=awaited[call])))

    def action_wake(self) -> None:
        self._add(Step("wake", self.thread))

    def action_pid1(self) -> None:
        self._change(self.sandbox.toggle_pid1)

    def action_undo(self) -> None:
        self._change(self.sandbox.undo)

    def action_open(self) -> None:
        def picked(name: str) -> None:
            self._drop_steps("switch", lambda: self._change(lambda: self.sandbox.open(labs[name])))

        labs = {lab.name: lab for lab in built_in_labs()}
        titles = {name: clip(name, 23) + lab_title(lab) for name, lab in labs.items()}
        self._ask(say("lab.dialog.open"), titles, picked)

    def action_save(self, then: Then | None = None) -> None:
        def saved(path: Path | None) -> None:
            if path and then:
                then()
            elif path:
                self.redraw(say("lab.screen.saved", path=str(path)))

        suggested = f"{self.sandbox.lab.name or 'my-lab'}.toml"
        self.app.push_screen(SaveScreen(say("lab.dialog.save"), suggested, self.sandbox.save), saved)

    def action_help(self) -> None:
        self.app.push_screen(
            HelpScreen(say("lab.screen.name"), worded("lab", HELP), f"{say('lab.screen.about')}\n{legend()}")
        )

    def action_leave(self) -> None:
        self._drop_steps("leave", self.dismiss)

    def _drop_steps(self, way: Way, then: Then) -> None:
        """Call `then`, which discards the present steps. If they are unsaved, ask the user first."""
        if self.sandbox.unsaved:
            ask_about_unsaved(self.app, say("lab.dialog.unsaved"), way, self.action_save, then)
        else:
            then()
