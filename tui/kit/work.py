"""The one way in which a screen runs work that may take long. Nothing else in `tui` starts a thread.

Work is a function that reports its progress through the callback that it is given. While it runs, a bar takes the place
of the screen's key hints, and the keys still answer. Escape, new work, or closing the screen cancels it: the callback
then raises, and a result that comes all the same is thrown away.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from threading import Thread
from time import monotonic
from typing import TypeVar

from textual.events import Callback
from textual.widget import Widget

from sim.callbacks import OnProgress, ignore_progress
from sim.errors import InputError
from sim.scenario.limits import expected_requests
from sim.scenario.schema import Scenario
from sim.trace.trace import Trace
from tui.kit.canvas import Canvas
from tui.kit.key_hints import key_spans
from tui.kit.lines import FAINT, MUTED, Line, Span
from tui.kit.marks import AMBER
from tui.kit.output import progress
from tui.text import say, say_error

Result = TypeVar("Result")
Ending = Callable[[], object]

# Work is sized in requests. Work up to this size ends before a key feels slow, so it needs no thread and no bar.
QUICK = 10_000
_EVENT, _CHILD_OR_CONSUMER, _FURTHER_SIGNAL = 5, 200, 100
_BAR = 20  # The bar is this many cells wide.


def size_of(run: Scenario | Trace) -> float:
    """Estimate, in requests, what it costs to make a run or to prepare one for a screen."""
    if isinstance(run, Trace):
        return len(run.requests) + _EVENT * len(run.events)
    others = _CHILD_OR_CONSUMER * (run.children.count + run.jobs.consumers)
    return expected_requests(run) + others + _FURTHER_SIGNAL * len(run.signals)


def run_work(
    owner: Widget,
    label: str,
    size: float,
    work: Callable[[OnProgress], Result],
    then: Callable[[Result], object],
    otherwise: Callable[[], object] = lambda: None,
) -> None:
    """Call `then` with the result, on the thread that answers keys.

    If the user presses Escape, or the work refuses its input, `otherwise` is called instead. A refusal is shown.
    """

    def refused(error: InputError) -> None:
        owner.notify(say_error(error), severity="error", markup=False)
        otherwise()

    def attempt(on_progress: OnProgress) -> Ending:
        try:
            return partial(then, work(on_progress))
        except InputError as error:
            return partial(refused, error)

    for earlier in owner.screen.query(WorkBar):
        earlier.end()
    if size <= QUICK:
        attempt(ignore_progress)()
    else:
        owner.screen.mount(WorkBar(label, attempt, otherwise))


def run_before_screen(size: float, work: Callable[[OnProgress], Result]) -> Result:
    """Run work that a command's first screen needs. If it is long, the terminal shows a bar, and Ctrl-C cancels it."""
    if size <= QUICK:
        return work(ignore_progress)
    with progress(say("kit.running")) as on_progress:
        return work(on_progress)


def preload(owner: Widget, load: Callable[[], object]) -> None:
    """Fill caches once the first frame is up, so that a later key need not wait for them."""
    owner.set_timer(0.1, partial(_start_thread, load))


def _start_thread(job: Callable[[], object]) -> None:
    """Start a daemon thread. Textual's own thread workers would hold up quitting until they were done."""
    Thread(target=copy_context().run, args=[job], daemon=True).start()


class _Cancelled(Exception):
    """Raised inside cancelled work, the next time it reports its progress."""


class WorkBar(Canvas):
    """A bar that lasts as long as its work does. The app sends Escape to every widget of the class `working`."""

    DEFAULT_CSS = "WorkBar { dock: bottom; height: 1; background: $panel; }"

    def __init__(self, label: str, attempt: Callable[[OnProgress], Ending], cancelled: Ending) -> None:
        super().__init__(classes="working")
        self._label, self._attempt, self._cancelled = label, attempt, cancelled
        self._started_at, self._share_done, self._is_over = monotonic(), 0.0, False

    def on_mount(self) -> None:
        self.set_interval(0.1, self.redraw)
        _start_thread(self._work)

    def on_unmount(self) -> None:
        self._is_over = True

    def cancel(self) -> None:
        self._finish(self._cancelled)

    def end(self) -> None:
        self._is_over = True
        self.remove_class("working").remove()

    def _work(self) -> None:
        try:
            with suppress(_Cancelled):
                self.post_message(Callback(partial(self._finish, self._attempt(self._report))))
        except BaseException as error:
            self.post_message(Callback(partial(_raise, error)))

    def _report(self, done: float, total: float) -> None:
        if self._is_over:
            raise _Cancelled
        self._share_done = done / total

    def _finish(self, then: Ending) -> None:
        if not self._is_over:
            self.screen.call_next(_call, then)
            self.end()

    def draw(self, width: int, height: int) -> list[Line]:
        filled = round(_BAR * self._share_done)
        bar = [Span(f" {self._label} ", "bold"), Span("━" * filled, AMBER), Span("─" * (_BAR - filled), FAINT)]
        # One run of the model reports no progress from inside, so the clock shows that the work is alive.
        clock = Span(f" {monotonic() - self._started_at:.1f} s  ", MUTED)
        return [[*bar, clock, *key_spans("escape"), Span(say("kit.cancel"), MUTED)]]


def _call(ending: Ending) -> None:
    """Drop the result. Textual would await it, and a screen that awaits its own `dismiss` crashes."""
    ending()


def _raise(error: BaseException) -> None:
    """A crash must happen on the app's own thread, or nobody would hear of it."""
    raise error
