"""One process as the kernel sees it: dispositions and pending signals, and each thread's mask, call and pending set."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from rich.cells import cell_len

from sim import linux
from sim.trace.processes import ProcessState, ThreadState
from tui.kit.lines import BAND, FAINT, MUTED, Line, Span, fit, hanging, restyled, wrap
from tui.kit.marks import AMBER, BLUE, GREEN, PURPLE, RED
from tui.kit.page import Page
from tui.lab.words import call_name, short
from tui.text import say

_NOTHING = "–"


class ThreadsView(Page):
    """The process and a table of its threads, each with its `notes` under it.

    While a thread is picked, a click on any thread runs `screen.pick_thread(index)`.
    """

    def __init__(self) -> None:
        super().__init__(self._write_all)
        self._process: ProcessState | None = None
        self._notes: Mapping[str, list[Line]] = {}
        self._picked = ""
        self.rows: dict[str, int] = {}  # the line on which each thread begins

    def show(self, process: ProcessState, notes: Mapping[str, list[Line]] | None = None, picked: str = "") -> None:
        self._process, self._notes, self._picked = process, notes or {}, picked
        self.rewrite()

    def _write_all(self, width: int) -> list[Line]:
        if (process := self._process) is None:
            return []
        alive = process.exit_code is None
        lines, widths = [*_process_lines(process, width), []], _column_widths(process, width)
        heads = [(say(f"lab.view.{name}"), MUTED) for name in ("thread", "mask", "call", "pending")]
        lines += [*_row(" ", heads, widths), [Span("─" * width, FAINT)]]
        for index, (name, thread) in enumerate(process.threads.items()):
            self.rows[name] = len(lines)
            row = _row("▸" if name == self._picked else " ", _cells(name, thread, alive), widths)
            if self._picked:
                row = [[span._replace(action=f"screen.pick_thread({index})") for span in line] for line in row]
            lines += [restyled(fit(line, width), BAND) for line in row] if name == self._picked else row
            lines += [fit([Span("    └ ", FAINT), *note], width) for note in self._notes.get(name, ())]
        return lines


def _process_lines(process: ProcessState, width: int) -> list[Line]:
    labels = [say(f"lab.view.{name}") for name in ("process", "dispositions", "pending")]
    indent = max(map(cell_len, labels)) + 4
    title, actions, pending = (fit([Span(f"  {label}", MUTED)], indent) for label in labels)
    changed = [signal for signal in _in_order(process.actions) if process.actions[signal] != "default"]
    dispositions = [f"{short(signal)} → {say(f'lab.disposition.{process.actions[signal]}')}" for signal in changed]
    lines = [[*title, _status(process), Span("  PID 1" if process.pid == 1 else "", f"bold {PURPLE}")]]
    for disposition in dispositions or [say("lab.view.all-default")]:
        lines += hanging(actions, disposition, width)
        actions = [Span(" " * indent)]
    text, style = _pending(process.pending if process.exit_code is None else Counter())
    return lines + hanging(pending, text, width, style)


def _status(process: ProcessState) -> Span:
    if process.killed_by:
        return Span(f"✕ {say('lab.view.killed', signal=process.killed_by)}", f"bold {RED}")
    if process.exit_code is not None:
        return Span(say("lab.view.exited", code=process.exit_code), MUTED)
    if process.status == "stopped":
        return Span(f"‖ {say('lab.view.stopped')}", f"bold {AMBER}")
    return Span(f"▶ {say('lab.view.running')}", GREEN)


def _cells(name: str, thread: ThreadState, alive: bool) -> list[tuple[str, str]]:
    if not alive:
        return [(name, MUTED), *[(_NOTHING, FAINT)] * 3]
    mask, call = " ".join(map(short, _in_order(thread.mask))), call_name(thread.call, thread.waits_for)
    return [
        (name, "bold"),
        (mask, PURPLE) if mask else (_NOTHING, FAINT),
        (call, BLUE) if call else (_NOTHING, FAINT),
        _pending(thread.pending),
    ]


def _pending(pending: Counter[str]) -> tuple[str, str]:
    names = [f"●{short(each)}" + (f"×{pending[each]}" if pending[each] > 1 else "") for each in _in_order(+pending)]
    return (" ".join(names), f"bold {AMBER}") if names else (_NOTHING, FAINT)


def _in_order(signals: Iterable[str]) -> list[str]:
    return sorted(signals, key=lambda signal: linux.NUMBERS.get(signal, 0))


def _column_widths(process: ProcessState, width: int) -> list[int]:
    name = min(max([8, *map(cell_len, process.threads)]), width // 4) + 2
    rest = min(width - 2 - name, 72)
    call = max(15, rest // 3)
    return [name, (rest - call) * 4 // 9, call, (rest - call) * 5 // 9]


def _row(mark: str, cells: list[tuple[str, str]], widths: list[int]) -> list[Line]:
    """One row of the table. A cell that is too long is wrapped onto further lines."""
    columns = [wrap(text, width - 1) for (text, _), width in zip(cells, widths, strict=True)]
    lines = []
    for texts in zip_longest(*columns, fillvalue=""):
        parts = [fit([Span(text, cell[1])], width) for text, cell, width in zip(texts, cells, widths, strict=True)]
        lines.append([Span(f"{mark} ", f"bold {BLUE}"), *(span for part in parts for span in part)])
        mark = " "
    return lines
