"""The dialog behind Enter: the causes of an outcome, a fix that was tried, and the history."""

from bisect import bisect_right
from functools import partial
from operator import attrgetter
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.geometry import Region
from textual.screen import ModalScreen

from sim.analysis.causes import Link, why
from sim.analysis.checks import CHECKS
from sim.analysis.history import Subject, history
from sim.analysis.outcomes import child_ends
from sim.analysis.vantage import vantage_of
from sim.trace.events import Kind
from sim.trace.requests import Request
from sim.trace.state import Moment
from sim.trace.trace import Trace
from sim.units import show_time
from sim.whatif.fix import Fix, find_fix, is_harmed
from tui.kit.cursor import Cursor
from tui.kit.key_hints import Hint, KeyHints
from tui.kit.lines import MUTED, Line, Span, hanging
from tui.kit.marks import AMBER, BLUE, GREEN
from tui.kit.moving import move_keys
from tui.kit.page import Page
from tui.kit.work import run_work, size_of
from tui.replay.tabs import name_of
from tui.text import say
from tui.text.labels import fix_lines

ADVICE = 6  # These rows are kept for the fix, so that the dialog does not jump when the fix arrives.
USUAL_ATTEMPTS = 2
MOST_ENTRIES = 100  # A long history is cut to this many entries around the playhead.

# The dialog returns a moment to go to, the key of a setting to change, or a fix to apply.
Chosen = Moment | str | Fix


def _with_causes(trace: Trace, subject: Subject) -> Request | str | None:
    """Return the subject if it has causes to explain. Threads, events and the app's processes have only a history."""
    if isinstance(subject, str):
        known = subject in CHECKS or trace.first(Kind.JOB_FETCHED, subject) or subject in child_ends(trace)
        return subject if known else None
    return subject if isinstance(subject, Request) else None


class WhyScreen(ModalScreen[Chosen]):
    CSS_PATH = "why.tcss"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *move_keys(),
        Binding("enter", "follow"),
        Binding("a", "apply"),
        Binding("escape,q", "dismiss"),
    ]

    def __init__(self, trace: Trace, subject: Subject, now: Moment) -> None:
        super().__init__()
        self._trace, self._title, self._asked = trace, name_of(subject), _with_causes(trace, subject)
        self._causes = [] if self._asked is None else why(trace, self._asked)
        entries = [] if isinstance(subject, str) and subject in CHECKS else history(trace, subject)
        first = max(0, bisect_right(entries, now, key=attrgetter("moment")) - MOST_ENTRIES // 2)
        self._links = self._causes + [Link(*entry) for entry in entries[first : first + MOST_ENTRIES]]
        self._cursor = Cursor(len(self._links))
        self._cursor.move(next((n for n, link in enumerate(self._links) if link.moment or link.setting), 0))
        self._fix: Fix | None = None
        self._advice: list[str] = []
        self._page, self._fix_page, self._hints = Page(self._write), Page(self._write_fix), KeyHints(*self._keys())

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = Text(say("whatif.why.title" if self._causes else "whatif.why.story", name=self._title))
            with VerticalScroll(can_focus=False):
                yield self._page
            yield from (self._fix_page, self._hints)

    def on_mount(self) -> None:
        trace, asked = self._trace, self._asked
        if asked is not None and vantage_of(trace).model_applies and is_harmed(trace, asked):
            self._advice = [say("whatif.why.trying")]
            size = size_of(trace.scenario) * USUAL_ATTEMPTS
            run_work(self, say("kit.running"), size, partial(find_fix, trace, asked), self._found, self.dismiss)

    def _found(self, fix: Fix | None) -> None:
        self._fix = fix
        self._advice = fix_lines(self._trace, fix) if fix else [say("whatif.why.no-fix")]
        self._fix_page.rewrite()
        self._hints.show(*self._keys())

    def _keys(self) -> list[Hint]:
        apply = [("a", say("whatif.hint.apply"))] if self._fix else []
        return [
            ("up down", say("whatif.hint.select")),
            ("enter", say("whatif.hint.go")),
            *apply,
            ("escape", say("whatif.hint.close")),
        ]

    def _write(self, width: int) -> list[Line]:
        lines: list[Line] = []
        for index, link in enumerate(self._links):
            if index and index == len(self._causes):
                lines += [[], [Span("  " + say("whatif.why.history"), f"bold {MUTED}")]]
            own = self._link(index, link, width - 3)
            if index == self._cursor.index:
                self._selected = Region(0, len(lines), 1, len(own))
            lines += [self._cursor.row(index, line, width, "screen.click", marked=not n) for n, line in enumerate(own)]
        return lines

    def _link(self, index: int, link: Link, width: int) -> list[Line]:
        is_cause = index < len(self._causes)
        head = [Span(f"{show_time(link.moment.at) if link.moment else '':>8} ", MUTED)]
        head.append(Span("← " if is_cause and index else "  ", BLUE))
        style = f"bold {AMBER}" if link.setting and not link.moment else "bold" if is_cause and not index else ""
        return hanging(head, say(link.text), width, style)

    def _write_fix(self, width: int) -> list[Line]:
        lines: list[Line] = [[]]
        for number, advice in enumerate(self._advice):
            mark = Span("  ✓ " if self._fix and not number else "    ", GREEN, "screen.apply")
            style = (f"bold {GREEN}" if not number else "") if self._fix else MUTED
            lines += hanging([mark], advice, width, style)
        return [*lines, *[[]] * max(1, ADVICE - len(lines))] if self._advice else lines

    def action_move(self, by: int) -> None:
        self._cursor.move(by)
        self._page.redraw()
        if self._links:
            self.query_one(VerticalScroll).scroll_to_region(self._selected, animate=False)

    def action_click(self, index: int) -> None:
        self._cursor.index = index
        self.action_move(0)
        self.action_follow()

    def action_follow(self) -> None:
        link = self._links[self._cursor.index] if self._links else None
        if answer := link and (link.moment or link.setting):
            self.dismiss(answer)

    def action_apply(self) -> None:
        if self._fix:
            self.dismiss(self._fix)
