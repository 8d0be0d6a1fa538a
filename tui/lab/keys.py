"""The lab's keys, for its hints and its help. The catalogue words them as `lab.hint.<what>` and `lab.help.<what>`."""

from tui.lab.marks import EVENT_MARKS
from tui.text import say

ORDERS = (
    *(("g", "hint.signal"), ("s", "hint.send"), ("b", "hint.block"), ("u", "hint.unblock"), ("a", "hint.action")),
    *(("n", "hint.spawn"), ("c", "hint.call"), ("w", "hint.wake"), ("t", "hint.to-thread")),
)
MOVING = (
    *(("left right", "hint.step"), ("up down", "hint.thread"), ("z", "hint.undo"), ("f", "hint.save")),
    *(("o", "hint.open"), ("p", "hint.pid1"), ("q", "hint.leave"), ("question_mark", "hint.help")),
)
HELP = (
    *(("left right", "help.step"), ("home end", "help.ends"), ("up down", "help.thread"), ("g", "help.signal")),
    *(("z", "help.undo"), ("f", "help.save"), ("o", "help.open"), ("d", "help.theme"), ("q", "hint.leave")),
    *(("s", "help.send"), ("t", "help.to-thread"), ("b", "help.block"), ("u", "help.unblock"), ("a", "help.action")),
    *(("n", "help.spawn"), ("c", "help.call"), ("w", "help.wake"), ("p", "help.pid1")),
)


def legend() -> str:
    entries = [f"{mark.glyph} {say(f'lab.mark.{kind}')}" for kind, mark in EVENT_MARKS.items()]
    return "\n".join(["", "   ".join(entries[:4]), "   ".join(entries[4:])])
