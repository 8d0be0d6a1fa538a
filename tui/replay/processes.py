"""The process tree, and each thread's signals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from sim.analysis.history import Thread
from sim.analysis.outcomes import ChildEnd, child_ends
from sim.analysis.vantage import vantage_of
from sim.trace.events import Kind
from sim.trace.processes import ProcessState, ProcessTable, ThreadState
from tui.kit.lines import FAINT, MUTED, Line, Span, clip, glyph
from tui.kit.marks import AMBER, BLUE, PURPLE, RED
from tui.replay.tab import Tab
from tui.text import say

NAME, PENDING, RUNS = 14, 13, 6  # These are the widths of columns, in cells.


class Processes(Tab[str]):
    name = "processes"

    def find_items(self) -> Sequence[str]:
        parents = {started.subject: started.detail for started in self.trace.all(Kind.PROCESS_STARTED)}
        children_of: dict[str | None, list[str]] = {}
        for name, parent in parents.items():
            children_of.setdefault(parent if parent in parents else None, []).append(name)
        self._branches = dict(_tree(children_of, None, ""))
        return list(self._branches)

    @cached_property
    def _ends(self) -> dict[str, ChildEnd]:
        return child_ends(self.trace)

    def went_wrong(self, index: int) -> bool:
        return self._ends.get(self.items[index], "reaped") != "reaped"

    def row(self, index: int, width: int) -> Line:
        name = self.items[index]
        process, branch = self.playhead.processes().get(name), self._branches[name]
        head = [Span(branch, MUTED), Span(clip(name, 22 - len(branch)), "bold" if process else FAINT)]
        if process is None:
            return head
        status = _status(process, left_behind=self._ends.get(name) == "zombie")
        return [*head, Span(clip(f"PID {process.pid}" if process.pid else "", 12), MUTED), *status]


def _tree(children_of: dict[str | None, list[str]], parent: str | None, indent: str) -> Iterator[tuple[str, str]]:
    """Yield each process after its parent, with the branch lines that lead to it."""
    for name in children_of.get(parent, []):
        twig, below = (
            ("", "") if parent is None else ("└─ ", "   ") if name == children_of[parent][-1] else ("├─ ", "│  ")
        )
        yield name, indent + twig
        yield from _tree(children_of, name, indent + below)


def _status(process: ProcessState, left_behind: bool = False) -> Line:
    if process.status in ("running", "stopped"):
        mark = glyph("running" if process.status == "running" else "waiting")
        return [mark, Span(" " + say(f"replay.process.{process.status}"))]
    if process.killed_by:
        mark, how = glyph("killed"), say("replay.process.killed", signal=process.killed_by)
    else:
        code = "?" if process.exit_code is None else process.exit_code
        mark, how = glyph("failed" if process.exit_code else "reaped"), say("replay.process.exited", code=code)
    if process.status == "zombie":
        return [glyph("zombie"), Span(" " + say("replay.process.zombie", how=how))]
    if left_behind:
        return [glyph("zombie"), Span(" " + say("replay.process.never-reaped", how=how))]
    return [mark, Span(f" {how}")]


class Signals(Tab[str | Thread]):
    """A disposition belongs to a process and a mask to a thread. Both have a set of pending signals."""

    name = "signals"

    def find_items(self) -> Sequence[str | Thread]:
        table = ProcessTable(self.playhead.process_events)
        # A probe watches from outside, so it cannot see system calls or handler runs.
        if not vantage_of(self.trace).sees_inside:
            return [name for name, process in table.items() if process.actions]
        items: list[str | Thread] = []
        for name, process in table.items():
            if process.threads or process.actions:
                items += [name, *(Thread(name, thread) for thread in process.threads)]
        return items

    def heading(self, width: int) -> list[Line]:
        widths = {"thread": NAME - 2, "call": _half(width), "mask": _half(width), "pending": PENDING, "runs": RUNS}
        names = [Span(clip(say(f"replay.signals.{column}"), cells), MUTED) for column, cells in widths.items()]
        return [[Span("    "), *names]]

    def row(self, index: int, width: int) -> Line:
        item, event = self.items[index], self.playhead.event
        owner, name = item if isinstance(item, Thread) else (item, "")
        process = self.playhead.processes().get(owner)
        touched = event is not None and (event.subject, event.thread) == (owner, name)
        label = [Span("» " if touched else "  ", f"bold {AMBER}"), Span(clip(f"  {name}" if name else owner, NAME))]
        if process is None or (name and name not in process.threads):
            return [label[0], label[1]._replace(style=FAINT)]
        if process.status in ("zombie", "gone"):
            return [label[0], label[1]._replace(style=MUTED), *([] if name else _status(process))]
        if name:
            return label + _thread(process.threads[name], _half(width))
        actions = "  ".join(say(f"replay.action.{how}", signal=signal) for signal, how in process.actions.items())
        dispositions = Span(clip(actions or say("replay.action.none"), 2 * _half(width) - 1) + " ", MUTED)
        pending = _pending(process.pending) if vantage_of(self.trace).sees_inside else Span("?", MUTED)
        return [label[0], label[1]._replace(style="bold"), dispositions, pending]


def _half(width: int) -> int:
    return (width - NAME - 2 - PENDING - RUNS) // 2


def _thread(thread: ThreadState, cells: int) -> Line:
    if thread.stuck_on:
        doing = Span(clip("✕ " + say(f"replay.stuck.{thread.stuck_on}"), cells), RED)
    elif thread.call:
        doing = Span(clip(f"{thread.call}({thread.waits_for})", cells), BLUE)
    else:
        doing = Span(clip(say("replay.process.running"), cells))
    mask = Span(clip(" ".join(sorted(thread.mask)) or "–", cells), PURPLE if thread.mask else FAINT)
    return [doing, mask, _pending(thread.pending), Span(str(thread.handled), "bold" if thread.handled else FAINT)]


def _pending(pending: Counter[str]) -> Span:
    names = [signal if count == 1 else f"{signal}×{count}" for signal, count in pending.items()]
    return Span(clip("◆ " + " ".join(names), PENDING), f"bold {AMBER}") if names else Span(clip("–", PENDING), FAINT)
